"""The stand-in for a module under test."""

from __future__ import annotations

from collections.abc import Iterator, MutableMapping
from types import ModuleType
from typing import TYPE_CHECKING, Any

from .errors import CannotCross
from .members import is_public, refusal

if TYPE_CHECKING:
    from .objects import Objects


class Members:
    """Reads and changes the members of the other side's modules."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects

    def get(self, module: ModuleType, key: str) -> Any:
        return self._objects.ask("__getattr__", module, key)

    def set(self, module: ModuleType, key: str, value: Any) -> None:
        self._objects.ask("__setattr__", module, key, value)

    def delete(self, module: ModuleType, key: str) -> None:
        self._objects.ask("__delattr__", module, key)


class _Namespace(MutableMapping[str, Any]):
    """What `vars` gives. A member crosses only when it is read."""

    def __init__(self, module: ModuleType) -> None:
        self._module = module

    def __getitem__(self, key: str) -> Any:
        try:
            return getattr(self._module, key)
        except AttributeError:
            raise KeyError(key) from None

    def __setitem__(self, key: str, value: Any) -> None:
        setattr(self._module, key, value)

    def __delitem__(self, key: str) -> None:
        delattr(self._module, key)

    def __iter__(self) -> Iterator[str]:
        yield from self._module.__all__

    def __len__(self) -> int:
        return len(self._module.__all__)

    def clear(self) -> None:
        # The inherited one would wait for imports to go, and they stay.
        for key in list(self):
            del self[key]

    def copy(self) -> dict[str, Any]:
        return dict(self)


def mirror_module(objects: Objects, name: str, doc: str) -> ModuleType:
    class Module(ModuleType):
        __dict__: Any = property(_Namespace)

        def __getattr__(self, key: str) -> Any:
            if not is_public(key):
                raise refusal(name, key)
            return objects.members.get(self, key)

        def __setattr__(self, key: str, value: Any) -> None:
            if key == "__spec__":
                objects.peer.uncrossed = CannotCross(f"a reload of {name}")
            if key.startswith("__"):
                super().__setattr__(key, value)
            else:
                objects.members.set(self, key, value)

        def __delattr__(self, key: str) -> None:
            objects.members.delete(self, key)

        def __dir__(self) -> list[str]:
            return list(self.__all__)

    return Module(name, doc or None)
