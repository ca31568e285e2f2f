"""Keeps a test that starts many short threads within the limits of a run."""

from __future__ import annotations

from collections.abc import Sized
from threading import Thread
from time import sleep

# A new thread waits, for up to so many milliseconds, while this many others are in a call.
CROWD, LONGEST_WAIT = 8, 1000


def pace(calling: Sized) -> None:
    """Calls are slower here, so threads that would soon end pile up."""
    start = Thread.start
    started: set[Thread] = set()

    def paced(thread: Thread) -> None:
        for _ in range(LONGEST_WAIT):
            if len(calling) < CROWD:
                break
            sleep(0.001)
        # From Python 3.13, a thread that has ended keeps its stack until it is joined.
        for ended in [each for each in started.copy() if not each.is_alive()]:
            started.discard(ended)
            Thread.join(ended)
        start(thread)
        started.add(thread)

    type.__setattr__(Thread, "start", paced)
