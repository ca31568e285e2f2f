"""The part of the standard library that crosses by name or as a copy.

The other side chooses among these tables and nothing else, so they list only what is harmless
to import and to build.
"""

from __future__ import annotations

import builtins
import os
import sys
from collections.abc import Callable
from functools import cache
from importlib import import_module
from types import ModuleType
from typing import Any

Split = Callable[[Any], tuple[Any, ...]]


def _fields(names: str) -> Split:
    return lambda value: tuple(getattr(value, name) for name in names.split())


_CLOCK = "hour minute second microsecond tzinfo"
# From a class to the arguments that build an equal value.
COPIED: dict[str, Split] = {
    "builtins.complex": _fields("real imag"),
    "builtins.range": _fields("start stop step"),
    "builtins.slice": _fields("start stop step"),
    "datetime.date": _fields("year month day"),
    "datetime.time": _fields(_CLOCK),
    "datetime.datetime": _fields(f"year month day {_CLOCK}"),
    "datetime.timedelta": _fields("days seconds microseconds"),
    "datetime.timezone": lambda zone: tuple(zone.__getinitargs__()),
    "zoneinfo.ZoneInfo": _fields("key"),
    "decimal.Decimal": lambda number: (str(number),),
    "fractions.Fraction": _fields("numerator denominator"),
    "pathlib.PosixPath": lambda path: (str(path),),
    "pathlib.PurePosixPath": lambda path: (str(path),),
    "uuid.UUID": _fields("hex"),
}
# From a mutable container to the arguments that build an empty one.
CONTAINERS: dict[str, Split] = {
    "builtins.bytearray": lambda _: (),
    "collections.Counter": lambda _: (),
    "collections.OrderedDict": lambda _: (),
    "collections.defaultdict": _fields("default_factory"),
    "collections.deque": lambda queue: ((), queue.maxlen),
}
# From a built-in class to the value that an instance of a subclass stands for.
PLAIN: dict[type, Callable[[Any], Any]] = {
    int: int.__int__,
    float: float.__float__,
    str: str.__str__,
    bytes: lambda value: bytes(memoryview(value)),
    tuple: lambda value: tuple(tuple.__iter__(value)),
    frozenset: lambda value: frozenset(frozenset.__iter__(value)),
    list: list.copy,
    set: lambda value: set(set.__iter__(value)),
    dict: lambda value: dict(dict.items(value)),
}
# From the `dtype.kind` of a numpy scalar to the value that it stands for.
FROM_NUMPY: dict[str, Callable[[Any], Any]] = {
    "b": bool,
    "i": int,
    "u": int,
    "f": float,
    "c": complex,
    "U": PLAIN[str],
    "S": PLAIN[bytes],
}
CONSTANTS: dict[str, Any] = {
    "NotImplemented": NotImplemented,
    "Ellipsis": Ellipsis,
    "NoneType": type(None),
}
# A module under test that imported one of these hands over the test's own.
MODULES = frozenset({"datetime", "math", "random", "time"})
# Classes that say what an object is, and that a stand-in can be registered with.
ABSTRACT = (
    "abc.ABC",
    *(f"collections.abc.{name}" for name in ("Mapping", "Sequence", "Set")),
    *(f"collections.abc.Mutable{name}" for name in ("Mapping", "Sequence", "Set")),
    *(f"numbers.{name}" for name in ("Number", "Complex", "Real", "Rational", "Integral")),
)
_CLASSES = frozenset(
    [*COPIED, *CONTAINERS, *ABSTRACT, "enum.Enum", "pathlib.Path"]
    + [f"builtins.{kind.__name__}" for kind in (*PLAIN, bool, object, type)]
)
_MODULES_OF_ERRORS = frozenset(
    "binascii builtins configparser copy csv dataclasses decimal graphlib io json.decoder queue re "
    "numpy.linalg requests.exceptions shutil sqlite3 statistics struct subprocess "
    "urllib.error".split()
)
_HOMES = {"_csv": "csv", "_queue": "queue", "pathlib._local": "pathlib"}
# A host that has given up root reaches its libraries through open folders.
_LIBRARY_FOLDERS = (os.path.dirname(os.__file__) + os.sep, "/proc/self/fd/")


def name_of(kind: type) -> str | None:
    """The name under which the other side finds this class, if it is one of the library's."""
    module = _HOMES.get(kind.__module__, kind.__module__)
    name = f"{module}.{kind.__name__}"
    is_listed = name in _CLASSES or (
        module in _MODULES_OF_ERRORS and issubclass(kind, BaseException)
    )
    is_at_home = is_listed and module in sys.modules and _find(module, kind.__name__) is kind
    return name if is_at_home else None


@cache
def _find(module: str, name: str) -> Any:
    return getattr(import_module(module), name, None)


def pin(value: Any) -> None:
    """Lets a class keep its name while a test has something else in its place."""
    if isinstance(value, type):
        name_of(value)


def class_named(name: str) -> Any:
    module, _, attribute = name.rpartition(".")
    if name in _CLASSES or module in _MODULES_OF_ERRORS:
        kind = _find(module, attribute)
        if name in _CLASSES or issubclass(kind, BaseException):
            return kind
    raise ValueError(f"the class {name} is not one that crosses")


def abstract_bases(kind: type) -> list[str]:
    def is_base(name: str) -> bool:
        return name.rpartition(".")[0] in sys.modules and issubclass(kind, class_named(name))

    return [name for name in ABSTRACT if is_base(name)]


def is_numpy_scalar(kind: type) -> bool:
    numpy = sys.modules.get("numpy") if kind.__module__ == "numpy" else None
    if numpy is None or not issubclass(kind, numpy.generic):
        return False
    return numpy.dtype(kind).kind in FROM_NUMPY


def plain_base(kind: type) -> type | None:
    return next((base for base in PLAIN if issubclass(kind, base)), None)


def is_installed(value: Any) -> bool:
    """Whether a module, class, function or instance comes from Python or an installed package."""
    name = getattr(value, "__name__" if issubclass(type(value), ModuleType) else "__module__", None)
    module = sys.modules.get(name) if isinstance(name, str) else None
    if module is builtins and isinstance(value, type):
        # A class made by `exec` without a `__name__` claims to be built in, but is a heap type.
        return not value.__flags__ & (1 << 9)
    file = getattr(module, "__file__", None) or ""
    is_packaged = "/site-packages/" in file or "/dist-packages/" in file
    return name in sys.builtin_module_names or file.startswith(_LIBRARY_FOLDERS) or is_packaged
