"""Values that are not plain: a copy if the library can rebuild them, or else a handle."""

from __future__ import annotations

from collections.abc import Callable
from importlib import import_module
from types import (
    AsyncGeneratorType,
    BuiltinFunctionType,
    CoroutineType,
    FunctionType,
    GeneratorType,
    MethodType,
    ModuleType,
    TracebackType,
)
from typing import TYPE_CHECKING, Any

from . import arrays, copies, library, mirrors
from .errors import CannotCross
from .members import Sealed, docstring, is_public, members_of
from .modules import Members, mirror_module
from .operations import INTERNALS, Operations
from .values import other
from .wary import Ask, compare_warily

if TYPE_CHECKING:
    from .peer import Peer
    from .values import Decoder, Encoder


class Objects:
    """The handles of a run. Both sides draw numbers from one count, which messages carry."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        # Set for the staff's checks. See `compare_warily`.
        self.is_wary = False
        # Whether the other side may patch the classes of this one.
        self.is_under_test = False
        # Names that only variants use, which must not give one away.
        self.hidden: set[str] = set()
        # By the name of a module, a namespace that sees the module's patches as its own.
        self.followers: dict[str, dict[str, Any]] = {}
        # Asked which helpers this side has replaced, and to run an operation with the other's.
        self.replaced: Callable[[], list[str]] = list
        self.run_replacing: Callable[[list[str], Callable[[], Any]], Any] = lambda _, run: run()
        self.members = Members(self)
        self.count = 0
        self.stand_ins: dict[Any, Any] = {}
        # The classes that the other side has been told about.
        self.described: set[int] = set()
        self._exports: dict[int, Any] = {}
        self._own_numbers: dict[Any, int] = {}
        self._their_numbers: dict[int, int] = {}
        self._spelling_out: set[int] = set()
        self._operations = Operations(self)
        self._arrays = arrays.Arrays()

    def has_handles(self) -> bool:
        return bool(self._exports or self.stand_ins)

    def is_own(self, value: Any) -> bool:
        number = self._own_numbers.get(_identity(value))
        return number is not None and self._exports[number] is value

    def is_theirs(self, value: Any) -> bool:
        return id(value) in self._their_numbers

    def catch_up(self, count: int, classes: Any) -> None:
        self.count = count
        for description in classes:
            if description[0] not in self.stand_ins:
                self.adopt(description[0], mirrors.mirror_class(self, description))

    def publish(self, module: ModuleType) -> None:
        """Lets a module cross. No other does."""
        self.is_under_test = True
        self.export(module)

    def export(self, value: Any, sealed: bool = False) -> int:
        identity = _identity(value)
        if identity not in self._own_numbers:
            self._own_numbers[identity] = self.count
            self._exports[self.count] = Sealed(value)
            self.count += 1
        number = self._own_numbers[identity]
        if not sealed and type(self._exports[number]) is Sealed:
            self._exports[number] = value
        return number

    def adopt(self, number: int, stand_in: Any) -> Any:
        self.stand_ins[number] = stand_in
        self._their_numbers[id(stand_in)] = number
        return stand_in

    def ask(self, name: str, /, *args: Any, **kwargs: Any) -> Any:
        """Has the other side do something to its object, which is the first argument."""
        return self.peer.call("." + name, args, kwargs, self.replaced())

    def answer(self, name: str, replaced: list[str], args: list[Any], kwargs: Any) -> Any:
        return self.run_replacing(replaced, lambda: self._operations.run(name, args, kwargs))

    def compare(self, name: str, theirs: Any, value: Any, ask: Ask) -> Any:
        return compare_warily(name, theirs, value, ask) if self.is_wary else ask(theirs, value)

    def encode(self, encoder: Encoder, value: Any, depth: int) -> Any:
        if self.is_theirs(value):
            return other("handle", label(value), [self._their_numbers[id(value)]])
        kind = type(value)
        if library.is_numpy_scalar(kind):
            return encoder.value(library.FROM_NUMPY[value.dtype.kind](value), depth)
        if arrays.is_copied(value):
            return self._arrays.encode(encoder, value, depth)
        if wire := copies.encode(encoder, value, depth):
            return wire
        if kind in (*INTERNALS, CoroutineType, AsyncGeneratorType):
            if kind is TracebackType:
                return None  # As `__exit__` is handed one.
            raise CannotCross(f"a {kind.__name__} object")
        if issubclass(kind, type):
            self._describe(encoder, value)
            return other("handle", label(value), [self.export(value)])
        if issubclass(kind, ModuleType):
            return self._encode_module(encoder, value, depth)
        if kind is GeneratorType:
            return other("generator", label(value), [self.export(value)])
        if _is_bound(value) or (kind is FunctionType and not any(map(is_public, vars(value)))):
            names = [getattr(value, key, "") for key in ("__name__", "__qualname__", "__module__")]
            parts = [self.export(value), *map(str, names), docstring(value)]
            return other("function", label(value), parts)
        return self._encode_instance(encoder, value, depth)

    def _encode_module(self, encoder: Encoder, module: ModuleType, depth: int) -> Any:
        name = module.__name__
        if self.is_own(module):
            return other("module", name, [self.export(module), name, docstring(module)])
        if name in library.MODULES:
            return other("library", name, [name])
        return self._encode_instance(encoder, Sealed(module), depth)

    def _encode_instance(self, encoder: Encoder, value: Any, depth: int) -> Any:
        parts: list[Any] = [self.export(value), self._describe(encoder, type(value))]
        if id(value) in self._spelling_out:
            return other("handle", label(value), parts[:1])
        base, plain = library.plain_base(type(value)), None
        # What is immutable must be spelled out before it exists, so only a cycle may skip that.
        if base not in (tuple, frozenset):
            self._spelling_out.add(id(value))
        try:
            if isinstance(value, BaseException):
                parts += encoder.each((value.args, copies.chain_of(value, depth)), depth)
            elif base is not None:
                plain = encoder.value(library.PLAIN[base](value), depth + 1)
        finally:
            self._spelling_out.discard(id(value))
        return other("object", label(value), parts, plain)

    def _describe(self, encoder: Encoder, kind: type) -> int:
        """The number of a class, which the other side can mirror once this message arrives."""
        # A class of the library could do more than its instance: a file's class opens any file.
        number = self.export(kind, sealed=library.is_installed(kind))
        if number not in self.described:
            self.described.add(number)
            bases = [self._describe_base(encoder, base) for base in kind.__mro__[1:-1]]
            names = [kind.__name__, kind.__qualname__, str(kind.__module__), docstring(kind)]
            kinship = [[base for base in bases if base is not None], library.abstract_bases(kind)]
            is_dataclass = hasattr(kind, "__dataclass_fields__")
            encoder.note("classes", [number, *names, *kinship, is_dataclass, members_of(kind)])
        return number

    def _describe_base(self, encoder: Encoder, base: type) -> int | str | None:
        if not library.is_installed(base):
            return self._describe(encoder, base)
        return library.name_of(base) if mirrors.can_be_base(base) else None

    def decode(self, decoder: Decoder, body: dict[str, Any]) -> Any:
        kind, parts = body["kind"], body["parts"]
        if kind == "library" and parts[0] in library.MODULES:
            return import_module(parts[0])
        if kind == "array":
            return self._arrays.decode(decoder, parts)
        if kind not in ("handle", "object", "function", "generator", "module"):
            return copies.decode(decoder, body)
        number, *details = parts
        if number in self._exports:
            return self._exports[number]
        if kind == "object":
            return self._decode_instance(decoder, number, details, body.get("plain"))
        if number in self.stand_ins:
            return self.stand_ins[number]
        if kind == "function":
            return self.adopt(number, mirrors.mirror_function(self, *details))
        if kind == "generator":
            return self.adopt(number, mirrors.mirror_generator(self))
        if kind == "module":
            return self.adopt(number, mirror_module(self, *details))
        raise ValueError(f"{body['label']} was never passed")

    def _decode_instance(self, decoder: Decoder, number: int, details: list[Any], wire: Any) -> Any:
        kind = self.stand_ins[details[0]]
        base: Any = library.plain_base(kind)
        is_mutable = base in (list, dict, set)
        plain = None if is_mutable else decoder.value(wire)
        if number not in self.stand_ins:
            self.adopt(number, mirrors.mirror_instance(kind, plain))
        instance = self.stand_ins[number]
        if is_mutable:
            items = decoder.value(wire)
            base.clear(instance)
            base.__init__(instance, items)
        elif isinstance(instance, BaseException):
            instance.args, chain = decoder.each(details[1:])
            copies.set_chain(instance, *chain)
        return instance


def _is_bound(value: Any) -> bool:
    return type(value) in (MethodType, BuiltinFunctionType)


def _identity(value: Any) -> Any:
    """Each look at `a.method` makes a new object, but they are all one method."""
    if type(value) is MethodType:
        return id(value.__self__), id(value.__func__)
    return (id(value.__self__), value.__name__) if _is_bound(value) else id(value)


def label(value: Any) -> str:
    """How feedback shows a handle. Nothing here runs the object's code."""
    if issubclass(type(value), (type, FunctionType, BuiltinFunctionType, ModuleType)):
        return str(value.__name__)
    return f"<{type(value).__name__}>"
