"""Makes a failed `assert a == b` say what the two sides were."""

from __future__ import annotations

import ast
from typing import Any

from ..failures import shorten, show

# No program can spell these names.
EXPLAIN, _LEFT, _RIGHT = "@explain", "@left", "@right"
_WORDS: dict[type, str] = {
    ast.Eq: "not",
    ast.Is: "not",
    ast.NotEq: "but should differ from",
    ast.IsNot: "but should be another object than",
    ast.Lt: "not less than",
    ast.LtE: "not at most",
    ast.Gt: "not more than",
    ast.GtE: "not at least",
    ast.In: "which is not in",
    ast.NotIn: "which is in",
}


def explain(code: str, got: Any, words: str, other: Any) -> str:
    value = show(got)
    return (
        f"{code} is {value}, {words} {show(other)}"
        if code != value
        else f"{value}, {words} {show(other)}"
    )


def rewrite(tree: ast.Module) -> None:
    for node in list(ast.walk(tree)):
        if isinstance(node, ast.Assert) and node.msg is None:
            node.msg = _message(node.test)
            for part in (*ast.walk(node.test), *ast.walk(node.msg)):
                if isinstance(part, ast.expr) and not hasattr(part, "lineno"):
                    ast.copy_location(part, node)


def _message(test: ast.expr) -> ast.expr:
    if not isinstance(test, ast.Compare) or len(test.ops) > 1:
        return ast.Constant(f"{shorten(ast.unparse(test))} does not hold")
    left, operator, right = test.left, test.ops[0], test.comparators[0]
    test.left = ast.NamedExpr(ast.Name(_LEFT, ast.Store()), left)
    test.comparators = [ast.NamedExpr(ast.Name(_RIGHT, ast.Store()), right)]
    is_reversed = isinstance(operator, ast.Eq) and isinstance(left, ast.Constant)
    subject, got, other = (right, _RIGHT, _LEFT) if is_reversed else (left, _LEFT, _RIGHT)
    arguments: list[ast.expr] = [
        ast.Constant(shorten(ast.unparse(subject))),
        ast.Name(got, ast.Load()),
        ast.Constant(_WORDS[type(operator)]),
        ast.Name(other, ast.Load()),
    ]
    return ast.Call(ast.Name(EXPLAIN, ast.Load()), arguments, [])
