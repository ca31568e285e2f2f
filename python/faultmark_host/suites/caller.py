"""The side of a run that holds a suite or the staff's checks."""

from __future__ import annotations

import threading
from collections import deque
from collections.abc import Iterable, Mapping, Sequence
from types import ModuleType
from typing import Any

from .. import seeding
from ..bridge import Channel, Peer, Stopped, raised_remotely
from ..bridge.objects import label
from ..failures import shorten, show
from . import threads
from .imports import Imports
from .patches import Patches
from .surroundings import watch_file_settings

CALLS_SHOWN = 6
# These are made by an assertion or by the bridge, and say nothing of how the object got there.
_UNREPORTED = (".__repr__", ".__hash__", ".__eq__", ".__ne__", ".__imports__", ".__signature__")


class Caller(Peer):
    """A peer that keeps its latest calls for the report of a failure."""

    def __init__(self, channel: Channel, helpers: Iterable[str], is_staffs: bool = False) -> None:
        self.patches = Patches(helpers)
        super().__init__(channel, self.patches.resolve)
        self.objects.replaced = self.patches.all_changes
        self.objects.is_wary = is_staffs
        self.imports = Imports(self.objects, self.patches)
        # A student's module may not choose which library the staff's checks call.
        if not is_staffs:
            self.objects.members = self.imports
            watch_file_settings(self)
        self.patches.watch_libraries()
        # Set once the callee has hung or died, and its objects with it.
        self.stopped: Stopped | None = None
        # What reports call each task.
        self.names: dict[str, str] = {}
        self._latest: deque[tuple[str, list[Any], Mapping[str, Any], Any, bool]]
        self._latest = deque(maxlen=CALLS_SHOWN)
        self._calling: set[int] = set()
        threads.pace(self._calling)

    def seed(self, seed: int) -> None:
        seeding.start(seed, lambda chosen: self.channel.send({"reseed": chosen}))

    def begin(self) -> None:
        self.uncrossed = None
        self._latest.clear()

    def call(
        self,
        name: str,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        replaced: Sequence[str] = (),
    ) -> Any:
        if self.stopped:
            raise self.stopped
        before = [each.copy() if type(each) in (list, dict, set) else each for each in args]
        self._calling.add(threading.get_ident())
        try:
            returned = super().call(name, args, kwargs, replaced)
        except BaseException as error:
            if isinstance(error, Stopped):
                self.stopped = error
            self._latest.append((name, before, kwargs or {}, error, True))
            raise
        finally:
            self._calling.discard(threading.get_ident())
        is_lookup = name == ".__getattr__" and callable(returned)
        if not (name in _UNREPORTED or is_lookup or issubclass(type(returned), ModuleType)):
            self._latest.append((name, before, kwargs or {}, returned, False))
        return returned

    def blame(self, error: BaseException | None) -> BaseException | None:
        """Why a test failed, if it did. What it raised may only follow from a broken call."""
        return self.stopped or (None if error is None else self.uncrossed or error)

    def account(self) -> dict[str, str]:
        """The `call` and `got` of a failure: the latest calls, and what the last one did."""
        if not self._latest:
            return {}
        latest = list(self._latest)
        _, _, _, outcome, has_raised = latest[-1]
        calls = [self._spell(name, args, kwargs) for name, args, kwargs, _, _ in latest]
        # A function's earlier calls seldom bear on the last one, as an object's do.
        call = "; ".join(calls if latest[-1][0].startswith(".") else calls[-1:])
        return {
            "call": call,
            "got": told(outcome) if has_raised else f"returned {self.show(outcome)}",
        }

    def show(self, value: Any) -> str:
        try:
            return label(value) if self.objects.is_theirs(value) else show(value)
        except BaseException:
            # The value holds a handle, whose `repr` exited or hung.
            return label(value)

    def _spell(self, name: str, args: list[Any], kwargs: Mapping[str, Any]) -> str:
        words = [*map(self.show, args), *(f"{key}={self.show(v)}" for key, v in kwargs.items())]
        if not name.startswith("."):
            return f"{self.names.get(name, name)}({shorten(', '.join(words))})"
        target, *rest = words
        if name == ".__getattr__":
            return f"{target}.{args[1]}"
        if name == ".__setattr__":
            return f"{target}.{args[1]} = {rest[1]}"
        return f"{target}{name.removesuffix('.__call__')}({shorten(', '.join(rest))})"


def told(error: BaseException) -> str:
    """Continues a sentence about a call: "raised IndexError at line 3: index out of range"."""
    origin = raised_remotely(error) or {}
    message = shorten(origin.get("message") or "")
    if isinstance(error, Stopped):
        return message
    place = f" at line {origin['line']}" if origin.get("line") else ""
    return f"raised {type(error).__name__}{place}{': ' if message else ''}{message}"
