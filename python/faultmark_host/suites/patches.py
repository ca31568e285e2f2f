"""The test's side of patching: notices what the test has replaced, and hands that over.

A helper goes by a name such as `random.randint`. Any other part of a library goes by an address
with a colon: `random:choice`, `pathlib:Path.exists`, or `random:` for the whole module.
"""

from __future__ import annotations

import builtins
import sys
from collections.abc import Iterable
from types import ModuleType
from typing import Any

from ..bridge import library
from .surroundings import OUTLETS, SETTINGS, STDIN, Function, Place, place_of

# These reach the code under test as settings and streams.
_CARRIED_OTHERWISE = frozenset({"os:environ", "sys:argv", "sys:stderr", "sys:stdout"})
# Beginners patch these by assignment, which no `setattr` sees.
_ASSIGNED_TO = ("datetime", "os", "os.path", "random", "time")


class Patches:
    def __init__(self, helpers: Iterable[str]) -> None:
        self._places = {name: place_of(name) for name in helpers}
        self._usual = {name: scope[key] for name, (scope, key) in self._places.items()}
        self._settings = {name: read() for name, (read, _) in SETTINGS.items()}
        # By address, what the test has replaced for the code under test alone.
        self.for_callee: dict[str, Any] = {}

    def supply(self, helper: str, place: Place) -> None:
        """Replaces a helper in every call, with whatever is in that place."""
        self._places[helper], self._usual[helper] = place, None

    def watch_libraries(self) -> None:
        """Hears of each patch as it is made, since libraries are too large to search."""
        notice, assign = self._notice, setattr

        def set_attribute(owner: Any, key: str, value: Any, /) -> None:
            notice(owner, key)
            assign(owner, key, value)

        class Watched(ModuleType):
            def __setattr__(self, key: str, value: Any) -> None:
                notice(self, key)
                super().__setattr__(key, value)

        vars(builtins)["setattr"] = set_attribute
        for module in filter(None, map(sys.modules.get, _ASSIGNED_TO)):
            module.__class__ = Watched

    def _notice(self, owner: Any, key: str) -> None:
        if not issubclass(type(owner), (ModuleType, type)) or str(key).startswith("_"):
            return
        address = _address_of(owner, key)
        if address is None or address in _CARRIED_OTHERWISE:
            return
        scope = vars(owner)
        # An import adds its module to a package in this way too.
        if isinstance(owner, ModuleType) and key not in scope:
            return
        if not any(key == held and scope is where for where, held in self._places.values()):
            self._places[address] = scope, key
            library.pin(self._usual.setdefault(address, scope.get(key)))

    def replaced(self) -> list[str]:
        usual = self._usual
        return [
            name for name, (scope, key) in self._places.items() if scope.get(key) is not usual[name]
        ]

    def all_changes(self) -> list[str]:
        """The names of all that the test has replaced or set."""
        changed = (name for name, usual in self._settings.items() if SETTINGS[name][0]() != usual)
        return [*self.replaced(), *self.for_callee, *changed]

    def resolve(self, name: str, _: list[str]) -> Function:
        """What answers a call back. For an address, that gives the replacement itself."""
        if name in OUTLETS:
            return OUTLETS[name]
        if name in self.for_callee:
            return lambda: self.for_callee[name]
        if name in SETTINGS and name in self.all_changes():
            return SETTINGS[name][0]
        if name not in self.replaced():
            raise NameError(f"the test has not replaced {name}")
        scope, key = self._places[name]
        function: Function = (lambda: scope[key]) if name == STDIN or ":" in name else scope[key]
        return function


def _address_of(owner: Any, key: str) -> str | None:
    """None unless the owner is a library's module, or a class at the top of one."""
    if isinstance(owner, ModuleType):
        module, path = owner, key
    else:
        module, path = sys.modules.get(owner.__module__, builtins), f"{owner.__name__}.{key}"
        if not library.is_installed(module) or vars(module).get(owner.__name__) is not owner:
            return None
    is_library = module is not builtins and library.is_installed(module)
    return f"{module.__name__}:{path}" if is_library else None
