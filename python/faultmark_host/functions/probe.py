"""Runs a file's top level once, to learn what it defines and what later runs should leave out."""

from __future__ import annotations

import _thread
from time import process_time

from .. import failures, process, seeding, text
from .loader import Cut, unwind
from .proxies import Caller

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..bridge import Channel
    from .loader import Namespace, Step, TopLevel
    from .source import File, Statement
    from .submission import Submission

# An idle statement is interrupted after this many seconds of CPU time, and left out of runs.
PATIENCE = 0.25
# One that takes longer than this is left out as well, unless it may prepare a file.
WORTH_REPEATING = 0.02
_RENAMED = {"xrange": "range", "raw_input": "input", "long": "int", "basestring": "str"}


class Probe(Caller):
    def __init__(self, channel: Channel, submission: Submission, source: dict[str, Any]) -> None:
        super().__init__(channel, submission, source, own_code=False)
        self._harmful: list[str] = []
        self._notes: list[str] = []
        self._started = 0.0

    def work(self) -> None:
        process.signal.signal(process.signal.SIGPROF, lambda number, frame: self._interrupt())
        seeding.start(0)
        try:
            file = self.submission.file(self.path)
        except text.Unreadable as error:
            self.channel.send({"found": {"unreadable": failures.unreadable(error)}})
            return
        namespace = self.load(file.graded)
        self._note_slips(file)
        self.drop_ahead()
        self.channel.send({"found": self._found(namespace)})

    def _found(self, namespace: Namespace) -> dict[str, Any]:
        own = {each.get("__name__") for each in self.namespaces}
        functions = [name for name, value in namespace.items() if callable(value)]
        tests = [name for name in functions if self.submission.is_test(name)]
        others = [
            name
            for name in functions
            if name not in tests and getattr(namespace[name], "__module__", "") in own
        ]
        return {
            "names": list(dict.fromkeys([*self.defined, *others])),
            "tests": tests,
            "skip": self._harmful,
            "notes": self._notes[: failures.MOST_NOTES],
        }

    def needed(self, file: File, wanted: set[str]) -> set[Statement]:
        """Later runs need what the student's own tasks read, too."""
        return file.needed(wanted, ())

    def run(self, step: Step, top_level: TopLevel) -> BaseException | None:
        statement, outer, threads = step.statement, self.step, _thread._count()
        if statement.id in self.skip:
            return None
        # An import of the student's own module pauses while that module's statements run.
        if outer:
            self._end()
        self._begin(step)
        error = super().run(step, top_level)
        spent = self._end()
        is_wasteful = bool(error) or step.called or spent > WORTH_REPEATING
        is_harmful = spent >= PATIENCE or _thread._count() > threads or isinstance(error, Cut)
        if step.is_idle and (
            is_wasteful and not statement.touches_files or is_harmful and not step.called
        ):
            self._harmful.append(statement.id)
        self._explain(step, error)
        if outer:
            self._begin(outer)
        return error

    def _begin(self, step: Step) -> None:
        self.channel.send({"begin": step.statement.id})
        self._started = process_time()
        process.signal.setitimer(process.signal.ITIMER_PROF, PATIENCE * step.is_idle, PATIENCE / 10)

    def _end(self) -> float:
        process.signal.setitimer(process.signal.ITIMER_PROF, 0)
        self.drop_ahead()
        self.channel.send({"end": {}})
        return process_time() - self._started

    def _interrupt(self) -> None:
        if self.step and self.step.is_idle:
            self.step.called = False
            unwind(Cut())

    def on_stopped(self, error: BaseException) -> None:
        """The engine probes again, with a new callee and without this statement."""
        process.leave(1)

    def _explain(self, step: Step, error: BaseException | None) -> None:
        statement = step.statement
        if error is None or self.root_cause(error) is not error:
            return
        if isinstance(error, EOFError):
            self._note(statement, "waits for input, which nobody types during grading")
        elif isinstance(error, ModuleNotFoundError):
            self._note(statement, f"needs the module {error.name}, which the grader does not have")
        elif not step.called and not isinstance(error, (Cut, SystemExit)):
            self._note(
                statement, f"raised {failures.shorten(failures.summary(error).splitlines()[0])}"
            )

    def _note(self, statement: Statement, what: str) -> None:
        folder = self.submission.folder
        self._notes.append(failures.top_level_note(statement.path, statement.line, folder, what))

    def _note_slips(self, file: File) -> None:
        lines: dict[str, list[str]] = {}
        unbound = {name for each in file.statements for name in each.usage.reads}.difference(
            *(each.writes for each in file.statements)
        )
        self._notes += [
            f"{old} is Python 2, and the assignment needs Python 3. Write {new}."
            for old, new in _RENAMED.items()
            if old in unbound
        ]
        for statement in file.statements:
            if statement.function:
                lines.setdefault(statement.function, []).append(str(statement.line))
            self._notes += [
                f"The assert on line {line} can never fail, as its parentheses make a tuple. "
                'Write `assert condition, "message"`.'
                for line in sorted(statement.usage.tuple_asserts)[:1]
            ]
        self._notes += [
            f"{name} is defined on lines {' and '.join(numbers)}. Only the last one counts."
            for name, numbers in lines.items()
            if len(numbers) > 1
        ]
