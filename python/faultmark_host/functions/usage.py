"""Which global names a piece of code reads and writes, judged from its syntax."""

from __future__ import annotations

import _ast

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any

FUNCTIONS = (_ast.FunctionDef, _ast.AsyncFunctionDef)
_COMPREHENSIONS = (_ast.ListComp, _ast.SetComp, _ast.DictComp, _ast.GeneratorExp)
_MUTATORS = set(
    "append extend insert add update setdefault remove discard pop sort reverse".split()
)
_PLAIN_FIELDS = {"ctx", "op", "ops", "type_comment"}


class Usage:
    def __init__(self, nodes: Iterable[Any]) -> None:
        self.reads: set[str] = set()
        self.binds: set[str] = set()
        # Names of the containers that it changes.
        self.changes: set[str] = set()
        # What its functions write once they are called.
        self.writes_later: set[str] = set()
        # Names that it hands to a call, and whether one of its functions changes an argument.
        self.passes: set[str] = set()
        self.changes_arguments = False
        # Names of members, of modules as well as of objects.
        self.members: set[str] = set()
        self.modules: set[str] = set()
        self.imports: list[Any] = []
        # Lines such as `assert (condition, "message")`.
        self.tuple_asserts: list[int] = []
        self._globals: set[str] = set()
        self._loop_variables: set[str] = set()
        pending = list(nodes)
        while pending:
            node = pending.pop()
            kind = type(node)
            if kind is _ast.Name:
                (self.reads if type(node.ctx) is _ast.Load else self.binds).add(node.id)
            elif kind is list:
                pending += node
            elif kind is not _ast.Constant and isinstance(node, _ast.AST):
                pending += self._visit(node)
        self.reads -= self._loop_variables - self._globals

    def _visit(self, node: Any) -> list[Any]:
        """Takes in a node, and returns those of its parts that are in the same scope."""
        kind = type(node)
        if kind is _ast.Call:
            if type(node.func) is _ast.Attribute and node.func.attr in _MUTATORS:
                self._change(node.func)
            for given in (getattr(node.func, "value", None), *node.args):
                if type(given) is _ast.Name:
                    self.passes.add(given.id)
        elif kind is _ast.Attribute or kind is _ast.Subscript:
            if kind is _ast.Attribute:
                self.members.add(node.attr)
            if type(node.ctx) is not _ast.Load:
                self._change(node)
        elif kind is _ast.Assert:
            if type(node.test) is _ast.Tuple and node.test.elts:
                self.tuple_asserts.append(node.lineno)
        elif kind is _ast.AugAssign and type(node.target) is _ast.Name:
            self.reads.add(node.target.id)
        elif kind is _ast.For:
            self._loop_variables |= Usage([node.target]).binds
        elif kind is _ast.arg:
            self.binds.add(node.arg)
        elif kind is _ast.Global:
            self._globals.update(node.names)
        elif kind is _ast.Import or kind is _ast.ImportFrom:
            self._import(node)
        elif kind in _COMPREHENSIONS:
            self._enclose(Usage(parts(node)), self.changes)
            return [node.generators[0].iter]
        elif kind is _ast.Lambda or kind in FUNCTIONS:
            body = Usage([node.args, node.body])
            self._enclose(body, self.writes_later)
            self.changes_arguments |= any(each.arg in body.changes for each in node.args.args)
            if kind is not _ast.Lambda:
                self.binds.add(node.name)
            return [node.args.defaults, node.args.kw_defaults, getattr(node, "decorator_list", [])]
        elif kind is _ast.ClassDef:
            body = Usage(node.body)
            body.binds.clear()
            self._enclose(body, self.changes)
            self.binds.add(node.name)
            return [node.bases, node.keywords, node.decorator_list]
        return parts(node)

    def _change(self, node: Any) -> None:
        while type(node) in (_ast.Attribute, _ast.Subscript):
            node = node.value
        if type(node) is _ast.Name:
            self.changes.add(node.id)

    def _import(self, node: Any) -> None:
        self.imports.append(node)
        package = getattr(node, "module", None)
        for alias in node.names:
            self.binds.add(alias.asname or alias.name.partition(".")[0])
            self.members.add(alias.name)
            self.modules.update([package, f"{package}.{alias.name}"] if package else [alias.name])

    def _enclose(self, inner: Usage, writes: set[str]) -> None:
        local = inner.binds - inner._globals
        self.reads |= inner.reads - local
        writes |= (inner.changes | inner.binds) - local
        self.writes_later |= inner.writes_later - local
        self.changes_arguments |= inner.changes_arguments
        self.members |= inner.members
        self.modules |= inner.modules
        self.imports += inner.imports
        self.tuple_asserts += inner.tuple_asserts


def parts(node: Any) -> list[Any]:
    return [getattr(node, field, None) for field in node._fields if field not in _PLAIN_FIELDS]
