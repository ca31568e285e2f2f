"""The host: warms up once, then forks a sealed child for each run."""

from __future__ import annotations

import _socket
import builtins
import gc
import os
import sys

from . import process, seeding
from .bridge.channel import Channel, parse

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any, NoReturn

    Runner = Callable[[Channel, Any], None]

CONTROL = 0
WORD = 4
FORK = 0
HOST_FAILED = 70


def _read_setup(control: _socket.socket) -> dict[str, Any]:
    """Reads not a byte past the frame, as a request with descriptors may follow it."""
    length = int.from_bytes(control.recv(WORD, _socket.MSG_WAITALL), "little")
    return parse(control.recv(length, _socket.MSG_WAITALL).decode() or process.leave())


def main() -> None:
    gc.disable()
    control = _socket.socket(_socket.AF_UNIX, _socket.SOCK_STREAM, 0, CONTROL)
    setup = _read_setup(control)
    seal = bytes.fromhex(setup["seal"])
    kernel = process.Kernel() if seal or setup["user"] is not None else None
    if kernel and setup["user"] is not None:
        engine = os.getppid()
        process.become(setup["user"])
        kernel.die_with(engine)
    process.open_output()
    # The `site` module would add these, but is too slow to import.
    vars(builtins).update(exit=sys.exit, quit=sys.exit)
    seeding.install()
    process.mend_utime()
    run = _warm(setup)
    process.flush_output()
    host, start = os.getpid(), os.environ["PWD"]
    nothing = os.open(os.devnull, os.O_RDONLY)
    gc.freeze()

    def child(socket: int, output: int) -> NoReturn:
        try:
            os.dup2(nothing, CONTROL)
            os.dup2(output, 1)
            os.dup2(output, 2)
            os.close(nothing)
            os.close(output)
            os.chdir(start)
            if kernel:
                kernel.die_with(host)
                if seal:
                    kernel.seal(seal)
            gc.enable()
            channel = Channel(socket)
            job = channel.receive()["job"]
            if "play" in job:
                from . import play

                play.run(channel, setup["folder"], job["play"])
            else:
                run(channel, job)
        except (EOFError, ConnectionError):
            process.leave()
        except BaseException as error:
            sys.__excepthook__(type(error), error, error.__traceback__)
            process.leave(HOST_FAILED)
        else:
            process.leave()
        finally:
            # Whatever went wrong above, a child never returns to the host's loop.
            process.leave(HOST_FAILED)

    _answer_requests(control, child)
    process.leave()


def _answer_requests(control: _socket.socket, child: Callable[[int, int], NoReturn]) -> None:
    room = _socket.CMSG_SPACE(2 * WORD)
    while True:
        request, ancillary, _, _ = control.recvmsg(WORD, room, _socket.MSG_WAITALL)
        if len(request) < WORD:
            return
        pid = int.from_bytes(request, "little")
        if pid == FORK:
            socket, output = memoryview(ancillary[0][2]).cast("i")
            answer = os.fork()
            if answer == 0:
                child(socket, output)
            os.close(socket)
            os.close(output)
        else:
            answer = os.waitpid(pid, 0)[1]
        control.sendall(answer.to_bytes(WORD, "little"))


def _warm(setup: dict[str, Any]) -> Runner:
    """Imports only the part of the package that this host's jobs need."""
    if setup["course"]:
        from . import course

        return course.warm(setup)
    if any(binding["is_module"] for binding in setup["bindings"]):
        from . import suites

        return suites.warm(setup)
    from . import functions

    return functions.warm(setup)
