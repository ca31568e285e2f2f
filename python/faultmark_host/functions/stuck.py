"""Holds single calls to the student's own tasks to their limit, while a test runs on them.

Without this, a test that may simulate for half a minute would wait that long on one endless loop.
"""

from __future__ import annotations

from .. import process

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from types import FrameType

LOOK_EVERY = 0.25


def watch(limits: dict[str, float], on_stuck: Callable[[int, FrameType | None], None]) -> None:
    """`limits` gives the seconds that one call may take, by the name of its function."""
    looks: dict[FrameType, int] = {}

    def look(signal: int, innermost: FrameType | None) -> None:
        nonlocal looks
        calls, frame = [], innermost
        while frame:
            if frame.f_code.co_name in limits:
                calls.append(frame)
            frame = frame.f_back
        # The test's own call may be a long simulation, as long as it is seen to call other tasks.
        looks = {call: looks.get(call, 0) + 1 for call in calls[:-1] or calls}
        if any(seen * LOOK_EVERY > limits[call.f_code.co_name] for call, seen in looks.items()):
            on_stuck(signal, innermost)

    process.signal.signal(process.signal.SIGPROF, look)
    process.signal.setitimer(process.signal.ITIMER_PROF, LOOK_EVERY, LOOK_EVERY)


def stop() -> None:
    process.signal.setitimer(process.signal.ITIMER_PROF, 0)
    process.signal.signal(process.signal.SIGPROF, process.signal.SIG_IGN)
