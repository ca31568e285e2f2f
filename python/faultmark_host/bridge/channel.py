"""Messages on a socket: a little-endian u32 length, then that much JSON."""

from __future__ import annotations

import _json
import posix
import select

from .errors import CannotCross

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

LARGEST_MESSAGE = 16 << 20
HEADER = 4


class _Dialect:
    """What the C scanner asks of a `json.JSONDecoder`, which is slow to import."""

    strict = True
    parse_float = parse_constant = float
    parse_int = int

    def __getattr__(self, hook: str) -> None:
        """It has none of the hooks, to which new versions of Python add."""


_accelerator: Any = _json
_scan = _accelerator.make_scanner(_Dialect())
_write = _accelerator.make_encoder(
    None, None, _json.encode_basestring, None, ":", ",", False, False, False
)


def parse(text: str) -> dict[str, Any]:
    message: dict[str, Any] = _scan(text, 0)[0]
    return message


class Channel:
    """One end of a run. A message is a dict with one key, such as `{"begin": "test_sum"}`."""

    def __init__(self, fd: int) -> None:
        self.fd = fd
        self._unread = bytearray()
        # A read that sleeps is also woken, in vain, whenever the engine reads.
        self._arrivals = select.poll()
        self._arrivals.register(fd, select.POLLIN)

    def send(self, message: dict[str, Any]) -> None:
        self._send_text("".join(_write(message, 0)))

    def _send_text(self, text: str) -> None:
        body = text.encode("utf-8", "replace")
        if len(body) > LARGEST_MESSAGE:
            raise CannotCross("a value of more than 16 MiB")
        frame = len(body).to_bytes(HEADER, "little") + body
        while frame:
            frame = frame[posix.write(self.fd, frame) :]

    def receive(self) -> dict[str, Any]:
        """The next message. Raises `EOFError` once the engine has hung up."""
        return parse(self._receive_text())

    def _receive_text(self) -> str:
        if not self._unread:
            chunk = self._read()
            if int.from_bytes(chunk[:HEADER], "little") == len(chunk) - HEADER:
                return chunk[HEADER:].decode()
            self._unread += chunk
        length = int.from_bytes(self._take(HEADER), "little")
        if length > LARGEST_MESSAGE:
            raise EOFError("the engine sent something that is not a message")
        return self._take(length).decode()

    def _take(self, count: int) -> bytearray:
        unread = self._unread
        while len(unread) < count:
            unread += self._read()
        taken = unread[:count]
        del unread[:count]
        return taken

    def _read(self) -> bytes:
        self._arrivals.poll()
        chunk = posix.read(self.fd, 1 << 16)
        if not chunk:
            raise EOFError("the engine hung up")
        return chunk
