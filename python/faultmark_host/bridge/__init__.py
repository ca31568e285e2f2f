"""Calls between two processes that feel like calls within one."""

from .channel import Channel
from .errors import CannotCross, Stopped, raised_remotely
from .peer import Peer

__all__ = ["CannotCross", "Channel", "Peer", "Stopped", "raised_remotely"]
