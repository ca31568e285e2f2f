"""The other side of `patches`: puts the test's replacements in place for one call."""

from __future__ import annotations

import os
import sys
from collections.abc import Callable, Container
from contextlib import ExitStack
from functools import partial
from types import FrameType, ModuleType
from typing import Any

from .. import libraries
from ..bridge import Peer, library
from ..bridge.members import Sealed, lookup
from .surroundings import SETTINGS, STDIN, Place, place_of

Fetch = Callable[[], Any]


class Patcher:
    """A helper is replaced for the whole process, and an address only for the code under test.

    So no patch that the staff did not list changes what the host or a library does, or shows the
    test more than it would learn by replacing one of the module's imports.
    """

    def __init__(self, peer: Peer) -> None:
        self._peer = peer
        # The modules under test, which may hold what is replaced under a name of their own.
        self.modules: list[ModuleType] = []
        # Where the helpers are that are tasks.
        self.tasks: dict[str, Place] = {}
        # The other helpers that may be replaced, where the caller's word is not enough.
        self.helpers: Container[str] | None = None
        # Names that only variants use. A spy on one would give its variant away.
        self.hidden: Container[str] = ()
        self._in_place: set[str] = set()

    def run(self, names: list[str], call: Callable[[], Any]) -> Any:
        if not names:
            return call()
        with ExitStack() as undo:
            for name in names:
                if name in SETTINGS:
                    read, write = SETTINGS[name]
                    undo.callback(write, read())
                    write(self._peer.call(name))
                elif ":" not in name:
                    self._replace_helper(undo, name)
                elif name not in self._in_place:
                    self._in_place.add(name)
                    undo.callback(self._in_place.remove, name)
                    self._replace_address(undo, name)
            return call()

    def _replace_helper(self, undo: ExitStack, name: str) -> None:
        if not (name in self.tasks or self.helpers is None or name in self.helpers):
            raise NameError(f"{name} is not a helper")

        def call_back(*args: Any, **kwargs: Any) -> Any:
            return self._peer.call(name, args, kwargs)

        home, key = self.tasks.get(name) or place_of(name)
        usual, replacement = home[key], self._peer.call(name) if name == STDIN else call_back
        for scope in (home, *map(vars, self.modules)):
            for alias in [alias for alias, value in scope.items() if value is usual]:
                _put(undo, scope, alias, replacement)

    def _replace_address(self, undo: ExitStack, address: str) -> None:
        name, _, path = address.partition(":")
        libraries.preload([name])
        module = sys.modules.get(name)
        if module is None or name == "builtins" or not library.is_installed(module):
            return
        fetch = partial(self._peer.call, address)
        class_name, _, key = path.rpartition(".")
        if not key:
            self._replace_aliases(undo, {id(module): fetch})
            keys = filter(self._may_replace, vars(module).get("__all__", vars(module)))
            self._replace_members(undo, module, {k: partial(_member, fetch, k) for k in keys})
        elif not self._may_replace(key):
            return
        elif not class_name:
            self._replace_members(undo, module, {key: fetch})
        elif isinstance(owner := vars(module).get(class_name), type) and hasattr(owner, key):
            self._replace_method(undo, owner, key, fetch)

    def _may_replace(self, key: str) -> bool:
        return not key.startswith("_") and key not in self.hidden

    def _is_under_test(self, frame: FrameType) -> bool:
        folders = tuple(str(each.__file__).rpartition(os.sep)[0] + os.sep for each in self.modules)
        return frame.f_code.co_filename.startswith(folders)

    def _replace_aliases(self, undo: ExitStack, by_identity: dict[int, Fetch]) -> None:
        for scope in map(vars, self.modules):
            for alias, value in list(scope.items()):
                if id(value) in by_identity:
                    _put(undo, scope, alias, by_identity[id(value)]())

    def _replace_members(
        self, undo: ExitStack, module: ModuleType, members: dict[str, Fetch]
    ) -> None:
        # Two names for one number or string need not mean the same thing.
        aliases = {
            id(value): members[key]
            for key, value in vars(module).items()
            if key in members and (callable(value) or isinstance(value, ModuleType))
        }
        self._replace_aliases(undo, aliases)
        usual = type(module)
        replaced = {**vars(usual).get("_replaced", {}), **members}

        def get(module: ModuleType, key: str) -> Any:
            if key in replaced and self._is_under_test(sys._getframe(1)):
                return replaced[key]()
            return usual.__getattribute__(module, key)

        body = {"__getattribute__": get, "_replaced": replaced}
        module.__class__ = type(usual.__name__, (usual,), body)
        undo.callback(setattr, module, "__class__", usual)

    def _replace_method(self, undo: ExitStack, owner: type, key: str, fetch: Fetch) -> None:
        usual, is_under_test = lookup(owner, key), self._is_under_test

        class Switch:
            def __get__(self, instance: Any, kind: type) -> Any:
                if not is_under_test(sys._getframe(1)):
                    return _bind(usual, instance, kind)
                # A handle to a library's object would act with the rights of this side.
                is_copied = instance is None or library.name_of(type(instance))
                return _bind(fetch(), instance if is_copied else Sealed(instance), kind)

        restore = partial(setattr, owner, key, usual) if key in vars(owner) else None
        setattr(owner, key, Switch())
        undo.callback(restore or partial(delattr, owner, key))


def _put(undo: ExitStack, scope: dict[str, Any], key: str, value: Any) -> None:
    undo.callback(scope.__setitem__, key, scope[key])
    scope[key] = value


def _member(fetch: Fetch, key: str) -> Any:
    return getattr(fetch(), key)


def _bind(member: Any, instance: Any, kind: type) -> Any:
    get = getattr(type(member), "__get__", None)
    return get(member, instance, kind) if get else member
