"""Lists, dicts and sets cross as copies. This keeps each copy in step with its original."""

from __future__ import annotations

import sys
from _operator import is_

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

# Every message looks through what is kept between calls, so that is at most this many items.
KEPT_ITEMS = 2_000
_ITEMS_PER_CONTAINER = 10


def contents(container: Any) -> list[Any]:
    if isinstance(container, dict):
        return [*container, *container.values()]
    return list(container)


def refill(container: Any, source: Any) -> None:
    container.clear()
    if isinstance(container, dict):
        container.update(dict(source))
    elif isinstance(container, set):
        container.update(source)
    else:
        container.extend(source)


class Shared:
    """A container, and what it held when the two sides last agreed."""

    __slots__ = ("agreed", "container", "number")

    def __init__(self, number: int, container: Any) -> None:
        self.number = number
        self.container = container
        # None while the container is being filled.
        self.agreed: list[Any] | None = None

    def agree(self) -> None:
        self.agreed = contents(self.container)

    def has_changed(self) -> bool:
        if self.agreed is None:
            return False
        now, agreed = contents(self.container), self.agreed
        return len(now) != len(agreed) or not all(map(is_, now, agreed))

    def holders(self) -> int:
        return sys.getrefcount(self.container)


_NO_OTHER_HOLDER = Shared(0, []).holders()


class Sharing:
    """The containers that have crossed. Both sides number them alike, in order of appearance."""

    def __init__(self) -> None:
        self.by_number: dict[int, Shared] = {}
        self.by_identity: dict[int, Shared] = {}
        self.count = 0

    def add(self, container: Any, number: int) -> Shared:
        shared = self.by_number[number] = Shared(number, container)
        self.by_identity[id(container)] = shared
        return shared

    def forget(self, shared: Shared) -> None:
        del self.by_number[shared.number]
        self.by_identity.pop(id(shared.container), None)

    def rewind(self, count: int) -> None:
        """Forgets all but the first `count` containers."""
        if self.count > count:
            for number in range(count, self.count):
                if number in self.by_number:
                    self.forget(self.by_number[number])
            self.count = count

    def prune(self) -> None:
        """Forgets what nothing here refers to, and the oldest of what is too much to watch."""
        room = KEPT_ITEMS
        for shared in reversed(list(self.by_number.values())):
            size = len(shared.container) + _ITEMS_PER_CONTAINER
            if size > room or (shared.holders() == _NO_OTHER_HOLDER and not shared.has_changed()):
                self.forget(shared)
            else:
                room -= size
