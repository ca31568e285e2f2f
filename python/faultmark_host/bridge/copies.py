"""Values of the standard library, which cross as the arguments that rebuild them."""

from __future__ import annotations

import re
from typing import TYPE_CHECKING, Any

from . import library
from .errors import instantiate
from .values import other

if TYPE_CHECKING:
    from .values import Decoder, Encoder

# A loop that retries can chain exceptions without end.
_DEEPEST_CONTEXT = 16


def encode(encoder: Encoder, value: Any, depth: int) -> Any:
    """The JSON form of the value, or None if it must cross as a handle."""
    kind = type(value)
    for label, constant in library.CONSTANTS.items():
        if value is constant:
            return other("constant", label, [])
    if kind is str:
        return other("text", ascii(value[:200]), [value.encode("utf-8", "surrogatepass").hex()])
    if kind is frozenset:
        items = sorted(encoder.each(value, depth), key=repr)
        return other("frozenset", "frozenset(...)", items)
    if kind is re.Pattern:
        return other("pattern", repr(value), encoder.each((value.pattern, value.flags), depth))
    if issubclass(kind, type):
        name = library.name_of(value)
        return name and other("class", value.__name__, [name])
    name = library.name_of(kind)
    if name in library.COPIED:
        parts = [name, getattr(value, "fold", 0), *encoder.each(library.COPIED[name](value), depth)]
        return other("copy", "slice(...)" if kind is slice else repr(value), parts)
    if name in library.CONTAINERS:
        parts = [name, *encoder.each(library.CONTAINERS[name](value), depth)]
        items = encoder.container(value, depth + 1)
        return other("container", f"{kind.__name__}(...)", parts, items)
    if name and isinstance(value, BaseException):
        public = tuple(pair for pair in vars(value).items() if not pair[0].startswith("_"))
        state = encoder.each((value.__reduce__()[1], public, chain_of(value, depth)), depth)
        return other("error", f"{kind.__name__}(...)", [name, *state])
    return None


def chain_of(error: BaseException, depth: int) -> tuple[Any, ...]:
    """The arguments of `set_chain`. A context that is also the cause crosses once."""
    cause, context = error.__cause__, error.__context__ if depth < _DEEPEST_CONTEXT else None
    return cause, context is cause or context, error.__suppress_context__


def set_chain(error: BaseException, cause: Any, context: Any, is_suppressed: bool) -> None:
    error.__cause__, error.__context__ = cause, cause if context is True else context
    error.__suppress_context__ = is_suppressed


def decode(decoder: Decoder, body: dict[str, Any]) -> Any:
    sort, parts = body["kind"], body["parts"]
    if sort == "constant":
        return library.CONSTANTS[body["label"]]
    if sort == "text":
        return bytes.fromhex(parts[0]).decode("utf-8", "surrogatepass")
    if sort == "frozenset":
        return frozenset(decoder.each(parts))
    if sort == "pattern":
        try:
            return re.compile(*decoder.each(parts))
        except re.error as error:
            raise ValueError(error) from None
    name, *rest = parts
    kind = library.class_named(name)
    if sort == "class":
        return kind
    if sort == "copy" and name in library.COPIED:
        fold, *arguments = decoder.each(rest)
        return kind(*arguments, fold=1) if fold else kind(*arguments)
    if sort == "container" and name in library.CONTAINERS:
        empty, items = kind(*decoder.each(rest)), body["plain"]
        return decoder.value(items) if "other" in items else decoder.container(empty, items)
    if sort == "error" and issubclass(kind, BaseException):
        arguments, public, chain = decoder.each(rest)
        rebuilt = instantiate(kind, arguments)
        vars(rebuilt).update(pair for pair in public if not pair[0].startswith("_"))
        set_chain(rebuilt, *chain)
        return rebuilt
    raise ValueError(f"nothing crosses as a {sort}")
