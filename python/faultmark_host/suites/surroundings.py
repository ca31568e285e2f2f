"""What code under test would share with its test in one process, such as patches and logs."""

from __future__ import annotations

import io
import os
import sys
import warnings
from collections.abc import Callable, Iterable
from importlib import import_module
from types import ModuleType
from typing import Any

from ..bridge import Peer

Function = Callable[..., Any]
Place = tuple[dict[str, Any], str]

# Kept, as a test may patch it.
_getcwd = os.getcwd
_STDIN = "sys.stdin"
# A test may replace these for any module, beside the helpers that its task declares.
PATCHABLE = ("builtins.input", "builtins.open", "builtins.print", "time.sleep", "time.time", _STDIN)


def place_of(name: str) -> Place:
    module, _, member = name.rpartition(".")
    return vars(import_module(module)), member


def _environment() -> tuple[tuple[str, str], ...]:
    return tuple(pair for pair in os.environ.items() if pair[0] != "PYTEST_CURRENT_TEST")


def _set_environment(pairs: Iterable[tuple[str, str]]) -> None:
    os.environ.clear()
    os.environ.update(pairs)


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


_OUTLETS: dict[str, Function] = {
    "sys.stderr.write": lambda text: sys.stderr.write(text),
    "warnings.warn": lambda text, category: warnings.warn(str(text), category, stacklevel=1),
    "logging.log": _log,
}


class Patches:
    """The test's side: notices what it has replaced, and answers the calls back."""

    def __init__(self, names: Iterable[str]) -> None:
        self._places = {name: place_of(name) for name in names}
        self._settings = {name: read() for name, (read, _) in SETTINGS.items()}
        self._usual = {name: scope[key] for name, (scope, key) in self._places.items()}

    def supply(self, name: str, place: Place) -> None:
        """Replaces a helper in every call, with whatever is in that place."""
        self._places[name], self._usual[name] = place, None

    def replaced(self) -> list[str]:
        usual = self._usual
        return [
            name for name, (scope, key) in self._places.items() if scope[key] is not usual[name]
        ]

    def replaced_or_set(self) -> list[str]:
        changed = (name for name, usual in self._settings.items() if SETTINGS[name][0]() != usual)
        return [*self.replaced(), *changed]

    def resolve(self, name: str, _: list[str]) -> Function:
        if name in SETTINGS and name in self.replaced_or_set():
            return SETTINGS[name][0]
        if name in _OUTLETS:
            return _OUTLETS[name]
        if name not in self.replaced():
            raise NameError(f"the test has not replaced {name}")
        scope, key = self._places[name]
        function: Function = (lambda: scope[key]) if name == _STDIN else scope[key]
        return function


class Patcher:
    """The side of the code under test: puts the test's replacements in place for one call."""

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        # The modules under test, which may hold a helper under a name of their own.
        self.modules: list[ModuleType] = []
        # Where the helpers are that are tasks.
        self.tasks: dict[str, Place] = {}

    def run(self, replaced: list[str], call: Callable[[], Any]) -> Any:
        saved, settings = [], []
        try:
            for name in replaced:
                if name in SETTINGS:
                    read, write = SETTINGS[name]
                    settings.append((write, read()))
                    write(self._peer.call(name))
                    continue
                scope, key = self.tasks.get(name) or place_of(name)
                usual = scope[key]
                stand_in = self._peer.call(name) if name == _STDIN else self._callback(name)
                for each in (scope, *map(vars, self.modules)):
                    for alias in [alias for alias, value in each.items() if value is usual]:
                        saved.append((each, alias, usual))
                        each[alias] = stand_in
            return call()
        finally:
            for each, alias, usual in reversed(saved):
                each[alias] = usual
            for write, usual in settings:
                write(usual)

    def _callback(self, name: str) -> Function:
        return lambda *args, **kwargs: self._peer.call(name, args, kwargs)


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
