"""Does a child's jobs: one, or one after another for as long as they leave no trace."""

from __future__ import annotations

import gc
import os

from .. import process
from . import traces
from .loader import prepare_interpreter
from .probe import Probe
from .serving import Server
from .testing import TestRun

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..bridge import Channel
    from .submission import Submission


class Jobs:
    def __init__(self, channel: Channel, submission: Submission) -> None:
        self._channel, self._submission = channel, submission
        self._is_guarded = False
        prepare_interpreter(submission)

    def work(self, job: Any) -> None:
        while True:
            ((kind, details),) = job.items()
            if kind == "vet":
                self._channel.send({"traceless": self._vet(details["source"])})
                self._channel.receive()
            elif details.get("traceless"):
                self._run_traceless(self._run_for(kind, details))
            else:
                return self._run_for(kind, details).work()
            self._channel.send({"reusable": True})
            job = self._channel.receive()["job"]
            # The engine may have replaced the folder.
            os.chdir(os.environ["PWD"])

    def _run_for(self, kind: str, details: dict[str, Any]) -> Probe | TestRun | Server:
        if kind == "test":
            return TestRun(self._channel, self._submission, details)
        run = Probe if kind == "probe" else Server
        return run(self._channel, self._submission, details["source"])

    def _vet(self, source: dict[str, Any]) -> dict[str, Any]:
        tasks = self._submission.tasks
        file = self._submission.file(self._submission.folder + source["file"])
        left = traces.Traces(file, source["skip"])
        tests = [test for test in file.graded - tasks.keys() if left.are_none([test], tasks)]
        return {"tests": tests, "code": left.are_none(tasks)}

    def _run_traceless(self, run: Probe | TestRun | Server) -> None:
        if not self._is_guarded:
            self._is_guarded = True
            traces.guard_open(self._report_trace)
        run.peer.on_objects = self._report_trace
        run.work()
        if not isinstance(run, Server):
            # The engine's word that the run is over, which is what ends a server.
            self._channel.receive()
        run.unload()
        # A file that was left open is written now, and not during the next run.
        gc.collect()
        process.flush_output()
        if not process.has_reserve():
            process.leave()

    def _report_trace(self) -> None:
        self._channel.send({"reusable": False})
