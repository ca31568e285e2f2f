"""Helpers for the staff's checks."""

from __future__ import annotations

import copy
import math
import os
import re
import reprlib
from collections import Counter
from collections.abc import Callable, Hashable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from enum import Enum
from itertools import islice
from pathlib import Path
from types import SimpleNamespace
from typing import Any

# How often correct code may fail `assert_distribution`.
FALSE_ALARMS = 1e-9

# The reference's modules, by name. In a check, `import NAME` gives the student's instead.
reference = SimpleNamespace()
# Set by the grader: the course's folder, and the module that is being checked.
context = SimpleNamespace(folder="", module="")

_repr = reprlib.Repr()
_repr.maxlist = _repr.maxtuple = _repr.maxset = _repr.maxdict = 20
_repr.maxstring = _repr.maxother = 200


class Mismatch(AssertionError):
    """The latest call should have done something else. Continues "it should ..."."""


@contextmanager
def raises(kind: type[BaseException], match: str = "") -> Iterator[SimpleNamespace]:
    """The block must raise `kind`, with `match` found in its message. Yields `.value`."""
    caught = SimpleNamespace(value=None)
    try:
        yield caught
    except kind as error:
        caught.value = error
        if match and not re.search(match, str(error)):
            raise Mismatch(f"raise {kind.__name__} with {match!r} in its message") from None
    else:
        raise Mismatch(f"raise {kind.__name__}")


def fixture_file(name: str, text: str | bytes | None = None) -> str:
    """Puts a file in the run's working folder, and returns its path.

    It holds `text`, or else what the file `name` in the course's fixtures/ holds.
    """
    path = Path(name if text is not None else os.path.basename(name)).absolute()
    if text is None:
        text = Path(context.folder, "fixtures", name).read_bytes()
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_bytes(text.encode() if isinstance(text, str) else text)
    return str(path)


def assert_like_reference(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> None:
    """The student's function must return or raise what the reference's does.

    Each gets its own copy of the arguments. Floats may differ by rounding, and instances of the
    module's own classes are compared by their public attributes.
    """
    module = getattr(reference, context.module)
    correct = getattr(module, function.__name__)
    try:
        expected = correct(*copy.deepcopy(args), **copy.deepcopy(kwargs))
    except Exception as error:
        kind = type(error)
        is_modules_own = kind.__module__ == context.module
        with raises(getattr(__import__(context.module), kind.__name__) if is_modules_own else kind):
            function(*copy.deepcopy(args), **copy.deepcopy(kwargs))
        return
    if not _is_like(function(*copy.deepcopy(args), **copy.deepcopy(kwargs)), expected):
        raise Mismatch(f"return {_repr.repr(expected)}")


def _is_like(got: Any, expected: Any) -> bool:
    if isinstance(expected, float) and isinstance(got, (int, float)):
        return (
            math.isclose(got, expected, abs_tol=1e-12) or math.isnan(got) and math.isnan(expected)
        )
    if type(expected).__module__ == "numpy" and hasattr(got, "tolist"):
        return _is_like(got.tolist(), expected.tolist())
    for kind in (list, tuple):
        if isinstance(expected, kind) and isinstance(got, kind):
            pairs: Any = zip(got, expected)
            return len(got) == len(expected) and all(_is_like(*pair) for pair in pairs)
    if isinstance(expected, dict) and isinstance(got, dict):
        return set(got) == set(expected) and all(_is_like(got[k], expected[k]) for k in expected)
    if isinstance(expected, Iterator) and isinstance(got, Iterable):
        items = list(expected)
        return _is_like(list(islice(got, len(items) + 1)), items)
    if type(expected).__module__ == context.module:
        # The student's class is another one, so only its name and what it shows can agree.
        names = ["name"] if isinstance(expected, Enum) else dir(expected)
        shown = {name: getattr(expected, name) for name in names if not name.startswith("_")}
        return type(got).__name__ == type(expected).__name__ and all(
            callable(value) or (hasattr(got, name) and _is_like(getattr(got, name), value))
            for name, value in shown.items()
        )
    return bool(got == expected)


def assert_distribution(
    draw: Callable[[], Hashable], weights: Mapping[Any, float], samples: int = 2000
) -> None:
    """`draw()` must give each outcome about as often as its weight says, and nothing else."""
    counts: Counter[Any] = Counter()
    outcomes = list(weights)
    for _ in range(samples):
        drawn = draw()
        if drawn not in outcomes:
            raise Mismatch(f"give one of {_repr.repr(outcomes)}")
        counts[outcomes[outcomes.index(drawn)]] += 1
    total = sum(weights.values())
    # Chernoff's bound, for both tails of every outcome.
    limit = math.log(2 * len(weights) / FALSE_ALARMS)
    for outcome, weight in weights.items():
        share, chance = counts[outcome] / samples, weight / total
        if samples * (_surprise(share, chance) + _surprise(1 - share, 1 - chance)) > limit:
            raise AssertionError(
                f"{outcome!r} came up {counts[outcome]} times in {samples}, "
                f"where about {chance * samples:.0f} were expected"
            )


def _surprise(share: float, chance: float) -> float:
    if share == 0:
        return 0
    return share * math.log(share / chance) if chance else math.inf
