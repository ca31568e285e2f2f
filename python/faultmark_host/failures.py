"""Describes how a student's test failed, as the protocol's `Failure`."""

from __future__ import annotations

from . import text
from .bridge import CannotCross, raised_remotely
from .bridge.errors import message_of

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Container
    from types import CodeType, FrameType
    from typing import Any

    Failure = dict[str, Any]
    # The student's code that was running, outermost first, each with its line.
    Trail = list[tuple[CodeType, int]]

SHOWN = 200
MOST_NOTES = 12
_LONGEST_MESSAGE = 1000


def shorten(words: str, limit: int = SHOWN) -> str:
    return words if len(words) <= limit else words[: limit - 1] + "…"


def show(value: object) -> str:
    try:
        return shorten(repr(value))
    except Exception:
        return f"<{type(value).__name__}>"


def summary(error: BaseException) -> str:
    message = shorten(message_of(error), _LONGEST_MESSAGE)
    return f"{type(error).__name__}: {message}" if message else type(error).__name__


def trail_of(error: BaseException, folder: str) -> Trail:
    trail, traceback = [], error.__traceback__
    while traceback:
        trail.append((traceback.tb_frame.f_code, traceback.tb_lineno))
        traceback = traceback.tb_next
    return _within(trail, folder)


def trail_to(frame: FrameType | None, folder: str) -> Trail:
    trail = []
    while frame:
        trail.append((frame.f_code, frame.f_lineno))
        frame = frame.f_back
    return _within(trail[::-1], folder)


def _within(trail: Trail, folder: str) -> Trail:
    """A report names one file, so this keeps to the first of the student's that was entered."""
    own = [(code, line) for code, line in trail if line and code.co_filename.startswith(folder)]
    return [(code, line) for code, line in own if code.co_filename == own[0][0].co_filename]


def line_of(error: BaseException, folder: str) -> int | None:
    trail = trail_of(error, folder)
    return trail[-1][1] if trail else None


def located(cause: str, message: str, trail: Trail) -> Failure:
    failure: Failure = {"cause": cause, "message": message}
    if trail:
        code, line = trail[-1]
        failure.update(line=line, code=text.line_of(code.co_filename, line))
    return failure


def unreadable(error: text.Unreadable) -> Failure:
    return {"cause": "blew-up", "message": str(error), "line": error.line, "code": error.code}


def missing_name(error: BaseException) -> str:
    """The name that a `NameError` is about, or else nothing."""
    return str(error).partition("'")[2].partition("'")[0] if isinstance(error, NameError) else ""


def top_level_note(path: str, line: int, folder: str, what: str) -> str:
    """`what` continues a sentence about the statement: "raised KeyError"."""
    place = f"Line {line} of {path.removeprefix(folder)} (`{text.line_of(path, line)}`)"
    return f"{place} {what}. That affects only the code that depends on it."


def _takes_arguments(code: CodeType) -> bool:
    return code.co_varnames[: code.co_argcount] not in ((), ("self",))


def describe(error: BaseException, folder: str, own_tasks: Container[str] = ()) -> Failure:
    """`own_tasks` names the functions under test, where they run in this process."""
    trail = trail_of(error, folder)
    if isinstance(error, CannotCross):
        return located("unclear", str(error), trail)
    if raised_remotely(error) or any(code.co_name in own_tasks for code, _ in trail):
        return located("callee", summary(error), trail)
    if isinstance(error, AssertionError) or type(error).__name__ == "Failed":
        # The line that calls a helper such as check(got, expected) says more than the helper's.
        while len(trail) > 1 and _takes_arguments(trail[-1][0]):
            trail.pop()
        return located("assertion", summary(error) if error.args or not trail else "", trail)
    if isinstance(error, SystemExit):
        return located("blew-up", "SystemExit: the test ended the program", trail)
    return located("blew-up", summary(error), trail)
