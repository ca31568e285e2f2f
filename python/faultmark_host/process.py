"""What the host and its children do to their own process."""

from __future__ import annotations

import os
import sys
from _io import BufferedWriter, FileIO, TextIOWrapper
from posix import _exit
from posix import utime as _utime

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any, NoReturn

# The `signal` module wraps this one in enums, which are slow to import.
signal: Any = __import__("_signal")

NOT_SEALED = 126
# Stands for the process's id in the seal; the same number as in the confine crate.
OWN_PID = 0x7F4D4B50
_SET_PARENT_DEATH_SIGNAL = 1
_SET_SECCOMP, _FILTER_MODE = 22, 2
_SET_NO_NEW_PRIVILEGES = 38
_INSTRUCTION_SIZE = 8

# Never touched, and so free. Giving it up leaves room to report that memory ran out.
_reserve = [bytes(4 << 20)]
release_reserve = _reserve.clear


def has_reserve() -> bool:
    return bool(_reserve)


class Kernel:
    """Linux's `prctl`, reached without the `ctypes` package, which is slow to import."""

    def __init__(self) -> None:
        self._ctypes: Any = __import__("_ctypes")
        self._address = self._ctypes.dlsym(self._ctypes.dlopen(None), "prctl")

    def _prctl(self, option: int, value: int, data: bytes | int = 0) -> bool:
        return not self._ctypes.call_function(self._address, (option, value, data, 0, 0))

    def die_with(self, parent: int) -> None:
        self._prctl(_SET_PARENT_DEATH_SIGNAL, signal.SIGKILL)
        if os.getppid() != parent:
            _exit(NOT_SEALED)

    def seal(self, template: bytes) -> None:
        """Loads a seccomp filter, or ends the process."""
        order = sys.byteorder
        program = template.replace(OWN_PID.to_bytes(4, order), os.getpid().to_bytes(4, order))
        # A `sock_fprog`: a short padded to a word, then the address of the object's contents.
        word = tuple.__itemsize__
        count = (len(program) // _INSTRUCTION_SIZE).to_bytes(2, order).ljust(word, b"\0")
        address = (id(program) + bytes.__basicsize__ - 1).to_bytes(word, order)
        self._prctl(_SET_NO_NEW_PRIVILEGES, 1)
        if not self._prctl(_SET_SECCOMP, _FILTER_MODE, count + address):
            _exit(NOT_SEALED)


def become(user: int) -> None:
    """Gives up root. Libraries in a private home stay within reach, through open folders."""
    opened = {
        folder: f"/proc/self/fd/{os.open(folder, os.O_RDONLY | os.O_DIRECTORY)}"
        for folder in sys.path
        if os.path.isdir(folder)
    }

    def moved(path: str) -> str:
        folder = max((each for each in opened if f"{path}/".startswith(f"{each}/")), default="")
        return opened.get(folder, "") + path[len(folder) :]

    for module in list(sys.modules.values()):
        if isinstance(getattr(module, "__path__", None), list):
            module.__path__ = [moved(path) for path in module.__path__]
    sys.path[:] = opened.values()
    sys.path_importer_cache.clear()
    os.setgroups([])
    os.setgid(user)
    os.setuid(user)
    for folder, way_in in opened.items():
        # Otherwise a failed import would be blamed on the student.
        if not os.access(way_in, os.R_OK | os.X_OK):
            sys.exit(f"submissions run as another user here; open {folder} with chmod -R o+rX")


class _Utime:
    """A class, as `pathlib` before 3.10 would make a method of a function."""

    def __call__(self, path: Any, *args: Any, **kwargs: Any) -> None:
        os.stat(path, **{key: kwargs[key] for key in kwargs.keys() & {"dir_fd", "follow_symlinks"}})
        _utime(path, *args, **kwargs)


def mend_utime() -> None:
    """Confinement lets `utime` succeed on a missing file, which `Path.touch` then never makes."""
    vars(os)["utime"] = _Utime()


def open_output() -> None:
    """Makes printing cheap, and safe for any text."""
    for descriptor, name in ((1, "stdout"), (2, "stderr")):
        buffer = BufferedWriter(FileIO(descriptor, "w", closefd=False))
        stream = TextIOWrapper(buffer, "utf-8", "backslashreplace")
        setattr(sys, name, stream)
        setattr(sys, f"__{name}__", stream)


def flush_output() -> None:
    for stream in (sys.__stdout__, sys.__stderr__):
        try:
            if stream is not None:
                stream.flush()
        except Exception:
            # The student closed or replaced it, or a signal arrived in the middle of a print.
            continue


def leave(status: int = 0) -> NoReturn:
    """Ends a child, without waiting for its threads or running its exit handlers."""
    flush_output()
    _exit(status)
