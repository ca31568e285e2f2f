"""What code under test would share with its test in one process: settings, streams and logs."""

from __future__ import annotations

import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from importlib import import_module
from typing import Any

from ..bridge import CannotCross, Peer, library

Function = Callable[..., Any]
Place = tuple[dict[str, Any], str]

# Kept, as a test may patch it.
_getcwd = os.getcwd
STDIN = "sys.stdin"
# The helpers that every task has, beside those that it lists.
PATCHABLE = ("builtins.input", "builtins.open", "builtins.print", "time.sleep", "time.time", STDIN)


def library_helpers(listed: Iterable[str]) -> list[str]:
    """The helpers that are not tasks, given those that tasks list."""
    return list(dict.fromkeys([*PATCHABLE, *(name for name in listed if "." in name)]))


def place_of(helper: str) -> Place:
    module, _, member = helper.rpartition(".")
    return vars(import_module(module)), member


def _environment() -> tuple[tuple[Any, Any], ...]:
    """Read before every call, so not decoded, unless the test has put a dict in its place."""
    variables: dict[Any, Any] = dict(getattr(os.environ, "_data", os.environ))
    variables.pop(b"PYTEST_CURRENT_TEST", None)
    return tuple(variables.items())


def _set_environment(pairs: Iterable[tuple[Any, Any]]) -> None:
    os.environ.clear()
    os.environ.update((os.fsdecode(name), os.fsdecode(value)) for name, value in pairs)


def _folder() -> str | None:
    """None if the test has removed it."""
    try:
        return _getcwd()
    except OSError:
        return None


# State of the process that follows the test's: how to read it, and how to set it.
SETTINGS: dict[str, tuple[Callable[[], Any], Callable[[Any], object]]] = {
    "the environment": (_environment, _set_environment),
    "the working folder": (_folder, lambda path: os.chdir(path or os.curdir)),
    "the command line": (lambda: tuple(sys.argv), lambda words: setattr(sys, "argv", list(words))),
    "the recursion limit": (sys.getrecursionlimit, sys.setrecursionlimit),
}


def _log(name: str, level: int, message: str) -> None:
    import_module("logging").getLogger(str(name)).log(int(level), message)


OUTLETS: dict[str, Function] = {
    "sys.stderr.write": lambda text: sys.stderr.write(text),
    "warnings.warn": lambda text, category: warnings.warn(str(text), category, stacklevel=1),
    "logging.log": _log,
}


def watch_file_settings(peer: Peer) -> None:
    """Confinement ignores changes of mode and time, so a test that needs one cannot be judged."""

    def watched(function: Function, what: str) -> Function:
        def change(*args: Any, **kwargs: Any) -> Any:
            user = sys.modules.get(sys._getframe(1).f_globals.get("__name__", ""))
            if not library.is_installed(user):
                peer.uncrossed = CannotCross(f"a change of a file's {what}")
            return function(*args, **kwargs)

        return change

    vars(os).update(chmod=watched(os.chmod, "mode"), utime=watched(os.utime, "times"))
    if pathlib := sys.modules.get("pathlib"):
        pathlib.Path.chmod = watched(pathlib.Path.chmod, "mode")


def forward_outlets(peer: Peer) -> None:
    """Sends stderr, warnings and logs to the test, with no word of where they came from."""

    class Stderr(io.TextIOBase):
        def write(self, text: str) -> int:
            peer.call("sys.stderr.write", [text])
            return len(text)

    def show_warning(message: Any, category: type[Warning], *_: Any) -> None:
        peer.call("warnings.warn", [str(message), category])

    vars(sys)["stderr"] = Stderr()
    vars(warnings)["showwarning"] = show_warning
    warnings.simplefilter("always")
    # The collector raises these at any moment, even in the middle of a message.
    warnings.simplefilter("ignore", ResourceWarning)
    if logging := sys.modules.get("logging"):
        handler = logging.Handler()
        handler.emit = lambda it: peer.call("logging.log", [it.name, it.levelno, it.getMessage()])
        logging.root.handlers = [handler]
        logging.root.setLevel(logging.NOTSET)
