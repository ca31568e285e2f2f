"""Runs a student's test functions."""

from __future__ import annotations

import sys

from .. import failures, process, seeding
from ..text import Unreadable
from . import stuck
from .proxies import Caller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    from ..bridge import Channel
    from ..failures import Failure
    from .loader import Namespace
    from .submission import Submission


class TestRun(Caller):
    def __init__(self, channel: Channel, submission: Submission, job: dict[str, Any]) -> None:
        super().__init__(channel, submission, job["source"], job["own_code"])
        self.tests = job["tests"]
        self.may_change_modules = not job["traceless"]
        self._seed = job["seed"]
        self._own_tasks = submission.tasks if job["own_code"] else {}
        self._waiting: list[str] = list(self.tests)
        self._is_open = False

    def work(self) -> None:
        process.signal.signal(process.signal.SIGXCPU, self._on_time_up)
        seeding.start(self._seed, self._on_reseed)
        if "datetime" in self.submission.imports:
            # Its clock cannot be watched.
            seeding.mark_used()
        try:
            namespace = self.load(self.tests)
        except Unreadable:
            namespace = {}
        if self._own_tasks:
            limits = {each["name"]: each["call_seconds"] for each in self.submission.bindings}
            stuck.watch(limits, self._on_time_up)
        while self._waiting:
            self._end(self._attempt(namespace, self._begin()))
        if self._own_tasks:
            stuck.stop()

    def _begin(self) -> str:
        name = self._waiting.pop(0)
        self._is_open, self.peer.uncrossed = True, None
        self.drop_ahead()
        self.channel.send({"begin": name})
        return name

    def _attempt(self, namespace: Namespace, name: str) -> Failure | None:
        try:
            if name not in namespace:
                raise NameError(f"name {name!r} is not defined")
            namespace[name]()
        except BaseException as error:
            if isinstance(error, MemoryError):
                process.release_reserve()
            return self._describe(self.peer.uncrossed or error)
        return None

    def _describe(self, error: BaseException) -> Failure:
        return failures.describe(self.root_cause(error), self.submission.folder, self._own_tasks)

    def _end(self, failure: Failure | None) -> None:
        if not self._is_open:
            return
        self._is_open = False
        if failure and self.last and failure["cause"] != "hung":
            failure["call"], failure["got"] = self.last.describe()
        self.last = None
        self.drop_ahead()
        process.flush_output()
        self.channel.send({"end": {"failure": failure, "random": seeding.used()}})

    def _end_at(self, frame: FrameType | None, cause: str, message: str) -> None:
        if self.step and not self._is_open and self._waiting:
            self._begin()
        trail = failures.trail_to(frame, self.submission.folder)
        self._end(failures.located(cause, message, trail))

    def on_stopped(self, error: BaseException) -> None:
        self._end_at(sys._getframe(), "callee", str(error))
        if not self._waiting:
            process.leave()

    def _on_time_up(self, number: int, frame: FrameType | None) -> None:
        self._end_at(frame, "hung", "the test ran out of time")
        process.leave()

    def _on_reseed(self, chosen: int) -> None:
        with self.lock:
            self.drop_ahead()
            self.channel.send({"reseed": chosen})
