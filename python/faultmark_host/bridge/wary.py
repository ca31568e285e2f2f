"""Comparisons for the staff's checks, which do not take the other side's word for equality."""

from __future__ import annotations

import operator
from collections.abc import Callable
from itertools import islice
from numbers import Number
from typing import Any

from . import library
from .mirrors import Mirror

Ask = Callable[[Any, Any], Any]


def compare_warily(name: str, theirs: Any, other: Any, ask: Ask) -> Any:
    """Answers `theirs == other` or another comparison. `ask` puts it to the other side."""
    if isinstance(type(other), Mirror):
        if name in ("__eq__", "__ne__") and _claims_equality(name, theirs, ask):
            return (theirs is other) == (name == "__eq__")
        return ask(theirs, other)
    try:
        # The object commits to a value before it has seen the one that is expected.
        shown = _in_kind_of(other, theirs)
    except (TypeError, ValueError, OverflowError):
        return NotImplemented
    holds = getattr(operator, name)(shown, other)
    if holds == (name == "__ne__"):
        return holds
    return ask(theirs, other)


def _claims_equality(name: str, theirs: Any, ask: Ask) -> bool:
    """Whether the object says that it equals something that it has never met."""
    try:
        answer = ask(theirs, object())
    except Exception:
        return False
    return answer is not NotImplemented and bool(answer) == (name == "__eq__")


def _in_kind_of(model: Any, theirs: Any) -> Any:
    base = library.plain_base(type(theirs))
    if base in (int, float, str, bytes):
        return library.PLAIN[base](theirs)
    if isinstance(model, dict):
        return dict(theirs)
    for kind in (list, tuple, set, frozenset):
        if isinstance(model, kind):
            return kind(islice(theirs, len(model) + 1))
    if isinstance(model, str):
        return str.__str__(str(theirs))
    if isinstance(model, int) and hasattr(type(theirs), "__index__"):
        return operator.index(theirs)
    if isinstance(model, Number):
        return complex(theirs) if isinstance(model, complex) else float(theirs)
    raise TypeError("no common kind")
