"""Values to and from their JSON form.

A message holds plain trees, which any host can read. Its `extra` is a list of named entries for
a Python host: which of the containers it has met before, what became of those that the message
does not mention, and the parts that are nested too deeply for JSON.
"""

from __future__ import annotations

import sys

from .sharing import Shared, refill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from .peer import Peer

# The engine reads 128 levels of JSON, and one level of a value takes up to three.
DEEPEST = 32
# A container that recurs is spelled out again until this many items have been repeated.
REPEATED_ITEMS = 50_000
# The frames that one level of a value takes, and the most that the stack is sure to hold.
_FRAMES_PER_LEVEL = 6
_MOST_FRAMES = 7_500


def other(kind: str, label: str, parts: list[Any], plain: Any = None) -> dict[str, Any]:
    body = {"kind": kind, "label": label, "parts": parts}
    return {"other": body if plain is None else {**body, "plain": plain}}


class Encoder:
    """Writes the values of one message."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.written: dict[int, Shared] = {}
        self.extra: dict[str, Any] = {}
        # How many containers have been spelled out.
        self.position = 0
        self._open: set[int] = set()
        self._repeats_left = REPEATED_ITEMS

    def value(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if kind is int:
            return value if -(1 << 63) <= value < 1 << 63 else {"bigint": f"{value:x}"}
        if value is None or kind is bool or (kind is str and _is_unicode(value)):
            return value
        if kind is float:
            return {"float": repr(value)}
        if kind is bytes:
            return {"bytes": value.hex()}
        if depth >= DEEPEST:
            return other("deep", "...", [self.note("deep", _descend(self.value, value))])
        if kind is list or kind is dict or kind is set:
            return self.container(value, depth)
        if kind is tuple:
            return {"tuple": self.each(value, depth)}
        return self.peer.objects.encode(self, value, depth)

    def each(self, values: Any, depth: int = 0) -> list[Any]:
        return [self.value(value, depth + 1) for value in values]

    def note(self, topic: str, entry: Any) -> int:
        """Adds to a list in the `extra`, and says where."""
        entries = self.extra.setdefault(topic, [])
        entries.append(entry)
        return len(entries) - 1

    def container(self, container: Any, depth: int) -> Any:
        sharing = self.peer.sharing
        known = sharing.by_identity.get(id(container))
        if known:
            is_repeat = known.number in self.written
            if is_repeat:
                self._repeats_left -= len(container) + 1
                if known.number in self._open or self._repeats_left < 0:
                    return other("again", "...", [known.number])
            self.note("known", [self.position, known.number, not is_repeat and known.has_changed()])
        shared = known or sharing.add(container, sharing.count)
        sharing.count += not known
        self.position += 1
        self.written[shared.number] = shared
        self._open.add(shared.number)
        wire = self._items(container, depth)
        self._open.remove(shared.number)
        return wire

    def _items(self, container: Any, depth: int) -> Any:
        if isinstance(container, dict):
            return {"dict": [self.each(pair, depth) for pair in list(container.items())]}
        if isinstance(container, set):
            return {"set": sorted(self.each(container, depth), key=repr)}
        return self.each(container, depth)

    def update(self, changed: list[Shared]) -> None:
        """Writes those of the changed containers that the message has left out."""
        for shared in changed:
            if shared.number not in self.written:
                self.note("updates", self.value(shared.container))


def _descend(convert: Callable[[Any], Any], value: Any) -> Any:
    limit = sys.getrecursionlimit()
    sys.setrecursionlimit(max(limit, min(limit + DEEPEST * _FRAMES_PER_LEVEL, _MOST_FRAMES)))
    try:
        return convert(value)
    finally:
        sys.setrecursionlimit(limit)


def _is_unicode(text: str) -> bool:
    """Whether the text has no lone surrogate, which JSON cannot hold."""
    return text.isascii() or text.encode("utf-8", "replace").decode() == text


class Decoder:
    """Reads the values of one message, in the order in which they were written."""

    def __init__(self, peer: Peer, extra: Any = None) -> None:
        self.peer = peer
        self.extra: dict[str, Any] = dict(extra) if extra else {}
        self._position = 0
        self._known = {entry[0]: entry[1:] for entry in self.extra.get("known", ())}
        self._next_number = peer.sharing.count
        if "counts" in self.extra:
            # Hashing a handle makes a call in mid-message, so the numbers are settled first.
            self._next_number, peer.sharing.count, handles = map(int, self.extra["counts"])
            peer.objects.catch_up(handles, self.extra.get("classes", ()))

    def value(self, wire: Any) -> Any:
        kind = type(wire)
        if kind is list:
            return self.container([], wire)
        if kind is not dict:
            return wire
        ((tag, body),) = wire.items()
        if tag == "float":
            return float(body)
        if tag == "tuple":
            return tuple(self.each(body))
        if tag == "dict":
            return self.container({}, wire)
        if tag == "set":
            return self.container(set(), wire)
        if tag == "bigint":
            return int(body, 16)
        if tag == "bytes":
            return bytes.fromhex(body)
        if body["kind"] == "again":
            return self.peer.sharing.by_number[body["parts"][0]].container
        if body["kind"] == "deep":
            # Each part is read once, so a short message cannot unfold into a long one.
            parts, (index,) = self.extra["deep"], body["parts"]
            part, parts[index] = parts[index], None
            return _descend(self.value, part)
        return self.peer.objects.decode(self, body)

    def each(self, wires: list[Any]) -> list[Any]:
        return [self.value(wire) for wire in wires]

    def container(self, empty: Any, wire: Any) -> Any:
        sharing = self.peer.sharing
        known = self._known.get(self._position)
        self._position += 1
        if known:
            number, is_news = known
            shared = sharing.by_number.get(number) or sharing.add(empty, number)
        else:
            shared, is_news = sharing.add(empty, self._next_number), True
            self._next_number += 1
            sharing.count = max(sharing.count, self._next_number)
        if type(wire) is list:
            items = self.each(wire)
        elif "set" in wire:
            items = self.each(wire["set"])
        else:
            items = [self.each(pair) for pair in wire["dict"]]
        if is_news or shared.agreed is None:
            shared.agreed = None
            refill(shared.container, items)
            shared.agree()
        return shared.container

    def update(self) -> None:
        self.each(self.extra.get("updates", []))
