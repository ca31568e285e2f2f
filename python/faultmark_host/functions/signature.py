"""Fits a call that suits the student's own function to another implementation of it."""

from __future__ import annotations

from ..bridge import raised_remotely

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    Arguments = tuple[tuple[Any, ...], dict[str, Any]]


class Signature:
    """The student names the parameters, and may have given them defaults or added optional ones."""

    def __init__(self, function: Any) -> None:
        self.function = function
        function = getattr(function, "__wrapped__", function)
        code = getattr(function, "__code__", None)
        self._names: tuple[str, ...] = code.co_varnames[: code.co_argcount] if code else ()
        if hasattr(function, "__self__"):
            self._names = self._names[1:]
        defaults = getattr(function, "__defaults__", None) or ()
        self._defaults = dict(zip(self._names[::-1], defaults[::-1]))
        self._options = getattr(function, "__kwdefaults__", None) or {}
        self._refused: set[tuple[object, ...]] = set()

    def call(self, send: Callable[..., Any], args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Tries the call as written, then with fewer or more of the optional arguments."""
        if not (kwargs or self._defaults):
            return send(args, kwargs)
        forms = self._forms(args, kwargs)
        forms.sort(key=lambda form: _shape(form) in self._refused)
        for form in forms[:-1]:
            try:
                return send(*form)
            except TypeError as error:
                if not _is_refusal(error):
                    raise
                self._refused.add(_shape(form))
        return send(*forms[-1])

    def _forms(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> list[Arguments]:
        values, others, given = list(args), dict(kwargs), len(args)
        for name in self._names[len(args) :]:
            if name in others:
                values.append(others.pop(name))
                given = len(values)
            elif name in self._defaults:
                values.append(self._defaults[name])
            else:
                return [(args, kwargs)]
        forms = [(tuple(values[:given]), others)]
        if given <= len(self._names):
            required = {key: value for key, value in others.items() if key not in self._options}
            for count in range(len(self._names) - len(self._defaults), len(values) + 1):
                if count != given or len(required) != len(others):
                    forms.append((tuple(values[:count]), required))
        return forms


def _shape(form: Arguments) -> tuple[object, ...]:
    return (len(form[0]), *form[1])


def _is_refusal(error: TypeError) -> bool:
    """Whether the other side turned down the list of arguments, before running anything."""
    complaint = str(error).partition("() ")[2]
    is_about_arguments = complaint.startswith(("takes ", "given ", "missing ", "got an unexpected"))
    return is_about_arguments and raised_remotely(error) is not None
