"""The student's folder, and what the assignment calls things in it."""

from __future__ import annotations

import _warnings
import os

from ..text import Unreadable, read
from . import backslashes
from .source import File

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any


class Submission:
    def __init__(self, setup: dict[str, Any]) -> None:
        self.folder = os.path.join(setup["folder"], "")
        self.bindings: list[dict[str, Any]] = setup["bindings"]
        # The id of each task, by the name of its function.
        self.tasks: dict[str, str] = {each["name"]: each["task"] for each in self.bindings}
        self.names = {task: name for name, task in self.tasks.items()}
        self.helpers = {each["task"]: each["helpers"] for each in self.bindings}
        self._patterns = [each["test"].split("*") for each in self.bindings]
        self.imports: set[str] = set()
        self.has_backslashes = False
        self._files: dict[str, File] = {}
        # The module and the member of each helper that is not a task.
        self.library_helpers: dict[str, tuple[dict[str, Any], str]] = {}
        for helper in {helper for helpers in self.helpers.values() for helper in helpers}:
            module, _, member = helper.rpartition(".")
            if module and helper not in self.names:
                self.library_helpers[helper] = vars(__import__(module, fromlist=[member])), member

    def is_test(self, name: str) -> bool:
        return name not in self.tasks and any(_matches(name, each) for each in self._patterns)

    def file(self, path: str) -> File:
        """Raises `Unreadable`."""
        if path not in self._files:
            name = path.removeprefix(self.folder)
            self._files[path] = File(path, name, self.tasks, self.is_test)
        return self._files[path]

    def compile_all(self) -> None:
        """Compiles the bound files and the student's modules behind them."""
        for category in (SyntaxWarning, DeprecationWarning):
            _warnings.filters.insert(0, ("ignore", None, category, None, 0))
        bound = {each[role] for each in self.bindings for role in ("file", "test_file")}
        pending = [self.folder + name for name in bound if name]
        while pending:
            path = pending.pop()
            try:
                statements = self.file(path).statements
            except Unreadable:
                continue
            self.has_backslashes |= backslashes.might_be_in(read(path))
            imported = {name for each in statements for name in each.usage.modules} - self.imports
            self.imports |= imported
            beside = (f"{os.path.dirname(path)}/{name}.py" for name in imported)
            pending += filter(os.path.isfile, beside)


def _matches(name: str, pieces: list[str]) -> bool:
    """Whether the name is the pieces, with any text between them."""
    if len(pieces) == 1:
        return name == pieces[0]
    first, *middle, last = pieces
    rest, found = name.removeprefix(first), name.startswith(first)
    for piece in filter(None, middle):
        found &= piece in rest
        rest = rest.partition(piece)[2]
    return found and rest.endswith(last)
