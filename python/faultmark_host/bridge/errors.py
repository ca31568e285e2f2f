"""Exceptions of the bridge itself, and the mark on those that crossed it."""

from __future__ import annotations

import builtins

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

_ORIGIN = "__raised__"


class CannotCross(BaseException):
    """A value cannot pass between the processes. That is nobody's failure, so a person decides."""

    def __str__(self) -> str:
        return f"{self.args[0]} cannot cross between the test and the code under test"


class Stopped(BaseException):
    """The other side hung or died. No `except Exception` mistakes that for an answer."""


def raised_remotely(error: BaseException) -> dict[str, Any] | None:
    """The class, message and line that the other side reported, if it raised this."""
    origin: dict[str, Any] | None = vars(error).get(_ORIGIN)
    return origin


def mark_remote(error: BaseException, raised: dict[str, Any]) -> BaseException:
    vars(error)[_ORIGIN] = {key: raised.get(key) for key in ("class", "message", "line")}
    return error


def is_builtin(kind: type) -> bool:
    return getattr(builtins, kind.__name__, None) is kind


def named_error(name: str, args: list[Any]) -> BaseException:
    """The built-in exception of that name, or else one of a new class."""
    kind = Stopped if name == "Stopped" else getattr(builtins, name, None)
    if not (isinstance(kind, type) and issubclass(kind, BaseException)):
        kind = type(name.replace("\0", ""), (Exception,), {})
    return instantiate(kind, args)


def instantiate(kind: type[BaseException], args: list[Any]) -> BaseException:
    try:
        return kind(*args)
    except TypeError:
        return kind.__new__(kind, *args)


def message_of(error: BaseException) -> str:
    try:
        return str(error)[:10_000]
    except BaseException:
        # It may be a handle, whose `str` exits or hangs.
        return ""
