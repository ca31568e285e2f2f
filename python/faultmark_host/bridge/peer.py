"""One side of a run: it makes calls, and answers those of the other side."""

from __future__ import annotations

import sys
from _io import StringIO
from _thread import RLock

from .errors import CannotCross, Stopped, is_builtin, mark_remote, message_of, named_error
from .sharing import Sharing, refill
from .values import Decoder, Encoder

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Mapping, Sequence
    from typing import Any

    from .channel import Channel
    from .objects import Objects
    from .sharing import Shared

    Function = Callable[..., Any]

LONGEST_OUTPUT = 1 << 20
# How many immutable arguments are recognised when they come back.
REMEMBERED_ARGUMENTS = 16
# A call with nothing to translate in either direction takes a short cut.
_BARE_LIMIT = 1 << 29
_BARE_KINDS = (bool, int, type(None))
_MALFORMED = (ArithmeticError, AttributeError, LookupError, RuntimeError, TypeError, ValueError)


class Peer:
    """`resolve(name, replaced)` gives the function that answers a call, or raises."""

    def __init__(self, channel: Channel, resolve: Callable[[str, list[str]], Function]) -> None:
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
        # Asked for this side's own class of a name, whose `except` then catches the other side's.
        self.namesake: Callable[[str], object] = lambda name: None
        # Told before the first value crosses that is not plain.
        self.on_objects: Callable[[], None] = lambda: None
        # Whether what an answer prints is sent to the caller.
        self.capture_output = False
        self.printed = StringIO()
        # The last value that could not cross, even if the test swallowed the exception.
        self.uncrossed: CannotCross | None = None
        self.sharing = Sharing()
        self._objects: Objects | None = None
        self._passed: list[tuple[Any, Any]] = []
        self._depth = 0
        self._turn = RLock()

    @property
    def objects(self) -> Objects:
        """All that is not a plain value. Most runs never need it, so it loads late."""
        if self._objects is None:
            self.on_objects()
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
        with self._turn:
            has_history = self._objects or self.sharing.count
            is_bare = not (kwargs or replaced or has_history) and _are_bare(args)
            self._depth += 1
            try:
                message = None
                if is_bare:
                    self.channel.send({"call": {"name": name, "args": args}})
                    message = self.channel.receive()
                    reply = message.get("reply")
                    if reply and len(reply) == 1 + ("random" in reply):
                        if type(returned := reply.get("returned", ())) in _BARE_KINDS:
                            return returned
                    self._share(args)
                else:
                    self._send_call(name, args, kwargs, replaced)
                returned, error = self._read_reply(self._await_reply(message), args)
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

    def _has_handles(self) -> bool:
        return self._objects is not None and self._objects.has_handles()

    def _leave(self) -> None:
        self._depth -= 1
        if self._depth == 0 and self.sharing.count:
            # Only an object can hold on to a container in a way that the other side can see.
            if self._has_handles():
                self.sharing.prune()
            else:
                self.sharing = Sharing()

    def _await_reply(self, message: dict[str, Any] | None = None) -> dict[str, Any]:
        while True:
            message = message or self.channel.receive()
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
            message = None

    def _share(self, args: Sequence[Any]) -> None:
        """Takes note of the lists in a bare call, as encoding them would have."""
        for argument in args:
            if type(argument) is list:
                self.sharing.add(argument, self.sharing.count).agree()
                self.sharing.count += 1

    def _take_output(self) -> str:
        if self.printed.closed:
            self.printed = StringIO()
        output = self.printed.getvalue()
        if output:
            self.printed.seek(0)
            self.printed.truncate()
        return output[:LONGEST_OUTPUT]

    def _send(self, kind: str, write: Callable[[Encoder, list[Shared]], dict[str, Any]]) -> None:
        """Sends what `write` makes of an encoder and the changed containers, or nothing at all."""
        sharing, encoder = self.sharing, Encoder(self)
        first = sharing.count
        changed = [shared for shared in sharing.by_number.values() if shared.has_changed()]
        try:
            body = write(encoder, changed)
            encoder.update(changed)
            if self._has_handles():
                encoder.extra["counts"] = [first, sharing.count, self.objects.count]
            if encoder.extra:
                body["extra"] = list(encoder.extra.items())
            self.channel.send({kind: body})
        except (CannotCross, *_MALFORMED) as cause:
            sharing.rewind(first)
            if self._objects is not None:
                self._objects.described.clear()
            raise _uncrossed(cause) from None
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
            call: dict[str, Any] = {"name": name, "args": [self._pass(encoder, v) for v in args]}
            if kwargs:
                call["kwargs"] = [[key, self._pass(encoder, v)] for key, v in kwargs.items()]
            if replaced:
                call["replaced"] = list(replaced)
            if self.capture_output and self._has_handles() and (output := self._take_output()):
                encoder.extra["output"] = output
            return call

        self._send("call", write)

    def _pass(self, encoder: Encoder, argument: Any) -> Any:
        position = encoder.position
        wire = encoder.value(argument)
        if type(wire) in (str, dict) and encoder.position == position:
            self._passed = [(wire, argument), *self._passed[: REMEMBERED_ARGUMENTS - 1]]
        return wire

    def _recognise(self, wire: Any, value: Any) -> Any:
        """The very argument that an immutable value is a copy of, so that `is` holds."""
        for passed, argument in self._passed:
            if passed == wire and type(argument) is type(value) and repr(passed) == repr(wire):
                return argument
        return value

    def _read_reply(
        self, reply: dict[str, Any], args: Sequence[Any]
    ) -> tuple[Any, BaseException | None]:
        if reply.get("output"):
            sys.stdout.write(reply["output"])
        try:
            decoder, wire = Decoder(self, reply.get("extra")), reply.get("returned")
            returned = self._recognise(wire, decoder.value(wire))
            error = self._read_error(decoder, reply["raised"]) if "raised" in reply else None
            for before, after in zip(args, decoder.each(reply.get("args", ()))):
                # A host of another language does not say which container is which.
                if before is not after and type(before) is type(after) in (list, dict, set):
                    refill(before, after)
            decoder.update()
        except _MALFORMED as cause:
            raise _uncrossed(cause) from None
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

    def _read_call(self, call: dict[str, Any]) -> tuple[list[Any], dict[str, Any]]:
        try:
            decoder = Decoder(self, call.get("extra"))
            if "output" in decoder.extra:
                sys.stdout.write(decoder.extra["output"])
            args = decoder.each(call["args"])
            kwargs = {key: decoder.value(value) for key, value in call.get("kwargs", ())}
            decoder.update()
        except _MALFORMED as cause:
            raise _uncrossed(cause) from None
        return args, kwargs

    def _answer(self, call: dict[str, Any]) -> None:
        if "seed" in call:
            self.on_seed(call["seed"])
        args: list[Any] = []
        returned = error = None
        stdout = sys.stdout
        if self.capture_output:
            sys.stdout = self.printed
        first = self.sharing.count
        try:
            args, kwargs = self._read_call(call)
            name, replaced = call["name"], call.get("replaced", [])
            if name.startswith("."):
                returned = self.objects.answer(name[1:], replaced, args, kwargs)
            else:
                returned = self.resolve(name, replaced)(*args, **kwargs)
        except BaseException as raised:
            error = raised
        finally:
            if self.capture_output:
                sys.stdout = stdout
        output, random = self._take_output(), self.used_random()

        def write(encoder: Encoder, changed: list[Shared]) -> dict[str, Any]:
            reply = {"returned": encoder.value(returned), "output": output, "random": random}
            if error is not None:
                reply["raised"] = self._write_error(encoder, error)
            if any(shared.number >= first for shared in changed):
                reply["args"] = encoder.each(args)
            return reply

        try:
            self._send("reply", write)
        except CannotCross as uncrossed:
            refusal = {"class": "CannotCross", "message": uncrossed.args[0]}
            self.channel.send({"reply": {"raised": refusal}})

    def _write_error(self, encoder: Encoder, error: BaseException) -> dict[str, Any]:
        if isinstance(error, CannotCross):
            raise error
        kind, message = type(error), message_of(error)
        raised: dict[str, Any] = {"class": kind.__name__, "message": message}
        raised["line"] = self.line_of(error)
        # A context alone is not worth loading `objects` for.
        is_chained = error.__cause__ or (self._objects and error.__context__)
        is_simple = is_builtin(kind) and not (vars(error) or is_chained)
        if kind is not Stopped and (not is_simple or isinstance(error, OSError)):
            raised["detail"] = encoder.value(error)
        elif error.args != (message,):
            raised["detail"] = encoder.each(error.args)
        return raised


def _are_bare(args: Sequence[Any]) -> bool:
    """Whether JSON has the arguments as they are: small integers, and at most one list of them."""
    has_list = False
    for argument in args:
        if type(argument) is list and not has_list:
            has_list = True
            for item in argument:
                if type(item) is not int or not -_BARE_LIMIT < item < _BARE_LIMIT:
                    return False
        elif type(argument) is not int or not -_BARE_LIMIT < argument < _BARE_LIMIT:
            return False
    return True


def _uncrossed(cause: BaseException) -> CannotCross:
    if isinstance(cause, RecursionError):
        return CannotCross("a value that is nested too deeply")
    return cause if isinstance(cause, CannotCross) else CannotCross(f"a value ({cause})")
