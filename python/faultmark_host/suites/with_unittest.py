"""Runs `unittest` cases, and plain `test` functions that take no arguments."""

from __future__ import annotations

import os
import unittest
from collections.abc import Callable, Iterator, Sequence
from types import FunctionType
from typing import Any

from .frameworks import Collected, Outcome
from .sources import Folder


class _Result(unittest.TestResult):
    """Keeps the first exception of a test, and spends no time on formatting it."""

    outcome = Outcome()
    has_started = False

    def startTest(self, test: unittest.TestCase) -> None:
        self.outcome, self.has_started = Outcome(), True

    def addError(self, test: unittest.TestCase, err: Any) -> None:
        if self.outcome.error is None:
            self.outcome = Outcome(err[1])

    addFailure = addError

    def addSubTest(self, test: unittest.TestCase, subtest: unittest.TestCase, err: Any) -> None:
        if err:
            self.addError(test, err)

    def addSkip(self, test: unittest.TestCase, reason: str) -> None:
        self.outcome = self.outcome._replace(is_skipped=True)

    def addExpectedFailure(self, test: unittest.TestCase, err: Any) -> None:
        self.addSkip(test, "")

    def addUnexpectedSuccess(self, test: unittest.TestCase) -> None:
        self.outcome = Outcome(AssertionError("it passed, but is marked as an expected failure"))


class Unittest:
    def __init__(self) -> None:
        self._cases: dict[str, unittest.TestCase] = {}

    def collect(self, folder: Folder, path: str) -> Collected:
        module = folder.load(os.path.basename(path).removesuffix(".py"), path)
        collected = Collected([], [])

        def add(name: str, case: unittest.TestCase, *markable: object) -> None:
            self._cases[name] = case
            is_skipped = any(getattr(each, "__unittest_skip__", False) for each in markable)
            (collected.skipped if is_skipped else collected.tests).append(name)

        for name, value in list(vars(module).items()):
            if issubclass(type(value), type) and issubclass(value, unittest.TestCase):
                for method in unittest.defaultTestLoader.getTestCaseNames(value):
                    add(f"{name}::{method}", value(method), value, getattr(value, method))
            elif type(value) is FunctionType and name.startswith("test"):
                add(name, unittest.FunctionTestCase(value), value)
        return collected

    def run(
        self, tests: Sequence[str], begin: Callable[[str], None], end: Callable[[Outcome], None]
    ) -> None:
        cases, result = self._cases, _Result()

        class Suite(unittest.TestSuite):
            """Sets up a class within its first test, which is when the suite asks for that."""

            def __iter__(self) -> Iterator[unittest.TestCase]:
                for name in tests:
                    begin(name)
                    # If a class cannot be set up, its tests never start, and share the error.
                    if result.has_started:
                        result.outcome, result.has_started = Outcome(), False
                    yield cases[name]
                    end(result.outcome)

        Suite(cases[name] for name in tests).run(result)
