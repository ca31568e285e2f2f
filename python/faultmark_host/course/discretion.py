"""Keeps the place of the course's folder from students' code, which could ask for its files."""

from __future__ import annotations

import os
import re

from ..bridge import Channel

_WHOLE_PATH = re.compile(r'"(/[^"]*)"')


class DiscreetChannel(Channel):
    """Takes the name that nobody can guess out of every message, whatever put it there."""

    def __init__(self, channel: Channel, folder: str) -> None:
        super().__init__(channel.fd)
        self._unread = channel._unread
        self._secret = os.path.basename(os.path.dirname(folder))
        # Data files that the course has named, which may be handed back to it.
        self._offered: set[str] = set()

    def _mask(self, text: str) -> str:
        return text.replace(self._secret, "course")

    def _send_text(self, text: str) -> None:
        if self._secret in text:
            paths = (path for path in _WHOLE_PATH.findall(text) if not path.endswith(".py"))
            self._offered.update(f'"{path}"' for path in paths if os.path.isfile(path))
        super()._send_text(self._mask(text))

    def _receive_text(self) -> str:
        text = super()._receive_text()
        for path in self._offered:
            text = text.replace(self._mask(path), path)
        return text
