"""Values to and from their JSON form.

A message holds plain trees, which any host can read. Its `extra` tells a Python host which of
their containers it has met before, and what became of those that the message does not mention.
"""

from __future__ import annotations

from .errors import CannotCross
from .sharing import Shared, refill

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from .peer import Peer

# The engine reads 128 levels of JSON, and one level of a value takes up to three.
DEEPEST = 36
# A container that recurs is spelled out again until this many items have been repeated.
REPEATED_ITEMS = 50_000
_CONTAINERS: dict[str, type] = {"list": list, "dict": dict, "set": set}


def other(kind: str, label: str, parts: list[Any]) -> dict[str, Any]:
    return {"other": {"kind": kind, "label": label, "parts": parts}}


class Encoder:
    """Writes the values of one message."""

    def __init__(self, peer: Peer) -> None:
        self.peer = peer
        self.written: dict[int, Shared] = {}
        self._position = 0
        self._links: list[list[int]] = []
        self._open: set[int] = set()
        self._postponed: list[Shared] = []
        self._repeats_left = REPEATED_ITEMS

    def value(self, value: Any, depth: int = 0) -> Any:
        kind = type(value)
        if kind is int:
            return value if -(1 << 63) <= value < 1 << 63 else {"bigint": f"{value:x}"}
        if value is None or kind is bool or (kind is str and _is_unicode(value)):
            return value
        if kind is float:
            return {"float": repr(value)}
        if kind is list or kind is dict or kind is set:
            return self.container(value, depth)
        if kind is bytes:
            return {"bytes": value.hex()}
        if kind is tuple and depth < DEEPEST:
            return {"tuple": self.each(value, depth)}
        return self.peer.objects.encode(self, value, depth)

    def each(self, values: Any, depth: int = 0) -> list[Any]:
        return [self.value(value, depth + 1) for value in values]

    def container(self, container: Any, depth: int) -> Any:
        sharing = self.peer.sharing
        known = sharing.by_identity.get(id(container))
        if known and known.number in self.written:
            self._repeats_left -= len(container) + 1
            if known.number in self._open or self._repeats_left < 0:
                return _mention(known)
        if depth >= DEEPEST and type(container) in _CONTAINERS.values():
            self._postponed.append(known or sharing.add(container))
            return _mention(self._postponed[-1])
        if known:
            is_news = known.number not in self.written and known.has_changed()
            self._links.append([self._position, known.number, int(is_news)])
        shared = known or sharing.add(container)
        self._position += 1
        self.written[shared.number] = shared
        self._open.add(shared.number)
        wire = self.items(container, depth)
        self._open.remove(shared.number)
        return wire

    def items(self, container: Any, depth: int) -> Any:
        if isinstance(container, dict):
            return {"dict": [self.each(pair, depth) for pair in list(container.items())]}
        if isinstance(container, (set, frozenset)):
            return {"set": sorted(self.each(container, depth), key=repr)}
        return self.each(container, depth)

    def finish(self, body: dict[str, Any], changed: list[Shared]) -> None:
        """Adds the `extra`, with those of the changed containers that are not yet written."""
        updates = []
        self._postponed += changed
        for shared in self._postponed:
            if shared.number not in self.written:
                updates.append(self.value(shared.container))
        if self._links:
            body["extra"] = [self._links, updates]


def _mention(shared: Shared) -> dict[str, Any]:
    kind = type(shared.container)
    return other("again", "[...]" if kind is list else "{...}", [shared.number, kind.__name__])


def _is_unicode(text: str) -> bool:
    """Whether the text has no lone surrogate, which JSON cannot hold."""
    return text.isascii() or text.encode("utf-8", "replace").decode() == text


class Decoder:
    """Reads the values of one message, in the order in which they were written."""

    def __init__(self, peer: Peer, extra: Any = None) -> None:
        self.peer = peer
        self._position = 0
        self._links: dict[int, list[int]] = {}
        self._updates: list[Any] = []
        if extra:
            links, self._updates = extra
            self._links = {link[0]: link[1:] for link in links}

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
        if tag == "dict" or tag == "set":
            return self.container(_CONTAINERS[tag](), wire)
        if tag == "bigint":
            return int(body, 16)
        if tag == "bytes":
            return bytes.fromhex(body)
        if body["kind"] == "again":
            return self._mentioned(*body["parts"])
        return self.peer.objects.decode(self, body)

    def each(self, wires: list[Any]) -> list[Any]:
        return [self.value(wire) for wire in wires]

    def container(self, empty: Any, wire: Any) -> Any:
        sharing = self.peer.sharing
        number, is_news = self._links.get(self._position) or (None, True)
        self._position += 1
        shared = None if number is None else sharing.by_number.get(number)
        if shared is None:
            shared, is_news = sharing.add(empty, number), True
        items = self.items(wire)
        if is_news or shared.agreed is None:
            refill(shared.container, items)
            shared.agree()
        return shared.container

    def items(self, wire: Any) -> list[Any]:
        if type(wire) is list:
            return self.each(wire)
        if "set" in wire:
            return self.each(wire["set"])
        return [self.each(pair) for pair in wire["dict"]]

    def finish(self) -> None:
        self.each(self._updates)

    def _mentioned(self, number: int, kind: str) -> Any:
        sharing = self.peer.sharing
        if number not in sharing.by_number:
            if kind not in _CONTAINERS:
                raise CannotCross(f"a {kind} that contains itself")
            sharing.add(_CONTAINERS[kind](), None if number == sharing.count else number)
        return sharing.by_number[number].container
