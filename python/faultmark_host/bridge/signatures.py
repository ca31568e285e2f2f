"""What `inspect.signature` says of a handle."""

from __future__ import annotations

import sys
from collections.abc import Callable
from enum import Enum
from functools import cache
from typing import Any

from . import library
from .members import Sealed

_LITERALS = (type(None), bool, int, float, str, bytes)
# As `describe` gives it. The numbers are those of `inspect.Parameter.kind`.
_ANY_ARGUMENTS: Any = (("args", 2, {}), ("kwargs", 4, {})), {}


def describe(target: Any) -> tuple[Any, ...]:
    """The signature of a callable, or of a method as a class holds it."""
    # Slow to import, and seldom needed.
    import inspect

    def shown(**parts: Any) -> dict[str, Any]:
        empty = inspect.Signature.empty
        return {key: _harmless(part) for key, part in parts.items() if part is not empty}

    is_wrapped = isinstance(target, (classmethod, staticmethod))
    signature = inspect.signature(target.__func__ if is_wrapped else target)
    parameters = [
        (each.name, int(each.kind), shown(default=each.default, annotation=each.annotation))
        for each in signature.parameters.values()
    ]
    # It has a class method for a stand-in.
    if isinstance(target, staticmethod):
        parameters.insert(0, ("_cls", 0, {}))
    return tuple(parameters), shown(return_annotation=signature.return_annotation)


def _harmless(value: Any) -> Any:
    """A default may be a private object, or a library's tool."""
    if isinstance(value, type):
        is_public = not (library.is_installed(value) or value.__name__.startswith("_"))
        return value if is_public or library.name_of(value) else Sealed(value)
    if type(value) in (tuple, list, dict) and not value:
        return type(value)()
    return value if type(value) in _LITERALS or isinstance(value, Enum) else Sealed(value)


def fetch(ask: Callable[[], Any]) -> Any:
    """The signature that `ask` has the other side describe."""
    import inspect

    try:
        parameters, result = ask()
    except (TypeError, ValueError):
        parameters, result = _ANY_ARGUMENTS
    built = [inspect.Parameter(name, kind, **parts) for name, kind, parts in parameters]
    return inspect.Signature(built, **result)


def attach(function: Any, ask: Callable[[], Any]) -> None:
    """Gives a function a signature that costs no call until something reads it."""
    if "inspect" in sys.modules:
        function.__signature__ = object.__new__(_lazy_signature())
        function.__signature__.ask = ask


@cache
def _lazy_signature() -> Any:
    import inspect

    class Signature(inspect.Signature):
        def __getattr__(self, slot: str) -> Any:
            if slot not in inspect.Signature.__slots__:
                raise AttributeError(slot)
            setattr(self, slot, getattr(fetch(self.ask), slot))
            return getattr(self, slot)

    return Signature
