"""A member of the reference that some variant changes."""

from __future__ import annotations

import functools
import inspect
import sys
from types import ModuleType
from typing import Any

from faultmark.variants import Function

from ..bridge.members import docstring


class Target:
    """Every variant gets the same wrapper around it, so that no look at it tells them apart."""

    def __init__(self, module: ModuleType, name: str) -> None:
        """Raises `LookupError`."""
        *path, self._key = name.removesuffix(".setter").split(".")
        try:
            self._owner: Any = functools.reduce(getattr, path, module)
            member = inspect.getattr_static(self._owner, self._key)
        except AttributeError:
            raise LookupError(f"the reference has no {name}") from None
        self._is_constant = False
        # By a version's identity, the frames that it puts above the correct one.
        self._depths: dict[int, int] = {}
        if isinstance(member, property):
            is_setter = name.endswith(".setter")
            self._correct: Any = member.fset if is_setter else member.fget
            if self._correct is None:
                raise LookupError(f"the reference has no {name}")
            member = (member.setter if is_setter else member.getter)(self._wrapper())
        elif isinstance(member, (classmethod, staticmethod)):
            self._correct = member.__func__
            member = type(member)(self._wrapper())
        elif isinstance(member, (type, functools.cached_property)):
            raise LookupError(f"{name} cannot be replaced whole; name a method that it uses")
        else:
            self._correct, self._is_constant = member, not callable(member)
            member = member if self._is_constant else self._wrapper()
        self.current = self._correct
        self._signature = None if self._is_constant else _signature_of(self._correct)
        setattr(self._owner, self._key, member)

    def _wrapper(self) -> Function:
        @functools.wraps(self._correct)
        def wrapper(*args: Any, **kwargs: Any) -> Any:
            # No variant may run out of stack sooner than the reference by itself would.
            limit = sys.getrecursionlimit()
            sys.setrecursionlimit(limit + 1 + self._depths.get(id(self.current), 0))
            try:
                return self.current(*args, **kwargs)
            finally:
                sys.setrecursionlimit(limit)

        wrapper.__doc__ = docstring(self._correct) or None
        return wrapper

    def change(self, override: Function) -> None:
        """Builds on whatever changes came before."""
        if self._is_constant:
            self.use(override(self.current))
            return
        beneath, correct = self.current, self._correct
        # An override with no defaults of its own is given the reference's.
        has_defaults = getattr(override, "__defaults__", None)
        if self._signature is None:
            self.use(functools.partial(override, beneath))
            return
        bind = self._signature.bind

        def changed(*args: Any, **kwargs: Any) -> Any:
            try:
                bound = bind(*args, **kwargs)
            except TypeError:
                bound = None
            # The reference turns down a wrong call, in its own words.
            if bound is None:
                return correct(*args, **kwargs)
            if not has_defaults:
                bound.apply_defaults()
            return override(beneath, *bound.args, **bound.kwargs)

        self._depths[id(changed)] = self._depths.get(id(beneath), 0) + 2
        self.use(changed)

    def use(self, version: Any) -> None:
        self.current = version
        if self._is_constant:
            setattr(self._owner, self._key, version)

    def restore(self) -> None:
        self.use(self._correct)


def _signature_of(function: Function) -> inspect.Signature | None:
    try:
        return inspect.signature(function)
    except ValueError:
        return None
