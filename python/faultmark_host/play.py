"""Starts a student's file as a program, types at it and keeps the transcript for a reviewer."""

from __future__ import annotations

import io
import os
import sys
import time

from . import failures, process, seeding, text

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable
    from typing import Any, NoReturn

    from .bridge import Channel

LONGEST_TRANSCRIPT = 16_000


class _Terminal(io.TextIOBase):
    """Both ends of the program's terminal, which echoes what is typed."""

    def __init__(self, channel: Channel, lines: Iterable[str]) -> None:
        self.channel, self.lines = channel, iter(lines)
        self.shown = io.StringIO()

    def write(self, printed: str, /) -> int:
        self.shown.write(printed)
        if self.shown.tell() > LONGEST_TRANSCRIPT:
            self.finish("it had printed enough to show")
        return len(printed)

    def readline(self, size: int | None = -1, /) -> str:  # type: ignore[override]
        line = next(self.lines, None)
        if line is None:
            self.finish("the script had no more to type")
        self.write(f"«{line}»\n")
        return f"{line}\n"

    def finish(self, how: str) -> NoReturn:
        transcript = self.shown.getvalue()[:LONGEST_TRANSCRIPT].encode(errors="replace").decode()
        self.channel.send({"end": {"failure": {"message": how}, "notes": [transcript]}})
        process.leave()


def run(channel: Channel, folder: str, job: dict[str, Any]) -> None:
    path = os.path.join(folder, job["file"])
    terminal = _Terminal(channel, job["input"])
    sys.stdin = sys.stdout = sys.stderr = terminal
    sys.path.append(os.path.dirname(path))
    # Pauses for effect would only use up its time.
    time.sleep = lambda seconds: None
    process.signal.signal(process.signal.SIGXCPU, lambda *_: terminal.finish("it ran out of time"))
    seeding.start(job["seed"])
    try:
        exec(
            compile(text.read(path), job["file"], "exec"),
            {"__name__": "__main__", "__file__": path},
        )
    except SystemExit:
        pass
    except BaseException as error:
        terminal.finish(f"it stopped with {failures.summary(error)}")
    terminal.finish("it ended")
