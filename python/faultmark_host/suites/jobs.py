"""Probes, tests and serves a student's files."""

from __future__ import annotations

import signal
import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from itertools import groupby
from types import FrameType
from typing import Any

from .. import failures, process, seeding, text
from ..bridge import Channel, raised_remotely
from . import frameworks
from .callee import Callee
from .caller import Caller, told
from .sources import Folder, Statement
from .surroundings import Function, library_helpers

Binding = dict[str, Any]


def serve(channel: Channel, folder: Folder, bindings: list[Binding]) -> None:
    def resolve(task: str, _: list[str]) -> Function:
        (binding,) = (each for each in bindings if each["task"] == task)
        return callee.offer(folder.load(binding["name"], folder.path + binding["file"]))

    callee = Callee(channel, resolve)
    callee.peer.line_of = lambda error: failures.line_of(error, folder.path)
    callee.peer.serve()


def _connect(channel: Channel, bindings: list[Binding]) -> Caller:
    return Caller(channel, library_helpers(name for each in bindings for name in each["helpers"]))


def _bind_to_callee(caller: Caller, folder: Folder, bindings: list[Binding]) -> None:
    for binding in bindings:
        module = sys.modules[binding["name"]] = caller.call(binding["task"])
        if binding["file"]:
            folder.substitutes[folder.path + binding["file"]] = module
            with suppress(text.Unreadable):
                tree = folder.file(folder.path + binding["file"]).tree
                caller.imports.learn(binding["name"], tree)


def _bind_to_own_code(folder: Folder, bindings: list[Binding]) -> None:
    for binding in bindings:
        if binding["file"]:
            path = folder.path + binding["file"]
            folder.substitutes[path] = folder.load(binding["name"], path)


def probe(
    channel: Channel, folder: Folder, bindings: list[Binding], path: str, is_suite: bool
) -> None:
    running: list[Statement] = []

    @contextmanager
    def announce(statement: Statement) -> Iterator[None]:
        """An import of another file pauses while that file's statements run."""
        if running:
            channel.send({"end": {}})
        running.append(statement)
        channel.send({"begin": statement.id})
        yield
        running.pop()
        channel.send({"end": {}})
        if running:
            channel.send({"begin": running[-1].id})

    folder.around = announce
    caller = _connect(channel, bindings)
    caller.seed(0)
    found: dict[str, Any] = {"notes": []}
    try:
        folder.file(path)
        if is_suite:
            framework = frameworks.choose(folder, path)
            _bind_to_callee(caller, folder, bindings)
            found["tests"], skipped = framework.collect(folder, path)
            found["notes"] = [f"{name} is skipped, so it earns nothing." for name in skipped]
        else:
            found["names"] = _definitions(folder, bindings, path)
    except frameworks.Missing as error:
        found["unreadable"] = {"cause": "unclear", "message": str(error)}
    except text.Unreadable as error:
        found["unreadable"] = failures.unreadable(error)
    except BaseException as error:
        found["unreadable"] = failures.describe(error, folder.path)
    if caller.stopped:
        # The engine probes again, with a new callee and without the statement.
        process.leave(1)
    notes = [_note(folder, statement, error) for statement, error in folder.errors]
    found["notes"] = (notes + found["notes"])[: failures.MOST_NOTES]
    channel.send({"found": found})


def _definitions(folder: Folder, bindings: list[Binding], path: str) -> list[str]:
    name = next(each["name"] for each in bindings if folder.path + (each["file"] or "") == path)
    members = vars(folder.load(name, path)).items()
    own = [key for key, value in members if callable(value) and _module_of(value) == name]
    return [name, *own] if own else []


def _module_of(value: object) -> object:
    return getattr(value, "__module__", None)


def _note(folder: Folder, statement: Statement, error: BaseException) -> str:
    what = f"raised {failures.shorten(failures.summary(error))}"
    return failures.top_level_note(statement.path, statement.line, folder.path, what)


class _Reporter:
    """Tells the engine how each test of a run goes."""

    def __init__(self, caller: Caller, folder: Folder, tests: list[str]) -> None:
        self._caller, self._folder = caller, folder
        self._waiting = dict.fromkeys(tests)
        self._name: str | None = None
        signal.signal(signal.SIGXCPU, self._on_time_up)

    def begin(self, name: str) -> None:
        del self._waiting[name]
        self._name = name
        self._caller.begin()
        self._caller.channel.send({"begin": name})

    def end(self, outcome: frameworks.Outcome) -> None:
        caller, failure = self._caller, None
        if (error := caller.blame(outcome.error)) is not None:
            error = self._folder.root_cause(error)
            failure = {**caller.account(), **failures.describe(error, self._folder.path)}
            if raised_remotely(error) and failure.get("got") == told(error):
                failure["message"] = ""
        is_skipped = outcome.is_skipped and not failure
        self._send(failure, [f"{self._name} was skipped, so it earns nothing."] * is_skipped)
        if caller.stopped:
            process.leave()

    def _send(self, failure: dict[str, Any] | None, notes: list[str]) -> None:
        self._name = None
        process.flush_output()
        end = {"failure": failure, "random": seeding.used(), "notes": notes}
        self._caller.channel.send({"end": end})

    def _on_time_up(self, number: int, frame: FrameType | None) -> None:
        if self._name is None and self._waiting:
            self.begin(next(iter(self._waiting)))
        trail = failures.trail_to(frame, self._folder.path)
        self._send(failures.located("hung", "the test ran out of time", trail), [])
        process.leave()


def test(
    channel: Channel, folder: Folder, bindings: list[Binding], path: str, job: dict[str, Any]
) -> None:
    caller = _connect(channel, bindings)
    reporter = _Reporter(caller, folder, job["tests"])
    caller.seed(job["seed"])
    framework = frameworks.choose(folder, path)
    collected: set[str] = set()
    problem: BaseException = LookupError("this time the file did not define the test")
    try:
        if job["own_code"]:
            _bind_to_own_code(folder, bindings)
        else:
            _bind_to_callee(caller, folder, bindings)
        collected = set(framework.collect(folder, path).tests)
        problem = folder.errors[0][1] if folder.errors else problem
    except BaseException as error:
        problem = error
    for is_known, names in groupby(job["tests"], collected.__contains__):
        if is_known:
            framework.run(list(names), reporter.begin, reporter.end)
        else:
            for name in names:
                reporter.begin(name)
                reporter.end(frameworks.Outcome(problem))
