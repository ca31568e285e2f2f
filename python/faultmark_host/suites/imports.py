"""What a test finds under the names that the module under test imported from libraries."""

from __future__ import annotations

import ast
from importlib import import_module
from types import ModuleType
from typing import Any, NamedTuple

from ..bridge import library
from ..bridge.members import Sealed
from ..bridge.modules import Members
from ..bridge.objects import Objects
from .patches import Patches

_ABSENT = object()


class _Import(NamedTuple):
    address: str
    # What must be imported first: `import urllib.request` binds `urllib`.
    submodules: tuple[str, ...] = ()


class Imports(Members):
    """Gives the test its own copy of the library, and takes a patch of the name as one of that.

    A name means what it does in the student's file, as no handout says how to spell an import.
    """

    def __init__(self, objects: Objects, patches: Patches) -> None:
        super().__init__(objects)
        self._patches = patches
        # By the name of a module, the imports of the student's file.
        self._students: dict[str, dict[str, _Import]] = {}
        self._listings: dict[str, tuple[tuple[str, ...], dict[str, str]]] = {}

    def learn(self, module: str, tree: ast.Module) -> None:
        self._students[module] = _imports_of(tree)

    def get(self, module: ModuleType, key: str) -> Any:
        name = module.__name__
        if key == "__all__" and name in self._students:
            _, imported = self._listing(module)
            own = [each for each in super().get(module, key) if each not in imported]
            return own + [each for each in self._students[name] if self._address(module, each)]
        is_suspect = name in self._listings or key in self._students.get(name, ())
        if not (address := is_suspect and self._address(module, key)):
            value = super().get(module, key)
            if not (address := _is_sealed(value) and self._address(module, key)):
                return value
        return self._patches.for_callee.get(address, _find(address))

    def set(self, module: ModuleType, key: str, value: Any) -> None:
        if not (address := self._address(module, key)):
            super().set(module, key, value)
        elif value is _find(address):
            self._patches.for_callee.pop(address, None)
        else:
            self._patches.for_callee[address] = value

    def delete(self, module: ModuleType, key: str) -> None:
        if address := self._address(module, key):
            self._patches.for_callee.pop(address, None)
        else:
            super().delete(module, key)

    def _listing(self, module: ModuleType) -> tuple[tuple[str, ...], dict[str, str]]:
        if module.__name__ not in self._listings:
            own, imported = self._objects.ask("__imports__", module)
            self._listings[module.__name__] = own, dict(imported)
        return self._listings[module.__name__]

    def _address(self, module: ModuleType, key: str) -> str | None:
        own, imported = self._listing(module)
        if key in own or key.startswith("_"):
            return None
        found = self._students.get(module.__name__, {}).get(key)
        if found is None and imported.get(key):
            found = _Import(f"{imported[key]}:")
        return found.address if found and _find(*found) is not _ABSENT else None


def _imports_of(tree: ast.Module) -> dict[str, _Import]:
    found: dict[str, _Import] = {}
    for node in tree.body:
        if isinstance(node, ast.ImportFrom) and not node.level:
            for alias in node.names:
                found[alias.asname or alias.name] = _Import(f"{node.module}:{alias.name}")
        elif isinstance(node, ast.Import):
            for alias in node.names:
                bound = alias.name if alias.asname else alias.name.partition(".")[0]
                earlier = found[bound].submodules if bound in found else ()
                found[alias.asname or bound] = _Import(f"{bound}:", (*earlier, alias.name))
    return found


def _find(address: str, submodules: tuple[str, ...] = ()) -> Any:
    name, _, key = address.partition(":")
    try:
        module = [*map(import_module, (*submodules, name))][-1]
    except ImportError:
        return _ABSENT
    if not library.is_installed(module):
        return _ABSENT
    return getattr(module, key, _ABSENT) if key else module


def _is_sealed(value: Any) -> bool:
    return type(value).__name__ == Sealed.__name__
