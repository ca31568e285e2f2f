"""Answers calls with a student's own code."""

from __future__ import annotations

from .. import failures, process, seeding
from ..batches import Batches, Printed
from ..bridge import Peer
from .loader import Loader
from .signature import Signature

TYPE_CHECKING = False
if TYPE_CHECKING:
    from typing import Any

    from ..bridge import Channel
    from .loader import Function, Namespace, Step, TopLevel
    from .submission import Submission


class Server(Loader):
    def __init__(self, channel: Channel, submission: Submission, source: dict[str, Any]) -> None:
        super().__init__(submission, source)
        self._is_loaded = False
        # The callback for each helper that the caller supplies in the current call.
        self._supplied: dict[str, Function] = {}
        self._callbacks: dict[str, Function] = {}
        self.peer = Peer(channel, self._resolve)
        self._batches = Batches(self.peer, self._seed, self._function, one_stream=True)
        self.peer.capture_output = True
        self.peer.printed = Printed()
        self.peer.on_seed = self._seed
        self.peer.used_random = seeding.used
        self.peer.line_of = lambda error: failures.line_of(error, submission.folder)
        self.peer.on_other = self._on_other

    def work(self) -> None:
        self.peer.serve()

    def _on_other(self, message: dict[str, Any]) -> None:
        if "job" in message:
            raise EOFError("the run is over")
        self._batches.answer(message["batch"])

    def _seed(self, seed: int) -> None:
        # Loading waits for a seed, since the top level may make a generator of its own.
        if not self._is_loaded:
            self._load(seed)
        # Calls in a row share a stream, so that it does not matter where time cuts a batch.
        if seed != self._batches.next_seed:
            seeding.restart(seed)
        self._batches.next_seed = seed + 1

    def _load(self, seed: int) -> None:
        self._is_loaded = True
        seeding.start(seed)
        for helper, (module, member) in self.submission.library_helpers.items():
            usual = module[member]
            module[member] = self.wrap(usual, self._switch(helper, usual))
        self.load(self.submission.tasks)
        for module, member in self.submission.library_helpers.values():
            module[member] = self.unwrap(module[member])

    def run(self, step: Step, top_level: TopLevel) -> BaseException | None:
        """The checks lay out the files, so a file that is prepared for a test stays unwritten."""
        if step.is_idle and step.statement.touches_files:
            return None
        return super().run(step, top_level)

    def gate(self, name: str, function: Function) -> Function:
        return self._switch(self.submission.tasks[name], super().gate(name, function))

    def _switch(self, helper: str, function: Function) -> Function:
        return lambda *args, **kwargs: self._supplied.get(helper, function)(*args, **kwargs)

    def _function(self, task: str) -> Function:
        if not self._is_loaded:
            self._load(0)
        name = self.submission.names.get(task, task)
        if name not in self.defined:
            raise NameError(f"there is no function {name}")
        return self.defined[name]

    def _resolve(self, task: str, replaced: list[str]) -> Function:
        function = _with_reserve(self._function(task))
        if replaced or self._supplied:
            self._batches.forget()
            return lambda *args, **kwargs: self._call_with(replaced, function, args, kwargs)
        return self._batches.resume(task, function)

    def _call_with(
        self, helpers: list[str], function: Function, args: tuple[Any, ...], kwargs: dict[str, Any]
    ) -> Any:
        outer, self._supplied = self._supplied, {each: self._callback(each) for each in helpers}
        saved = []
        for helper, callback in self._supplied.items():
            for scope, name in self._places(helper):
                saved.append((scope, name, scope.get(name)))
                scope[name] = callback
        try:
            return function(*args, **kwargs)
        finally:
            self._supplied = outer
            for scope, name, value in reversed(saved):
                scope[name] = value
                if value is None:
                    del scope[name]

    def _places(self, helper: str) -> list[tuple[Namespace, str]]:
        """Everywhere that the student's code may look a helper up, under any name."""
        if helper in self.submission.library_helpers:
            module, name = self.submission.library_helpers[helper]
            places, usual = [(module, name)], module[name]
        else:
            name = self.submission.names.get(helper, helper)
            places, usual = [(scope, name) for scope in self.namespaces], self.defined.get(name)
        for scope in self.namespaces if usual else ():
            places += [(scope, alias) for alias, value in scope.items() if value is usual]
        return places

    def _callback(self, helper: str) -> Function:
        if helper not in self._callbacks:
            if helper in self.submission.library_helpers:
                module, name = self.submission.library_helpers[helper]
                signature = Signature(module[name])
            else:
                signature = Signature(self.defined.get(self.submission.names.get(helper, helper)))

            def send(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
                return self.peer.call(helper, args, kwargs)

            self._callbacks[helper] = lambda *args, **kwargs: signature.call(send, args, kwargs)
        return self._callbacks[helper]


def _with_reserve(function: Function) -> Function:
    def call(*args: Any, **kwargs: Any) -> Any:
        try:
            return function(*args, **kwargs)
        except MemoryError:
            process.release_reserve()
            raise

    return call
