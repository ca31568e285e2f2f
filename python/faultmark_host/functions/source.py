"""A student's file as separate top-level statements, and which of them a job needs."""

from __future__ import annotations

import _ast
import builtins

from .. import text
from .usage import FUNCTIONS, Usage

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Container, Iterable, Iterator
    from types import CodeType
    from typing import Any

_LAZY_ANNOTATIONS = 0x1000000
# Past this much work on one file, a statement is judged by its own text alone.
_MOST_STEPS = 500_000
_FILE_WORDS = set(
    "open write_text write_bytes touch mkdir makedirs copyfile copy2 unlink rmtree".split()
)


class Statement:
    def __init__(self, node: Any, path: str, identity: str, flags: int) -> None:
        self.node = node
        self.id = identity
        self.path = path
        self.line: int = node.lineno
        self.usage = Usage([node])
        self.code = _compile(node, path, flags)
        self.is_assignment = isinstance(node, (_ast.Assign, _ast.AnnAssign))
        self.is_import = isinstance(node, (_ast.Import, _ast.ImportFrom))
        self.function: str | None = node.name if isinstance(node, FUNCTIONS) else None
        # A function without its decorators and annotations, for when those fail.
        self.bare: CodeType | None = None
        # Whether it is a definition that evaluates nothing, and so can neither fail nor hang.
        self.is_instant = self.code.co_names == (self.function,) and not (
            node.args.defaults or node.decorator_list
        )
        body = node.body if isinstance(node, _ast.ClassDef) else []
        self.methods: set[str] = {each.name for each in body if isinstance(each, FUNCTIONS)}
        self.is_action = not (self.function or body or self.is_assignment or self.is_import)
        if self.function and not self.is_instant:
            decorators, node.decorator_list = node.decorator_list, []
            self.bare = _compile(node, path, _LAZY_ANNOTATIONS)
            node.decorator_list = decorators
        # These three count the functions that it may call too, short of tasks and tests.
        self.mentions = set(self.usage.reads)
        self.writes = self.usage.binds | self.usage.changes
        self.touches_files = False


class File:
    def __init__(
        self, path: str, name: str, tasks: Container[str], is_test: Callable[[str], bool]
    ) -> None:
        self.statements: list[Statement] = []
        # The ids of those under `if __name__ == "__main__":`.
        self.guarded: set[str] = set()
        try:
            self._split(path, name)
        except SyntaxError as error:
            raise text.explain(error, path) from None
        except (RecursionError, MemoryError, ValueError):
            raise text.Unreadable(
                "The code is nested too deeply for Python. Split it up."
            ) from None
        for statement in self.statements:
            statement.writes.update(filter(is_test, statement.methods))
        written = {name for each in self.statements for name in each.writes}
        tests = set(filter(is_test, written))
        # The tasks and the tests that it defines.
        self.graded = tests | {name for name in written if name in tasks}
        self._follow_calls()
        self._drop_epilogue(tests)
        self._writers = _by_name(self.statements, lambda each: each.writes)

    def _split(self, path: str, name: str) -> None:
        tree: Any = compile(text.read(path), path, "exec", _ast.PyCF_ONLY_AST, dont_inherit=True)
        flags = line = part = 0
        for node, guarded in _flatten(tree.body, False):
            line, part = node.lineno, part + 1 if node.lineno == line else 1
            identity = f"line {line} of {name}" + (f" (part {part})" if part > 1 else "")
            statement = Statement(node, path, identity, flags)
            flags |= statement.code.co_flags & _LAZY_ANNOTATIONS
            self.statements.append(statement)
            if guarded:
                self.guarded.add(identity)

    def _follow_calls(self) -> None:
        definitions = _by_name(
            (each for each in self.statements if not each.is_import),
            lambda each: each.usage.binds - self.graded,
        )
        modules = {name for each in self.statements if each.is_import for name in each.writes}
        steps = 0
        for statement in self.statements:
            if statement.function:
                continue
            members = set(statement.usage.members)
            callees = _reach(statement.mentions, definitions) if steps < _MOST_STEPS else ()
            for callee in callees:
                steps += 1 + len(callee.usage.reads) + len(callee.usage.members)
                statement.writes |= callee.usage.writes_later
                members |= callee.usage.members
                if callee.usage.changes_arguments:
                    statement.writes |= statement.usage.passes - self.graded
            # A call such as `os.remove(name)` leaves the module as it was.
            statement.writes -= modules - statement.usage.binds
            words = members | statement.mentions
            statement.touches_files = bool(words & _FILE_WORDS) or {"os", "remove"} <= words

    def _drop_epilogue(self, tests: set[str]) -> None:
        """Once its tests have run, a script may reuse a name that they rely on, such as `sum`."""
        callers = [each for each in self.statements if each.is_action and each.mentions & tests]
        functions = [each for each in self.statements if each.function or each.methods]
        if not (callers and functions):
            return
        start = max(map(self.statements.index, (callers[-1], functions[-1]))) + 1
        taken = set(vars(builtins)).union(*(each.writes for each in self.statements[:start]))
        taken &= {name for each in functions for name in each.usage.reads}
        for index, statement in enumerate(self.statements[start:], start):
            if statement.usage.binds & taken:
                del self.statements[index:]
                return

    def needed(self, wanted: set[str], supplied: Container[str]) -> set[Statement]:
        """The statements behind the wanted names, which grow by all that those read."""
        wanted.add("*")
        return _reach(wanted, self._writers, supplied)


def _by_name(
    statements: Iterable[Statement], names: Callable[[Statement], set[str]]
) -> dict[str, list[Statement]]:
    index: dict[str, list[Statement]] = {}
    for statement in statements:
        for name in names(statement):
            index.setdefault(name, []).append(statement)
    return index


def _reach(
    names: set[str], index: dict[str, list[Statement]], ends: Container[str] = ()
) -> set[Statement]:
    reached: set[Statement] = set()
    pending = list(names)
    while pending:
        name = pending.pop()
        for statement in () if name in ends else index.get(name, ()):
            if statement not in reached:
                reached.add(statement)
                pending += statement.usage.reads - names
                names |= statement.usage.reads
    return reached


def _compile(node: Any, path: str, flags: int) -> CodeType:
    module: Any = _ast.Module([node], [])
    code: CodeType = compile(module, path, "exec", flags, dont_inherit=True)
    return code


def _flatten(nodes: list[Any], guarded: bool) -> Iterator[tuple[Any, bool]]:
    """Takes apart a main guard, a `try` around a whole script and `import a, b`."""
    for node in nodes:
        if isinstance(node, _ast.If) and _is_main_guard(node.test):
            yield from _flatten(node.orelse, guarded)
            yield from _flatten(node.body, True)
        elif isinstance(node, _ast.Try) and _is_blanket(node):
            yield from _flatten(node.body + node.orelse + node.finalbody, guarded)
        elif isinstance(node, _ast.Import):
            place = {name: getattr(node, name) for name in node._attributes}
            yield from ((_ast.Import([alias], **place), guarded) for alias in node.names)
        else:
            yield node, guarded


def _is_blanket(node: _ast.Try) -> bool:
    """Whether it holds functions, for which its handlers offer nothing in their place."""
    has_functions = any(isinstance(each, FUNCTIONS) for each in node.body)
    return has_functions and not Usage(node.handlers).binds


def _is_main_guard(test: Any) -> bool:
    if not (isinstance(test, _ast.Compare) and isinstance(test.ops[0], _ast.Eq)):
        return False
    sides = [test.left, *test.comparators]
    words = [getattr(side, "id", None) or getattr(side, "value", None) for side in sides]
    return words in (["__name__", "__main__"], ["__main__", "__name__"])
