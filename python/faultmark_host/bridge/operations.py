"""What the other side may do to an object of this side."""

from __future__ import annotations

import copy
import re
from collections.abc import Callable
from types import BuiltinFunctionType, CodeType, FrameType, ModuleType, TracebackType, new_class
from typing import TYPE_CHECKING, Any

from . import library, signatures
from .members import OPERATORS, Sealed, is_local, is_public, is_tool, lookup

if TYPE_CHECKING:
    from .objects import Objects

# Any of these leads to the code and the variables of this side.
INTERNALS = (CodeType, FrameType, TracebackType)
_ADDRESS = re.compile(r" at 0x[0-9a-f]{6,}")
_INPUT_AND_OUTPUT = ("input", "open", "print")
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
        # By a class's or an instance's identity and a name, what a patch has taken the place of.
        self._unpatched: dict[tuple[int, str], Any] = {}
        self._special: dict[str, Callable[..., Any]] = {
            "__getattr__": self._get,
            "__setattr__": self._set,
            "__delattr__": self._delete,
            "__restore__": self._restore,
            "__dict__": self._attributes,
            "__dataclass_fields__": self._fields,
            "__imports__": self._imports,
            "__signature__": self._signature,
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
        # The side that made a patch asks for that method only through the one that it replaced.
        is_patched = any(self._is_patched(each, name) for each in (target, type(target)))
        if name in OPERATORS or is_patched:
            is_class_method = isinstance(target, type) and name not in OPERATORS
            owner = target if is_class_method else type(target)
            return self._inherited(target, owner, name, *rest, **kwargs)
        return self._member(target, name)(*rest, **kwargs)

    def _is_patched(self, target: Any, name: str) -> bool:
        return self._unpatched.get((id(target), name)) is not None

    def _original(self, owner: type, name: str) -> Any:
        is_patched = self._is_patched(owner, name)
        return self._unpatched[id(owner), name] if is_patched else lookup(owner, name)

    def _member(self, target: Any, name: str) -> Any:
        _require_public(target, name)
        value = getattr(target, name)
        if isinstance(value, INTERNALS):
            raise AttributeError(f"{name!r} is not public")
        is_member = isinstance(target, ModuleType) and not self._objects.is_theirs(value)
        return Sealed(value) if is_member and is_tool(value) else value

    def _get(self, target: Any, name: str) -> Any:
        if isinstance(target, ModuleType) and name == "__all__" and not hasattr(target, name):
            members = sorted(vars(target).items())
            return [key for key, value in members if key[0] != "_" and not is_tool(value)]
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
        if not isinstance(target, type):
            del self._unpatched[id(target), name]

    def _follower(self, module: ModuleType, name: str) -> dict[str, Any]:
        """The namespace that follows the module, unless it gives the name another meaning."""
        scope = self._objects.followers.get(module.__name__, {})
        # A spy on what only a variant uses would give that variant away.
        if name in self._objects.hidden and name not in _INPUT_AND_OUTPUT:
            return {}
        return scope if name not in scope or scope[name] is vars(module).get(name) else {}

    def _prepare_change(self, target: Any, name: str) -> None:
        if not isinstance(target, type):
            _require_public(target, name)
            self._unpatched.setdefault((id(target), name), lookup(type(target), name))
        elif not self._objects.is_under_test:
            raise AttributeError(f"the class {target.__name__} belongs to the test")
        else:
            if name not in OPERATORS:
                _require_public(target, name)
            self._unpatched.setdefault((id(target), name), lookup(target, name))

    def _restore(self, target: type, name: str) -> None:
        """Undoes the patching of a method."""
        if isinstance(target, type) and (id(target), name) in self._unpatched:
            setattr(target, name, self._unpatched.pop((id(target), name)))

    def _attributes(self, target: Any) -> dict[str, Any]:
        names = [name for name in vars(target) if name not in self._objects.hidden]
        return {name: self._member(target, name) for name in names if is_public(name)}

    def _fields(self, target: Any) -> list[str]:
        import dataclasses

        fields = dataclasses.fields(target)
        return [field.name for field in fields if is_public(field.name)]

    def _imports(self, module: ModuleType) -> tuple[tuple[str, ...], tuple[tuple[str, str], ...]]:
        """The names that the module defines, and those that it imports, with any module's name."""
        if not isinstance(module, ModuleType):
            raise TypeError("only a module has imports")
        own, imported = [], []
        for key, value in sorted(vars(module).items()):
            if key.startswith("_"):
                continue
            is_library = type(value) is BuiltinFunctionType or (
                not self._objects.is_theirs(value) and library.is_installed(value)
            )
            if is_library and isinstance(value, ModuleType):
                imported.append((key, value.__name__))
            elif is_library and getattr(value, "__name__", None) == key:
                imported.append((key, ""))
            else:
                own.append(key)
        return tuple(own), tuple(imported)

    def _signature(self, target: Any, method: str | None = None) -> tuple[Any, ...]:
        if method is None:
            return signatures.describe(target)
        if method not in OPERATORS:
            _require_public(target, method)
        return signatures.describe(self._original(target, method))

    def _inherited(self, target: Any, owner: type, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Calls the method as `owner` has it, whatever a subclass made of it."""
        if name not in OPERATORS:
            _require_public(target, name)
        elif name == "__init__" and library.is_installed(type(target)):
            raise TypeError(f"a {type(target).__name__} cannot be initialised again")
        member = self._original(owner, name)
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
