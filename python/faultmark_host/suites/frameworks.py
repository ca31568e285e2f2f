"""Chooses what runs a file of tests, from its text alone, so that every machine chooses alike."""

from __future__ import annotations

import ast
from collections.abc import Callable, Iterator, Sequence
from importlib.util import find_spec
from typing import NamedTuple, Protocol

from .sources import Folder

_PYTEST_SETUP = frozenset(
    f"{stage}_{scope}"
    for stage in ("setup", "teardown")
    for scope in ("module", "function", "class", "method")
)


class Missing(Exception):
    """The machine lacks the framework, which is no fault of the suite's."""


class Collected(NamedTuple):
    tests: list[str]
    # Marked to be skipped, and so left out of `tests`.
    skipped: list[str]


class Outcome(NamedTuple):
    error: BaseException | None = None
    is_skipped: bool = False


class Framework(Protocol):
    def collect(self, folder: Folder, path: str) -> Collected:
        """Imports the file. Raises what keeps all of its tests from running."""

    def run(
        self, tests: Sequence[str], begin: Callable[[str], None], end: Callable[[Outcome], None]
    ) -> None:
        """Runs tests that were collected, each between its `begin` and its `end`."""


_ready: dict[str, Framework] = {}


def choose(folder: Folder, path: str, is_staffs: bool = False) -> Framework:
    """The framework for a file, made ready without running any of the folder's code."""
    if path not in _ready:
        if _needs_pytest(folder, path):
            if find_spec("pytest") is None:
                raise Missing(
                    "These tests need pytest, which the grader's Python does not have. "
                    "Install it with `python3 -m pip install pytest`."
                )
            from .with_pytest import Pytest

            # In a kit for students, the staff's files have no text to search.
            _ready[path] = Pytest(folder.path, is_staffs or folder.mentions("caplog"))
        else:
            from .with_unittest import Unittest

            _ready[path] = Unittest()
    return _ready[path]


def _needs_pytest(folder: Folder, path: str) -> bool:
    file = folder.file(path)
    return "pytest" in file.imports or bool(folder.conftests(path)) or any(_signs(file.tree))


def _signs(tree: ast.Module) -> Iterator[bool]:
    """For each definition, whether it means something to pytest and nothing to unittest."""
    for node in tree.body:
        if isinstance(node, ast.FunctionDef):
            takes_fixtures = node.args.args or node.args.kwonlyargs
            yield (
                node.name in _PYTEST_SETUP or node.name.startswith("test") and bool(takes_fixtures)
            )
        elif isinstance(node, ast.ClassDef):
            bases = {ast.unparse(base) for base in node.bases}
            yield node.name.startswith("Test") and bases <= {"object"}
