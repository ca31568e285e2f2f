"""The side of a run that holds modules under test."""

from __future__ import annotations

import sys
from collections.abc import Callable
from random import Random
from types import ModuleType

from .. import seeding
from ..bridge import Channel, Peer
from .patcher import Patcher
from .surroundings import Function, forward_outlets


class Callee:
    def __init__(self, channel: Channel, resolve: Callable[[str, list[str]], Function]) -> None:
        self.peer = Peer(channel, resolve)
        self.patcher = Patcher(self.peer)
        self.peer.capture_output = True
        self.peer.on_seed = self.seed
        self._is_seeded = False
        self.peer.used_random = seeding.used
        self.peer.objects.run_replacing = self.patcher.run
        # Code may keep hold of `sys.stdout`, as a default argument does.
        sys.stdout = self.peer.printed

    def seed(self, seed: int) -> None:
        if self._is_seeded:
            seeding.restart(seed)
            return
        self._is_seeded = True
        seeding.start(seed)
        # A reference is imported before the fork, with any generator that it keeps.
        for module in self.patcher.modules:
            for value in vars(module).values():
                if type(value) is Random:
                    value.seed()

    def offer(self, module: ModuleType) -> Function:
        """What answers a call to a task that is a module: the module itself."""
        self.patcher.modules.append(module)
        self.peer.objects.publish(module)
        forward_outlets(self.peer)
        return lambda: module
