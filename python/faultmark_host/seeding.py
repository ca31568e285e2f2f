"""Makes every source of randomness follow the run's seed, and tells whether any was used."""

from __future__ import annotations

import _random
import os
import random
import sys
import time

from . import dice

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_module: Any = random
_shared: random.Random = _module._inst
_seed_instance = random.Random.seed
_seed = _random.Random.seed
_state = _random.Random.getstate
# The first word and the position of a Mersenne Twister that has just been seeded.
_UNTOUCHED = (1 << 31, 624)
_CLOCKS = [
    name + unit
    for name in ("time", "monotonic", "perf_counter", "process_time")
    for unit in ("", "_ns")
]


class _Run:
    seed = 0
    on_reseed: Callable[[int], None] | None = None
    # Whether the shared generator was drawn on before the student seeded it again.
    drew = False
    # Whether the shared generator is seeded only when it is drawn on, and whether that is to come.
    is_lazy = is_unseeded = False
    # Stands in for the system's entropy, once something asks for that.
    entropy: _random.Random | None = None


def install() -> None:
    """Call before importing libraries, which copy these names."""
    _module.seed = _seed_shared
    dice.install()
    _module.Random.seed = _seed_own
    os.urandom = _module._urandom = _urandom


def seed_lazily() -> None:
    """Makes each draw dearer, and a call with none much cheaper. Call before loading any code."""

    def seeding_first(function: Callable[..., Any]) -> Callable[..., Any]:
        def draw(*args: Any, **kwargs: Any) -> Any:
            if _Run.is_unseeded:
                _Run.is_unseeded = False
                _seed(_shared, _Run.seed)
            return function(*args, **kwargs)

        draw.__name__, draw.__module__ = function.__name__, "random"
        return draw

    _Run.is_lazy = True
    for owner in (_shared, _module):
        for name in ("getrandbits", "getstate", "random", "seed", "setstate"):
            setattr(owner, name, seeding_first(getattr(owner, name)))


def start(seed: int, on_reseed: Callable[[int], None] | None = None) -> None:
    """Seeds a run. With `on_reseed`, a student's own seed is mixed with this one, and reported."""
    _Run.on_reseed, _Run.entropy = on_reseed, None
    restart(seed)
    if "numpy.random" in sys.modules:
        sys.modules["numpy.random"].seed(_entropy().getrandbits(32))


def restart(seed: int) -> None:
    """Seeds the shared generator for one call."""
    _Run.seed, _Run.drew, _Run.is_unseeded = seed, False, _Run.is_lazy
    if not _Run.is_lazy:
        _seed(_shared, seed)
    dice.restart(dice.PATIENCE)


def used() -> bool:
    """Whether anything random may have happened since the last seeding."""
    if _Run.drew or _Run.entropy is not None:
        return True
    if _Run.is_unseeded:
        return False
    state = _state(_shared)
    return (state[0], state[-1]) != _UNTOUCHED


def mark_used() -> None:
    _Run.drew = True


def watch_clocks(folder: str) -> None:
    """From now on, code in the folder draws by reading a clock or a process id as well."""

    def watched(function: Callable[[], object]) -> Callable[[], object]:
        def read() -> object:
            _Run.drew |= sys._getframe(1).f_code.co_filename.startswith(folder)
            return function()

        return read

    for module, names in ((os, ("getpid", "getppid", "times")), (time, _CLOCKS)):
        vars(module).update({name: watched(getattr(module, name)) for name in names})


def _timeless(seed: Any) -> Any:
    """Stands in for a seed that is the time of day, which would differ in the next grading."""
    if type(seed).__module__ == "datetime":
        return None
    if type(seed) in (int, float):
        for ticks in (1, 1e3, 1e6, 1e9):
            if time.time() * ticks * 0.999 < seed < time.time() * ticks * 1.001:
                # A coarse clock gives call after call the same seed, and a fine one does not.
                return 0 if type(seed) is int and ticks <= 1e3 else None
    return seed


def _entropy() -> _random.Random:
    if _Run.entropy is None:
        _Run.entropy = _random.Random((_Run.seed + 1) << 128)
    return _Run.entropy


def _urandom(size: int, /) -> bytes:
    return _entropy().getrandbits(8 * size).to_bytes(size, "little")


def _seed_own(self: random.Random, a: Any = None, version: int = 2) -> None:
    a = _timeless(a)
    _seed_instance(self, _entropy().getrandbits(128) if a is None else a, version)


def _seed_shared(a: Any = None, version: int = 2) -> None:
    _Run.drew = used()
    _seed_own(_shared, a, version)
    if _Run.on_reseed is not None and a is not None:
        chosen = _shared.getrandbits(64)
        _seed_instance(_shared, chosen << 64 | _Run.seed)
        _Run.on_reseed(chosen)
