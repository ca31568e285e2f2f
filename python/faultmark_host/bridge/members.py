"""Which members of an object the other side may use."""

from __future__ import annotations

import re
from functools import partial
from types import ClassMethodDescriptorType, FunctionType, MethodDescriptorType, ModuleType
from typing import Any

from . import library

_ARITHMETIC = "add sub mul matmul truediv floordiv mod divmod pow lshift rshift and or xor"
COMPARISONS = ("__eq__", "__ne__", "__lt__", "__le__", "__gt__", "__ge__")
OPERATORS = frozenset(
    [*COMPARISONS]
    + [f"__{side}{name}__" for name in _ARITHMETIC.split() for side in ("", "r", "i")]
    + [
        f"__{name}__"
        for name in (
            "abs bool bytes call ceil complex contains delete delitem enter exit float floor "
            "format fspath get getitem hash index init int invert iter len neg next pos repr "
            "reversed round set set_name setitem str trunc"
        ).split()
    ]
)
_PUBLIC_BY_CUSTOM = frozenset(
    "__all__ __doc__ __match_args__ __members__ __name__ __qualname__ __version__ "
    "_asdict _field_defaults _fields _make _replace".split()
)
# Each side runs these on its own copy. A format string could read private members.
_LOCAL = {
    str: ("format", "format_map"),
    BaseException: ("add_note", "args", "with_traceback"),
    type: ("mro",),
}

# Instances of these are the module's own work, though the library made them.
_HOME_MADE = (partial, re.Pattern)


class Sealed:
    """Stands for something that the other side may hold and hand back, but not use."""

    def __init__(self, value: Any) -> None:
        self._value = value

    @staticmethod
    def _open(value: Any) -> Any:
        return value._value if type(value) is Sealed else value


def is_public(name: str) -> bool:
    return not name.startswith("_") or name in _PUBLIC_BY_CUSTOM


def refusal(owner: str, name: str) -> AttributeError:
    if name.startswith("__") and name.endswith("__"):
        return AttributeError(f"{name!r} of {owner} cannot be read from another process")
    # The engine knows this failure by its last words.
    return AttributeError(f"{owner} has no public attribute {name!r}; only public ones can be used")


def is_local(kind: type, name: str) -> bool:
    return any(name in names and issubclass(kind, base) for base, names in _LOCAL.items())


def is_tool(value: Any) -> bool:
    """Whether a module's member is a library's tool, which would run with the module's rights."""
    if isinstance(value, ModuleType):
        return value.__name__ not in library.MODULES
    crosses_by_value = library.name_of(value if isinstance(value, type) else type(value))
    return library.is_installed(value) and not crosses_by_value and type(value) not in _HOME_MADE


def lookup(kind: type, name: str) -> Any:
    """A member as the class holds it, or None."""
    return next((vars(base)[name] for base in kind.__mro__ if name in vars(base)), None)


def members_of(kind: type) -> list[list[str]]:
    """The operators, methods and properties, whether inherited or not, each with its sort."""
    held = {name: member for base in kind.__mro__[::-1] for name, member in vars(base).items()}
    members = []
    for name in sorted(held):
        member = held[name]
        if name in OPERATORS:
            members.append([name, "absent" if member is None else "method", ""])
        elif is_public(name) and not is_local(kind, name) and (sort := _sort_of(member)):
            members.append([name, sort, docstring(getattr(member, "__func__", member))])
    return members


def _sort_of(member: Any) -> str | None:
    if isinstance(member, (FunctionType, MethodDescriptorType)):
        return "method"
    if isinstance(member, (classmethod, staticmethod, ClassMethodDescriptorType)):
        return "classmethod"
    return "property" if isinstance(member, property) else None


def docstring(value: Any) -> str:
    text = value.__doc__
    return text if isinstance(text, str) and not isinstance(value, MethodDescriptorType) else ""
