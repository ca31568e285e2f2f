"""What the names of tasks hold while a test runs: functions that ask the callee."""

from __future__ import annotations

from _thread import RLock

from ..bridge import Peer, Stopped, raised_remotely
from ..failures import shorten, show, summary
from .loader import Loader
from .signature import Signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..bridge import Channel
    from .loader import Function, Namespace
    from .submission import Submission


class Proxy:
    """One task as a test sees it. Nothing in it depends on the variant that answers."""

    def __init__(self, caller: Caller, name: str, task: str) -> None:
        self.name, self.task = name, task
        # The answers given ahead and not yet taken, the next one last.
        self.pending: list[Any] = []
        # Where a test may put a helper of its own: the scope, the name, the usual value, its id.
        self.watched: list[tuple[Namespace, str, object, str]] = []
        self._caller = caller
        # All the answers given ahead, and the key of each unless none has arguments.
        self._values: list[Any] = []
        self._keys: list[str] = []
        self._signature: Signature | None = None
        self.function = self._make_function()

    def _make_function(self) -> Function:
        pending, keys, watched, caller = self.pending, self._keys, self.watched, self._caller

        def function(*args: Any, **kwargs: Any) -> Any:
            if (
                pending
                and not kwargs
                and (keys[len(pending) - 1] == repr(args) if keys else not args)
            ):
                for scope, name, usual, _ in watched:
                    if name not in scope or scope[name] is not usual:
                        break
                else:
                    caller.last = self
                    return pending.pop()
            return self._call(args, kwargs)

        function.__name__ = function.__qualname__ = self.name
        return function

    def _call(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        caller = self._caller
        caller.before_task()
        own = caller.defined.get(self.name)
        if self._signature is None or self._signature.function is not own:
            self._signature = Signature(own)
        with caller.lock:
            return self._signature.call(self._send, args, kwargs)

    def _send(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        caller, replacements = self._caller, {}
        for scope, name, usual, helper in self.watched:
            if scope.get(name, usual) is not usual:
                replacements[helper] = scope, name
        if replacements:
            caller.drop_ahead()
        elif self.pending:
            if not kwargs and self._key(len(self.pending) - 1) == repr(args):
                caller.last = self
                return self.pending.pop()
            self.drop_ahead()
        exchange = Exchange(self.name, args, kwargs)
        outer, caller.replacements = caller.replacements, replacements
        try:
            exchange.returned = caller.peer.call(self.task, args, kwargs, [*replacements])
        except BaseException as error:
            exchange.error, caller.last = error, exchange
            if is_stop(error):
                caller.on_stopped(error)
            raise
        finally:
            caller.replacements = outer
        caller.last = exchange
        return exchange.returned

    def accept_ahead(self, keys: list[str], values: list[Any]) -> None:
        self.drop_ahead()
        if keys:
            repeats = 0 if keys == ["()"] else len(values) // len(keys) + 1
            self._keys[:] = (keys * repeats)[: len(values)][::-1]
            self.pending[:] = self._values = values[::-1]

    def _key(self, place: int) -> str:
        return self._keys[place] if self._keys else "()"

    def drop_ahead(self) -> None:
        if self.pending:
            self._caller.channel.send({"unused": [self.task, len(self.pending)]})
            del self._keys[: len(self.pending)], self._values[: len(self.pending)], self.pending[:]

    def describe(self) -> tuple[str, str]:
        """The last call that took an answer given ahead, and what it returned."""
        key, value = self._key(len(self.pending)), self._values[len(self.pending)]
        return f"{self.name}({shorten(key[1:-1].removesuffix(','))})", f"returned {show(value)}"


class Exchange:
    """A call that went to the callee, kept for the report of a failure."""

    returned: object = None
    error: BaseException | None = None

    def __init__(self, name: str, args: tuple[Any, ...], kwargs: dict[str, Any]) -> None:
        self._name, self._kwargs = name, kwargs
        self._args: list[Any] = []
        for each in args:
            self._args.append(each[:] if type(each) is list else each)

    def describe(self) -> tuple[str, str]:
        named = [f"{key}={show(value)}" for key, value in self._kwargs.items()]
        call = f"{self._name}({shorten(', '.join([*map(show, self._args), *named]))})"
        if self.error is None:
            return call, f"returned {show(self.returned)}"
        return call, str(self.error) if is_stop(self.error) else f"raised {summary(self.error)}"


def is_stop(error: BaseException) -> bool:
    return isinstance(error, Stopped) and raised_remotely(error) is not None


class Caller(Loader):
    """Loads a file with every task bound to the callee, unless it is to run on its own code."""

    def __init__(
        self, channel: Channel, submission: Submission, source: dict[str, Any], own_code: bool
    ) -> None:
        super().__init__(submission, source)
        self.channel = channel
        self.peer = Peer(channel, self._replacement)
        self.peer.on_other = self._accept_ahead
        self.peer.namesake = lambda name: next(
            (scope[name] for scope in self.namespaces if name in scope), None
        )
        self.lock = RLock()
        self.last: Proxy | Exchange | None = None
        tasks = {} if own_code else submission.tasks
        self._by_task = {task: Proxy(self, name, task) for name, task in tasks.items()}
        self.proxies = {proxy.name: proxy.function for proxy in self._by_task.values()}
        self._usual = {
            helper: scope[member] for helper, (scope, member) in submission.library_helpers.items()
        }
        self.replacements: dict[str, tuple[Namespace, str]] = {}
        self.may_change_modules = True

    def on_stopped(self, error: BaseException) -> None:
        """Told that the callee hung or died, before the student's code can catch that."""
        raise NotImplementedError

    def loaded(self) -> None:
        super().loaded()
        places = {
            task: [(scope, proxy.name, proxy.function) for scope in self.namespaces]
            for task, proxy in self._by_task.items()
        }
        for helper, (module, member) in self.submission.library_helpers.items():
            usual = self._usual[helper]
            copies = [scope for scope in self.namespaces if scope.get(member) is usual]
            scopes = [module] * self.may_change_modules + copies
            places[helper] = [(scope, member, usual) for scope in scopes]
        for task, proxy in self._by_task.items():
            helpers = self.submission.helpers[task]
            proxy.watched[:] = [(*at, each) for each in helpers for at in places.get(each, ())]

    def drop_ahead(self) -> None:
        for proxy in self._by_task.values():
            if proxy.pending:
                proxy.drop_ahead()

    def _replacement(self, helper: str, replaced: list[str]) -> Callable[..., Any]:
        scope, name = self.replacements[helper]
        function: Function = scope[name]
        return function

    def _accept_ahead(self, message: dict[str, Any]) -> None:
        ahead = message["ahead"]
        values = ahead["values"]
        if type(values) is str:
            values = list(bytes.fromhex(values))
        elif dict in map(type, values):
            values = [self.peer.decode(value) for value in values]
        self._by_task[ahead["name"]].accept_ahead(ahead["keys"], values)
