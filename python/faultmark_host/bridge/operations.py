"""What the other side may do to an object of this side."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable
from types import CodeType, FrameType, ModuleType, TracebackType, new_class
from typing import TYPE_CHECKING, Any

from . import library
from .members import OPERATORS, Sealed, is_imported, is_local, is_public, lookup

if TYPE_CHECKING:
    from .objects import Objects

# Any of these leads to the code and the variables of this side.
INTERNALS = (CodeType, FrameType, TracebackType)
_ADDRESS = re.compile(r" at 0x[0-9a-f]{6,}")
_DESCRIPTORS: dict[str, Callable[..., Any]] = {
    "classmethod": classmethod,
    "staticmethod": staticmethod,
    "property": property,
    "value": lambda value: value,
}


class Operations:
    """Answers calls whose name is a dot and then a method, an operator or a special name."""

    def __init__(self, objects: Objects) -> None:
        self._objects = objects
        self._unpatched: dict[tuple[int, str], Any] = {}
        self._special: dict[str, Callable[..., Any]] = {
            "__getattr__": self._get,
            "__setattr__": self._set,
            "__delattr__": self._delete,
            "__restore__": self._restore,
            "__dict__": self._attributes,
            "__dataclass_fields__": self._fields,
            "__inherited__": self._inherited,
            "__subclass__": self._subclass,
            "__copy__": copy.copy,
            "__deepcopy__": copy.deepcopy,
        }

    def run(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        if not args or not self._objects.is_own(args[0]):
            raise TypeError("an operation needs an object that this side has passed")
        if name in self._special:
            return self._special[name](*args, **kwargs)
        target, *rest = args
        if name in OPERATORS:
            return self._inherited(target, type(target), name, *rest, **kwargs)
        return self._member(target, name)(*rest, **kwargs)

    def _member(self, target: Any, name: str) -> Any:
        _require_public(target, name)
        value = getattr(target, name)
        if isinstance(value, INTERNALS):
            raise AttributeError(f"{name!r} is not public")
        is_member = isinstance(target, ModuleType) and not self._objects.is_theirs(value)
        return Sealed(value) if is_member and is_imported(value) else value

    def _get(self, target: Any, name: str) -> Any:
        if isinstance(target, ModuleType) and name == "__all__" and not hasattr(target, name):
            members = sorted(vars(target).items())
            return [key for key, value in members if key[0] != "_" and not is_imported(value)]
        return self._member(target, name)

    def _set(self, target: Any, name: str, value: Any) -> None:
        self._prepare_change(target, name)
        if isinstance(target, ModuleType):
            value = Sealed._open(value)
            self._follower(target, name)[name] = value
        setattr(target, name, value)

    def _delete(self, target: Any, name: str) -> None:
        self._prepare_change(target, name)
        if isinstance(target, ModuleType):
            self._follower(target, name).pop(name, None)
        delattr(target, name)

    def _follower(self, module: ModuleType, name: str) -> dict[str, Any]:
        """The namespace that follows the module, unless it gives the name another meaning."""
        scope = self._objects.followers.get(module.__name__, {})
        return scope if name not in scope or scope[name] is vars(module).get(name) else {}

    def _prepare_change(self, target: Any, name: str) -> None:
        if not isinstance(target, type):
            _require_public(target, name)
        elif not self._objects.is_under_test:
            raise AttributeError(f"the class {target.__name__} belongs to the test")
        else:
            if name not in OPERATORS:
                _require_public(target, name)
            self._unpatched.setdefault((id(target), name), lookup(target, name))

    def _restore(self, target: type, name: str) -> None:
        """Undoes the patching of a method."""
        if (id(target), name) in self._unpatched:
            setattr(target, name, self._unpatched.pop((id(target), name)))

    def _attributes(self, target: Any) -> dict[str, Any]:
        names = [name for name in vars(target) if name not in self._objects.hidden]
        return {name: self._member(target, name) for name in names if is_public(name)}

    def _fields(self, target: Any) -> list[str]:
        import dataclasses

        fields = dataclasses.fields(target)
        return [field.name for field in fields if is_public(field.name)]

    def _inherited(self, target: Any, owner: type, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Calls the method as `owner` has it, whatever a subclass made of it."""
        if name not in OPERATORS:
            _require_public(target, name)
        elif name == "__init__" and library.is_installed(type(target)):
            raise TypeError(f"a {type(target).__name__} cannot be initialised again")
        member = lookup(owner, name)
        if member is object.__hash__:
            return self._objects.export(target)
        if owner in type(target).__mro__:
            bind = getattr(type(member), "__get__", None)
            method = bind(member, target, type(target)) if bind else member
            if isinstance(member, property):
                return method
        elif isinstance(target, type) and owner in target.__mro__ and name not in OPERATORS:
            method = member.__get__(None, target)
        else:
            raise TypeError(f"{name} needs a {owner.__name__}")
        result = method(*args, **kwargs)
        if name in ("__repr__", "__str__", "__format__") and type(result) is str:
            return _ADDRESS.sub("", result)
        return result

    def _subclass(
        self, first: type, name: str, others: tuple[type, ...], members: tuple[Any, ...]
    ) -> int:
        """Makes the real class behind a subclass that the other side has written."""
        namespace = {
            key: _DESCRIPTORS[sort](*parts)
            for key, sort, *parts in members
            if is_public(key) or key in OPERATORS
        }
        namespace["__module__"] = first.__module__
        if not all(map(self._objects.is_own, others)):
            raise TypeError("a base must be a class that this side has passed")
        kind = new_class(name, (first, *others), exec_body=lambda body: body.update(namespace))
        return self._objects.export(kind)


def _require_public(target: Any, name: str) -> None:
    is_class_local = isinstance(target, type) and is_local(target, name)
    if (
        type(name) is not str
        or not is_public(name)
        or is_local(type(target), name)
        or is_class_local
    ):
        raise AttributeError(f"{name!r} is not public")
