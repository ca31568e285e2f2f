"""One side of a run: it makes calls, and answers those of the other side."""

from __future__ import annotations

import sys
from _io import StringIO

from .errors import CannotCross, is_builtin, mark_remote, message_of, named_error, raised_remotely
from .sharing import Sharing, refill
from .values import Decoder, Encoder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from .channel import Channel
    from .objects import Objects
    from .sharing import Shared

LONGEST_OUTPUT = 1 << 20
_MALFORMED = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


class Peer:
    """`resolve(name, replaced)` gives the function that answers a call, or raises."""

    def __init__(
        self, channel: Channel, resolve: Callable[[str, list[str]], Callable[..., Any]]
    ) -> None:
        self.channel = channel
        self.resolve = resolve
        # Told the seed that comes with a call, before the call is answered.
        self.on_seed: Callable[[int], None] = lambda seed: None
        # Asked after each answer whether it drew on the generator.
        self.used_random: Callable[[], bool] = lambda: False
        # Given each message that is neither a call nor a reply.
        self.on_other: Callable[[dict[str, Any]], None] = lambda message: None
        # Asked for the line of the student's file at which an answer raised.
        self.line_of: Callable[[BaseException], int | None] = lambda error: None
        # Whether what an answer prints is sent to the caller.
        self.capture_output = False
        # The last value that could not cross, even if the test swallowed the exception.
        self.uncrossed: CannotCross | None = None
        self.sharing = Sharing()
        self._objects: Objects | None = None
        self._depth = 0

    @property
    def objects(self) -> Objects:
        """All that is not a plain value. Most runs never need it, so it loads late."""
        if self._objects is None:
            from .objects import Objects

            self._objects = Objects(self)
        return self._objects

    def encode(self, value: Any) -> Any:
        """The JSON form of a value outside a call, as in a batch."""
        count = self.sharing.count
        try:
            return Encoder(self).value(value)
        finally:
            self.sharing.rewind(count)

    def decode(self, wire: Any) -> Any:
        count = self.sharing.count
        try:
            return Decoder(self).value(wire)
        finally:
            self.sharing.rewind(count)

    def call(
        self,
        name: str,
        args: Sequence[Any] = (),
        kwargs: Mapping[str, Any] | None = None,
        replaced: Sequence[str] = (),
    ) -> Any:
        """Calls the other side, and returns or raises what it did."""
        self._depth += 1
        try:
            self._send_call(name, args, kwargs, replaced)
            returned, error = self._read_reply(self._await_reply(), args)
            if error is not None:
                raise error
            return returned
        except CannotCross as uncrossed:
            self.uncrossed = uncrossed
            raise
        finally:
            self._leave()

    def serve(self) -> None:
        """Answers calls until the engine hangs up."""
        try:
            while True:
                self._await_reply()
        except EOFError:
            return

    def _leave(self) -> None:
        self._depth -= 1
        if self._depth == 0 and self.sharing.count:
            # Only an object can hold on to a container in a way that the other side can see.
            if self._objects is not None and self._objects.has_handles():
                self.sharing.prune()
            else:
                self.sharing = Sharing()

    def _await_reply(self) -> dict[str, Any]:
        while True:
            message = self.channel.receive()
            if "reply" in message:
                reply: dict[str, Any] = message["reply"]
                return reply
            if "call" in message:
                self._depth += 1
                try:
                    self._answer(message["call"])
                finally:
                    self._leave()
            else:
                self.on_other(message)

    def _send(self, kind: str, write: Callable[[Encoder, list[Shared]], dict[str, Any]]) -> None:
        """Sends what `write` makes of an encoder and the changed containers, or nothing at all."""
        sharing, encoder = self.sharing, Encoder(self)
        count = sharing.count
        changed = [shared for shared in sharing.by_number.values() if shared.has_changed()]
        try:
            body = write(encoder, changed)
            encoder.finish(body, changed)
            self.channel.send({kind: body})
        except BaseException:
            sharing.rewind(count)
            raise
        for shared in encoder.written.values():
            shared.agree()

    def _send_call(
        self,
        name: str,
        args: Sequence[Any],
        kwargs: Mapping[str, Any] | None,
        replaced: Sequence[str],
    ) -> None:
        def write(encoder: Encoder, changed: list[Shared]) -> dict[str, Any]:
            call: dict[str, Any] = {"name": name, "args": encoder.each(args)}
            if kwargs:
                call["kwargs"] = [[key, encoder.value(value)] for key, value in kwargs.items()]
            if replaced:
                call["replaced"] = list(replaced)
            return call

        self._send("call", write)

    def _read_reply(
        self, reply: dict[str, Any], args: Sequence[Any]
    ) -> tuple[Any, BaseException | None]:
        if reply.get("output"):
            print(reply["output"], end="")
        try:
            decoder = Decoder(self, reply.get("extra"))
            returned = decoder.value(reply.get("returned"))
            error = self._read_error(decoder, reply["raised"]) if "raised" in reply else None
            for before, after in zip(args, decoder.each(reply.get("args", ()))):
                # A host of another language does not say which container is which.
                if before is not after and type(before) is type(after) in (list, dict, set):
                    refill(before, after.items() if type(after) is dict else after)
            decoder.finish()
        except _MALFORMED as cause:
            raise CannotCross(f"a value that could not be rebuilt ({cause})") from None
        return returned, error

    def _read_error(self, decoder: Decoder, raised: dict[str, Any]) -> BaseException:
        name, message, detail = raised["class"], raised.get("message", ""), raised.get("detail")
        if name == "CannotCross":
            return CannotCross(message)
        if type(detail) is dict:
            error = decoder.value(detail)
            if not isinstance(error, BaseException):
                raise TypeError("only an exception can be raised")
            if self.objects.is_own(error):
                return error
        else:
            error = named_error(name, [message] if detail is None else decoder.each(detail))
        return mark_remote(error, raised)

    def _answer(self, call: dict[str, Any]) -> None:
        if "seed" in call:
            self.on_seed(call["seed"])
        args: list[Any] = []
        returned = error = None
        stdout, printed = sys.stdout, StringIO()
        if self.capture_output:
            sys.stdout = printed
        first = self.sharing.count
        try:
            decoder = Decoder(self, call.get("extra"))
            args = decoder.each(call["args"])
            kwargs = {key: decoder.value(value) for key, value in call.get("kwargs", ())}
            decoder.finish()
            name = call["name"]
            if name.startswith("."):
                returned = self.objects.operate(name[1:], args, kwargs)
            else:
                returned = self.resolve(name, call.get("replaced", []))(*args, **kwargs)
        except BaseException as raised:
            error = raised
        finally:
            if self.capture_output:
                sys.stdout = stdout
        output = "" if printed.closed else printed.getvalue()[:LONGEST_OUTPUT]
        random = self.used_random()

        def write(encoder: Encoder, changed: list[Shared]) -> dict[str, Any]:
            reply = {"returned": encoder.value(returned), "output": output, "random": random}
            if error is not None:
                reply["raised"] = self._write_error(encoder, error)
            if any(shared.number >= first for shared in changed):
                reply["args"] = encoder.each(args)
            return reply

        try:
            self._send("reply", write)
        except (CannotCross, *_MALFORMED) as cause:
            what = cause.args[0] if isinstance(cause, CannotCross) else f"a value ({cause})"
            self.channel.send({"reply": {"raised": {"class": "CannotCross", "message": what}}})

    def _write_error(self, encoder: Encoder, error: BaseException) -> dict[str, Any]:
        if isinstance(error, CannotCross):
            raise error
        kind, message = type(error), message_of(error)
        raised = {"class": kind.__name__, "message": message, "line": self.line_of(error)}
        is_simple = is_builtin(kind) and not vars(error) and not isinstance(error, OSError)
        if not is_simple and (raised_remotely(error) or {}).get("class") != "Stopped":
            raised["detail"] = self.objects.encode(encoder, error, 0)
        elif error.args != (message,):
            raised["detail"] = encoder.each(error.args)
        return raised
