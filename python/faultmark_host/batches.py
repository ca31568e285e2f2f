"""Answers many calls to one function in a single message."""

from __future__ import annotations

import marshal
import sys
from _io import StringIO
from time import perf_counter

from . import seeding
from .bridge.sharing import refill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Sequence
    from typing import Any

    from .bridge import Peer

    Function = Callable[..., Any]

# A batch may be a wrong guess at what the caller wants, so it gets only this many seconds.
BATCH_TIME = 0.02
_SEEDS = 1 << 64
_KEPT_OUTPUT = 1 << 16
_LONGEST_TEXT = 1 << 10


class Printed(StringIO):
    """Keeps the start of what a call prints, so that output cannot use up its memory."""

    def write(self, text: str) -> int:
        room = _KEPT_OUTPUT - self.tell()
        if room > 0:
            super().write(text[:room])
        return len(text)

    def close(self) -> None:
        """Stays open for the next call."""


class _Unsent:
    """The call at which a batch stopped."""

    def __init__(self, task: str, before: list[Any], after: list[Any], output: str) -> None:
        self.task, self.before, self.after, self.output = task, before, after, output
        self.returned: Any = None
        self.error: BaseException | None = None

    def is_of(self, task: str, args: Sequence[Any]) -> bool:
        return task == self.task and repr(list(args)) == repr(self.before)

    def repeat(self, args: tuple[Any, ...]) -> Any:
        print(self.output, end="")
        for mine, theirs in zip(self.after, args):
            if type(mine) is type(theirs) in (list, dict, set):
                refill(theirs, mine)
        if self.error is not None:
            raise self.error
        return self.returned


class Batches:
    """With `one_stream`, the calls of a batch draw in turn on a generator that is seeded once."""

    def __init__(
        self,
        peer: Peer,
        seed: Callable[[int], None],
        function: Callable[[str], Function],
        one_stream: bool = False,
    ) -> None:
        self._one_stream = one_stream
        self._drew = False
        # The seed of the call that follows on from the last one.
        self.next_seed: int | None = None
        self._peer, self._seed, self._function = peer, seed, function
        self._unsent: _Unsent | None = None

    def answer(self, batch: dict[str, Any]) -> None:
        stdout, printed = sys.stdout, Printed()
        self._drew = False
        self._seed(batch["seed"])
        sys.stdout = printed
        try:
            values = self._run(batch, printed)
        finally:
            sys.stdout = stdout
        random = self._drew or seeding.used()
        self._peer.channel.send({"returns": {"values": values, "random": random}})
        self.next_seed = batch["seed"] + len(values)

    def _run(self, batch: dict[str, Any], printed: Printed) -> list[Any]:
        values: list[Any] = []
        try:
            function = self._function(batch["name"])
            cases = [[self._peer.decode(each) for each in args] for args in batch["args"]]
            # Each call gets a copy of its own, unless there is nothing in it to change.
            frozen = [None if _are_scalars(args) else marshal.dumps(args, 2) for args in cases]
        except Exception:
            # The engine falls back on a single call, which reports the cause.
            return values
        if self._unsent and cases and self._unsent.is_of(batch["name"], cases[0]):
            return values
        self.forget()
        is_strict, deadline = not batch["values_only"], perf_counter() + BATCH_TIME
        for index in range(batch["count"] if cases else 0):
            if index and not self._one_stream:
                self._drew = self._drew or seeding.used()
                self._seed((batch["seed"] + index) % _SEEDS)
            case = index % len(cases)
            template = frozen[case]
            args = cases[case] if template is None else marshal.loads(template)
            returned: Any = None
            error = None
            try:
                returned = function(*args)
            except BaseException as raised:
                error = raised
            kind = type(returned)
            is_small = kind is bool or (kind is int and -(1 << 63) <= returned < 1 << 63)
            if (
                error is not None
                or not (is_small or _are_scalars([returned]))
                or (is_strict and (printed.tell() or (template and not _is_same(args, template))))
            ):
                if self._one_stream:
                    # The call has no seed of its own, so made afresh it might not fail again.
                    output = printed.getvalue() if is_strict else ""
                    self._unsent = _Unsent(batch["name"], cases[case], args, output)
                    self._unsent.returned, self._unsent.error = returned, error
                break
            values.append(returned if is_small else self._peer.encode(returned))
            if perf_counter() > deadline:
                break
        return values

    def forget(self) -> None:
        self._unsent = None

    def resume(self, task: str, function: Function) -> Function:
        """The function, or what it did just now if this is the call at which a batch stopped."""
        unsent, self._unsent = self._unsent, None
        if unsent is None:
            return function

        def resumed(*args: Any, **kwargs: Any) -> Any:
            if kwargs or not unsent.is_of(task, args):
                return function(*args, **kwargs)
            return unsent.repeat(args)

        return resumed


def _are_scalars(values: list[Any]) -> bool:
    return all(
        value is None
        or type(value) in (bool, int, float)
        or (type(value) is str and value.isascii() and len(value) <= _LONGEST_TEXT)
        for value in values
    )


def _is_same(args: list[Any], template: bytes) -> bool:
    try:
        return marshal.dumps(args, 2) == template
    except ValueError:
        return False
