"""Imports the files of a folder one statement at a time, so that each costs only itself."""

from __future__ import annotations
import __future__

import ast
import builtins
import os
import sys
import warnings
from collections.abc import Callable, Iterable, Iterator
from contextlib import AbstractContextManager, nullcontext
from importlib.machinery import FileFinder, ModuleSpec, SourceFileLoader
from types import CodeType, ModuleType
from typing import NamedTuple

from .. import failures, text
from ..bridge import Stopped
from . import asserts

_RUNNERS = ("unittest.main", "pytest.main")


class Statement(NamedTuple):
    id: str
    path: str
    line: int
    code: CodeType


class File:
    """Raises `Unreadable`."""

    def __init__(self, path: str, name: str, is_test: bool) -> None:
        try:
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                self.tree = ast.parse(text.read(path), path)
                # In code under test, a message would show a test the source.
                if is_test:
                    asserts.rewrite(self.tree)
                self.statements = list(self._compile(path, name))
        except SyntaxError as error:
            raise text.explain(error, path) from None
        except (RecursionError, MemoryError, ValueError):
            raise text.Unreadable("The code is nested too deeply. Split it up.") from None
        self.imports: set[str] = set()
        for node in ast.walk(self.tree):
            if isinstance(node, ast.Import):
                self.imports.update(alias.name for alias in node.names)
            elif isinstance(node, ast.ImportFrom) and node.module:
                self.imports.update([node.module, *(f"{node.module}.{a.name}" for a in node.names)])

    def _compile(self, path: str, name: str) -> Iterator[Statement]:
        flags = 0
        for index, node in enumerate(part for whole in self.tree.body for part in _split(whole)):
            # Alone, any string would be taken for the docstring.
            if isinstance(node, ast.Expr) and index and _is_needless(node.value):
                continue
            code = compile(ast.Module([node], []), path, "exec", flags, dont_inherit=True)
            flags |= code.co_flags & __future__.annotations.compiler_flag
            yield Statement(f"line {node.lineno} of {name}", path, node.lineno, code)


def _split(node: ast.stmt) -> list[ast.stmt]:
    """Takes an import apart, so that one missing name does not lose the others."""
    if isinstance(node, ast.Import):
        return [ast.copy_location(ast.Import([alias]), node) for alias in node.names]
    if isinstance(node, ast.ImportFrom):
        parts = (ast.ImportFrom(node.module, [alias], node.level) for alias in node.names)
        return [ast.copy_location(part, node) for part in parts]
    return [node]


def _is_needless(expression: ast.expr) -> bool:
    """Whether it is a bare constant, or starts tests that the grader will run anyway."""
    called = [ast.unparse(node.func) for node in ast.walk(expression) if isinstance(node, ast.Call)]
    starts_tests = any(name in _RUNNERS or name.startswith("test_") for name in called)
    return starts_tests or isinstance(expression, ast.Constant)


class Folder:
    def __init__(self, path: str) -> None:
        self.path = os.path.join(path, "")
        # The paths of the files that hold tests.
        self.tests: set[str] = set()
        self.skip: set[str] = set()
        # What an import gives in place of the file at each of these paths.
        self.substitutes: dict[str, ModuleType] = {}
        self.errors: list[tuple[Statement, BaseException]] = []
        self.around: Callable[[Statement], AbstractContextManager[None]] = lambda _: nullcontext()
        self._files: dict[str, File] = {}

    def file(self, path: str) -> File:
        if path not in self._files:
            is_test = path in self.tests or path.endswith("/conftest.py")
            self._files[path] = File(path, path.removeprefix(self.path), is_test)
        return self._files[path]

    def mentions(self, word: str) -> bool:
        """Whether any file that has been compiled holds the word."""
        return any(word in text.read(path) for path in self._files)

    def conftests(self, path: str) -> list[str]:
        """The conftest.py files that apply to a file."""
        steps = path.removeprefix(self.path).split("/")
        folders = (os.path.join(self.path, *steps[:depth]) for depth in range(len(steps)))
        return list(filter(os.path.isfile, (os.path.join(each, "conftest.py") for each in folders)))

    def compile_all(self, names: Iterable[str]) -> set[str]:
        """Compiles the files and the folder's modules behind them. Returns all their imports."""
        pending = [self.path + name for name in names]
        pending += [conftest for path in pending for conftest in self.conftests(path)]
        modules: set[str] = set()
        while pending:
            path = pending.pop()
            try:
                imported = self.file(path).imports - modules
            except text.Unreadable:
                continue
            modules |= imported
            beside = (f"{os.path.dirname(path)}/{name}.py" for name in imported)
            pending += filter(os.path.isfile, beside)
        return modules

    def install(self, *folders: str) -> None:
        """Lets `import` find the folder's modules."""
        owner = self

        class Loader(SourceFileLoader):
            def exec_module(self, module: ModuleType) -> None:
                if self.path in owner.substitutes:
                    sys.modules[module.__name__] = owner.substitutes[self.path]
                else:
                    owner._execute(self.path, module)

        def find(path: str) -> FileFinder:
            if not f"{path}/".startswith(self.path):
                raise ImportError(path)
            return FileFinder(path, (Loader, [".py"]))

        sys.path_hooks.insert(0, find)
        for path in [path for path in sys.path_importer_cache if f"{path}/".startswith(self.path)]:
            del sys.path_importer_cache[path]
        sys.path += dict.fromkeys([*folders, self.path[:-1]])
        vars(builtins).update({asserts.EXPLAIN: asserts.explain}, exit=sys.exit, quit=sys.exit)

    def load(self, name: str, path: str) -> ModuleType:
        """The file as the module of that name. Raises `Unreadable`."""
        if getattr(sys.modules.get(name), "__file__", None) != path:
            self.file(path)
            module = sys.modules[name] = ModuleType(name)
            module.__file__ = path
            module.__spec__ = ModuleSpec(name, SourceFileLoader(name, path), origin=path)
            self._execute(path, module)
        return sys.modules[name]

    def _execute(self, path: str, module: ModuleType) -> None:
        for statement in self.file(path).statements:
            if statement.id not in self.skip:
                with self.around(statement):
                    try:
                        exec(statement.code, vars(module))
                    except Stopped:
                        raise
                    except BaseException as error:
                        self.errors.append((statement, error))

    def root_cause(self, error: BaseException) -> BaseException:
        """For a name that is not defined, what its top-level statement raised."""
        name = failures.missing_name(error)
        return next((cause for each, cause in self.errors if name in each.code.co_names), error)
