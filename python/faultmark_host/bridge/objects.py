"""Values that are not plain."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from .errors import CannotCross

if TYPE_CHECKING:
    from .peer import Peer
    from .values import Decoder, Encoder


class Objects:
    def __init__(self, peer: Peer) -> None:
        self.peer = peer

    def has_handles(self) -> bool:
        return False

    def is_own(self, value: object) -> bool:
        return False

    def encode(self, encoder: Encoder, value: Any, depth: int) -> Any:
        if isinstance(value, BaseException):
            return None
        raise CannotCross(f"a {type(value).__name__}")

    def decode(self, decoder: Decoder, body: dict[str, Any]) -> Any:
        raise CannotCross(body["label"])

    def operate(self, name: str, args: list[Any], kwargs: dict[str, Any]) -> Any:
        raise CannotCross(f"the operation {name}")
