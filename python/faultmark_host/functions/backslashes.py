"""Lets a path that was written on Windows, such as `home + "\\\\Desktop"`, work here too."""

from __future__ import annotations

import builtins
import io
import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

_PATH_FUNCTIONS = "access chdir listdir lstat mkdir remove rename replace scandir stat unlink"


def might_be_in(source: str) -> bool:
    """Whether there is a backslash other than in the escapes that most files have."""
    return any(piece[:1] not in ("n", "t", "\n") for piece in source.split("\\")[1:])


def accept() -> None:
    """Changes only paths that start from the home folder."""
    from functools import partial

    home = os.environ["HOME"]

    def translated(argument: Any) -> Any:
        path = os.fspath(argument) if isinstance(argument, os.PathLike) else argument
        if type(path) is not str or "\\" not in path or not path.startswith((home, "~\\")):
            return argument
        return os.path.expanduser(path.replace("\\", "/"))

    def accepting(function: Callable[..., Any]) -> Callable[..., Any]:
        # Like the function that it replaces, a partial does not become a method in a class.
        return partial(lambda *args, **kwargs: function(*map(translated, args), **kwargs))

    vars(builtins)["open"] = vars(io)["open"] = accepting(open)
    vars(os).update({name: accepting(getattr(os, name)) for name in _PATH_FUNCTIONS.split()})
