"""A quicker `random.randint`, as students' simulations spend much of their time in it.

It draws small numbers by the block, which nobody can tell until the generator is seeded, saved or
restored. From then on the usual function answers.
"""

from __future__ import annotations

import random
from itertools import chain, repeat

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterator
    from typing import Any

# So many calls go the usual way first, as a block is not worth drawing for fewer.
PATIENCE = 200
_BLOCK = 2048
_MOST_RANGES = 16
_NO_RANGE: tuple[object, object, Iterator[int]] = (object(), object(), iter(()))
_usual, _getrandbits = random.randint, random.getrandbits

_ranges: dict[tuple[int, int], Iterator[int]] = {}
_latest = _NO_RANGE
_usual_calls_left = float("inf")


def install() -> None:
    members = vars(random)
    members.update({name: _telling(members[name]) for name in ("getstate", "seed", "setstate")})
    members["randint"] = randint


def restart(usual_calls: float = float("inf")) -> None:
    """Drops what was drawn in advance."""
    global _latest, _usual_calls_left
    _latest, _usual_calls_left = _NO_RANGE, usual_calls
    _ranges.clear()


def randint(a: int, b: int) -> int:
    low, high, drawn = _latest
    if a is low and b is high:
        return next(drawn)
    return _change_range(a, b)


def _change_range(a: int, b: int) -> int:
    global _latest, _usual_calls_left
    _usual_calls_left -= 1
    if _usual_calls_left > 0 or not (type(a) is int is type(b) and 0 <= a <= b < 256):
        return _usual(a, b)
    if (a, b) not in _ranges and len(_ranges) < _MOST_RANGES:
        _ranges[a, b] = _draws(a, b - a + 1)
    drawn = _ranges.get((a, b))
    if drawn is None:
        return _usual(a, b)
    _latest = a, b, drawn
    return next(drawn)


def _draws(low: int, count: int) -> Iterator[int]:
    faces = bytes(low + byte % count for byte in range(256))
    uneven = bytes(range(256 - 256 % count, 256))

    def block(size: int) -> bytes:
        return _getrandbits(8 * size).to_bytes(size, "little").translate(faces, uneven)

    return chain.from_iterable(map(block, repeat(_BLOCK)))


def _telling(function: Callable[..., Any]) -> Callable[..., Any]:
    def call(*args: Any, **kwargs: Any) -> Any:
        restart()
        return function(*args, **kwargs)

    return call
