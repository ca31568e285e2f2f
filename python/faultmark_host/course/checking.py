"""Runs the staff's checks: ordinary tests, in which an import gives the code under test."""

from __future__ import annotations

import os
import sys
from types import ModuleType
from typing import Any

from faultmark import checks

from .. import failures, libraries
from ..bridge import CannotCross, Channel, Stopped, raised_remotely
from ..bridge.errors import message_of
from ..suites import frameworks
from ..suites.caller import Caller, told
from ..suites.surroundings import STDIN, library_helpers
from .catalogue import Catalogue, CourseError, Task


class Checks:
    def __init__(self, catalogue: Catalogue) -> None:
        self._catalogue, self._folder = catalogue, catalogue.folder
        for task in catalogue.tasks.values():
            if path := self._path(task):
                self._folder.tests.add(path)
                libraries.preload(self._folder.compile_all([path.removeprefix(self._folder.path)]))
                try:
                    with catalogue.blaming(path):
                        frameworks.choose(self._folder, path, is_staffs=True)
                except frameworks.Missing as missing:
                    raise catalogue.error(path, None, str(missing)) from None

    def _path(self, task: Task) -> str | None:
        path = self._folder.path + task.checks_file
        return path if os.path.isfile(path) else None

    def groups(self, task: Task) -> list[str]:
        path = self._path(task)
        if path is None:
            return []
        checks.context.module = task.module_name
        with self._catalogue.blaming(path):
            try:
                tests = frameworks.choose(self._folder, path).collect(self._folder, path).tests
            except Exception as error:
                raise self._catalogue.error(path, None, failures.summary(error)) from None
        return list(dict.fromkeys(map(_group_of, tests)))

    def run(self, channel: Channel, job: dict[str, Any]) -> None:
        task = self._catalogue.tasks[job["task"]]
        path = self._path(task)
        if path is None:
            raise CourseError(f"the task {task.id} has no checks")
        helpers = [
            name for name in library_helpers(task.helpers) if task.is_module or name != STDIN
        ]
        caller = Caller(channel, helpers, is_staffs=True)
        caller.seed(job["seed"])
        checks.context.module = task.module_name
        channel.send({"begin": job["group"]})
        try:
            self._bind(caller, task)
            self._run_group(path, job["group"])
            error = None
        except BaseException as raised:
            error = raised
        error = caller.blame(error)
        failure = None if error is None else _describe(self._folder.root_cause(error), caller)
        channel.send({"end": {"failure": failure, "random": True}})

    def _bind(self, caller: Caller, task: Task) -> None:
        """Of a module of functions, only the task's is the student's. The helpers are supplied."""
        if task.is_module:
            sys.modules[task.module_name] = caller.call(task.id)
            return

        def function(*args: Any, **kwargs: Any) -> Any:
            # What serves a student's function knows of helpers, and of no other patch.
            helpers = [name for name in caller.patches.replaced() if ":" not in name]
            return caller.call(task.id, args, kwargs, helpers)

        function.__name__ = caller.names[task.id] = task.name
        copies = {name: ModuleType(name) for name in self._catalogue.modules}
        for name, module in self._catalogue.modules.items():
            vars(copies[name]).update(vars(module))
        setattr(copies[task.module_name], task.name, function)
        sys.modules.update(copies)
        caller.namesake = vars(copies[task.module_name]).get
        for helper in filter(None, map(self._catalogue.tasks.get, task.helpers)):
            if helper is not task and not helper.is_module:
                caller.patches.supply(helper.id, (vars(copies[helper.module_name]), helper.name))

    def _run_group(self, path: str, group: str) -> None:
        framework = frameworks.choose(self._folder, path)
        tests = [
            name for name in framework.collect(self._folder, path).tests if _group_of(name) == group
        ]
        if not tests:
            causes = [error for _, error in self._folder.errors]
            raise causes[0] if causes else LookupError(f"there is no check {group}")

        def end(outcome: frameworks.Outcome) -> None:
            if outcome.error is not None:
                raise outcome.error
            if outcome.is_skipped:
                raise AssertionError("the check was skipped, so it shows nothing")

        framework.run(tests, lambda name: None, end)


def _group_of(test: str) -> str:
    """`TestAccount::test_no_overdraft[5]` is part of `no-overdraft`."""
    name = test.partition("[")[0].rpartition("::")[2]
    return name.removeprefix("test").strip("_").replace("_", "-") or name


def _describe(error: BaseException, caller: Caller) -> dict[str, Any]:
    """Shows the student what was called, and no line of the checks."""
    if isinstance(error, CannotCross):
        return {"cause": "unclear", "message": str(error)}
    account = caller.account()
    if raised_remotely(error) or isinstance(error, Stopped):
        is_told = account.get("got") == told(error)
        return {"cause": "callee", "message": "" if is_told else f"it {told(error)}", **account}
    if isinstance(error, checks.Mismatch):
        return {"cause": "assertion", "expected": str(error), **account}
    # A check that blows up has met a result that it cannot use, such as None.
    message = message_of(error) if isinstance(error, AssertionError) else failures.summary(error)
    return {"cause": "assertion", "message": failures.shorten(message, 1000), **account}
