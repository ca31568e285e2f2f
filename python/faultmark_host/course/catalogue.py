"""The reference of a course, and the faults and alternatives of each task."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from contextlib import contextmanager
from glob import escape, glob
from types import ModuleType
from typing import Any

from faultmark import checks, variants
from faultmark.variants import Override

from .. import failures, text
from ..bridge import library
from ..suites.sources import Folder
from .targets import Target


class CourseError(Exception):
    """A mistake of the staff's, with its place and what to do about it."""


class Task:
    def __init__(self, binding: dict[str, Any]) -> None:
        self.id: str = binding["task"]
        self.name: str = binding["name"]
        self.is_module: bool = binding["is_module"]
        self.helpers: list[str] = binding["helpers"]
        stem = os.path.splitext(os.path.basename(binding["file"] or self.id))[0]
        self.module_name = self.name if self.is_module else stem.replace("-", "_")
        self.checks_file = f"graders/checks_{self.id.replace('-', '_')}.py"
        self.overrides: dict[str, tuple[Override, Target]] = {}

    def describe(self) -> dict[str, Any]:
        def entries(is_fault: bool) -> list[dict[str, str]]:
            chosen = (each for each, _ in self.overrides.values() if each.is_fault == is_fault)
            return [{"id": each.id, "text": each.text} for each in chosen]

        return {"id": self.id, "alternatives": entries(False), "faults": entries(True)}


class Catalogue:
    def __init__(self, setup: dict[str, Any]) -> None:
        self.folder = Folder(setup["folder"])
        self.folder.install(self.folder.path + "reference", self.folder.path + "graders")
        self.tasks = {binding["task"]: Task(binding) for binding in setup["bindings"]}
        self.modules: dict[str, ModuleType] = {}
        self.faulty: dict[str, ModuleType] = {}
        # Names that only variants use, which no listing of attributes may give away.
        self.hidden: set[str] = set()
        self._targets: dict[tuple[str, str], Target] = {}
        for task in self.tasks.values():
            self._load_reference(task)
        vars(checks.reference).update(self.modules)
        checks.context.folder = self.folder.path
        for path in sorted(glob(escape(self.folder.path) + "faulty/[!_]*.py")):
            self._load_variants(path)

    def load(self, name: str, path: str) -> ModuleType:
        with self.blaming(path):
            return self.folder.load(name, path)

    @contextmanager
    def blaming(self, path: str) -> Iterator[None]:
        """Turns whatever goes wrong while a file loads into a `CourseError`."""
        try:
            yield
            for statement, error in self.folder.errors:
                trail = failures.trail_of(error, statement.path)
                raise self.error(statement.path, trail[-1][1], failures.summary(error))
        except text.Unreadable as error:
            raise self.error(path, error.line, str(error)) from None

    def error(self, path: str, line: int | None, message: str) -> CourseError:
        place = path.removeprefix(self.folder.path) + (f", line {line}" if line else "")
        return CourseError(f"{place}: {message}")

    def _load_reference(self, task: Task) -> None:
        path = f"{self.folder.path}reference/{task.module_name}.py"
        if not os.path.isfile(path):
            raise self.error(path, None, f"write this file, as the reference of the task {task.id}")
        module = self.modules[task.module_name] = self.load(task.module_name, path)
        if not task.is_module and not callable(getattr(module, task.name, None)):
            raise self.error(path, None, f"define {task.name}, as the task {task.id} needs it")
        # Python remembers the answers, so no run has to work them out.
        for kind in [each for each in vars(module).values() if issubclass(type(each), type)]:
            library.abstract_bases(kind)

    def _load_variants(self, path: str) -> None:
        name = os.path.basename(path).removesuffix(".py")
        if name not in self.modules:
            if os.path.isfile(f"{self.folder.path}reference/{name}.py"):
                # It belongs to another assignment of the course.
                return
            known = ", ".join(f"{each}.py" for each in self.modules)
            raise self.error(path, None, f"name it after the reference that it changes: {known}")
        variants.declared.clear()
        self.faulty[name] = self.load(f"faulty_{name}", path)
        self.hidden |= _words(path) - _words(str(self.modules[name].__file__))
        for override in variants.declared:
            try:
                self._add(name, override)
            except LookupError as problem:
                line = getattr(getattr(override.function, "__code__", None), "co_firstlineno", None)
                raise self.error(path, line, problem.args[0]) from None

    def _add(self, module: str, override: Override) -> None:
        if (module, override.target) not in self._targets:
            self._targets[module, override.target] = Target(self.modules[module], override.target)
        tasks = [task for task in self.tasks.values() if task.module_name == module]
        named = [task for task in tasks if task.name == override.target.partition(".")[0]]
        chosen = (
            [task for task in tasks if task.id == override.task]
            if override.task
            else named or tasks
        )
        if len(chosen) != 1:
            ids = ", ".join(task.id for task in tasks)
            raise LookupError(f'say whose {override.id} is, with task="..." set to one of {ids}')
        if override.id in chosen[0].overrides:
            raise LookupError(f"another fault or alternative is called {override.id}; rename one")
        chosen[0].overrides[override.id] = override, self._targets[module, override.target]


def _words(path: str) -> set[str]:
    return set(re.findall(r"\w+", text.read(path)))
