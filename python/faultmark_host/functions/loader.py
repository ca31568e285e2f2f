"""Runs a student's top level one statement at a time, so that each costs only itself.

A statement is *needed* if it writes a name that the job reads. The others are *idle*: they run for
their side effects, and are cut short as soon as they call a task or wait for anything.
"""

from __future__ import annotations

import builtins
import os
import sys
import time
from _frozen_importlib_external import FileFinder, SourceFileLoader

from .. import failures, process
from ..text import Unreadable

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable, Iterable
    from types import FrameType, ModuleType
    from typing import Any, NoReturn

    from .source import File, Statement
    from .submission import Submission

    Function = Callable[..., Any]
    Namespace = dict[str, Any]

_HOST_FRAMES = 50
_FunctionType = type(lambda: None)
_input, _sleep = input, time.sleep


class Cut(BaseException):
    """Ends a top-level statement early."""


class Step:
    """A statement while it runs."""

    def __init__(self, statement: Statement, is_idle: bool) -> None:
        self.statement = statement
        self.is_idle = is_idle
        self.called = False
        self.waited = False


class Loader:
    """Until the file has loaded, tests and tasks are held in wrappers that notice a call."""

    current: Loader

    def __init__(self, submission: Submission, source: dict[str, Any]) -> None:
        self.submission = submission
        self.path: str = submission.folder + source["file"]
        self.skip = set(source["skip"])
        # The tests that will run. The file's own call to one ends the statement that makes it.
        self.tests: list[str] = []
        # What every module holds under the names of tasks, whatever the student binds them to.
        self.proxies: dict[str, Function] = {}
        # The student's own function for each task, by name.
        self.defined: dict[str, Function] = {}
        self.namespaces: list[Namespace] = []
        # Why each of these names has no value.
        self._undefined: dict[str, BaseException] = {}
        self.step: Step | None = None
        self._aliases: set[str] = set()
        self._wanted: set[str] = set()
        self._wrapped: dict[int, tuple[Function, Function]] = {}
        Loader.current = self

    def load(self, wanted: Iterable[str]) -> Namespace:
        """Runs the file as the main program. Raises `Unreadable`."""
        self._wanted.update(wanted)
        folder, _, name = self.path.rpartition("/")
        for each in (folder, self.submission.folder[:-1]):
            sys.path += [each] * (each not in sys.path)
        sys.argv = [self.path]
        module = sys.modules["__main__"] = type(sys)("__main__")
        module.__file__ = self.path
        # A test may import its own file in order to patch it.
        stem = name.removesuffix(".py")
        self._aliases = {each for each in (stem, stem.replace("-", "_")) if each not in sys.modules}
        sys.modules.update(dict.fromkeys(self._aliases, module))
        self.run_module(self.path, vars(module))
        return vars(module)

    def unload(self) -> None:
        """Lets go of all that the student's code made."""
        for alias in self._aliases:
            del sys.modules[alias]
        for namespace in self.namespaces:
            namespace.clear()
        vars(self).clear()

    def run_module(self, path: str, namespace: Namespace) -> None:
        file = self.submission.file(path)
        needed = self.needed(file, self._wanted)
        self._wanted.update(*(statement.usage.members for statement in needed))
        namespace.update(self.proxies)
        self.namespaces.append(namespace)
        top_level = TopLevel(self, namespace, file.graded)
        is_past_test = False
        for statement in file.statements:
            if statement.id in file.guarded and path != self.path:
                continue
            if statement.is_instant:
                _attempt(statement.code, top_level)
                continue
            is_idle = not statement.function and statement not in needed
            # What follows the file's own call to the test may clear away what the test needs.
            if not (is_idle and is_past_test):
                self.run(Step(statement, is_idle), top_level)
            if is_idle and statement.is_action:
                is_past_test |= not statement.mentions.isdisjoint(self.tests)
        for name in file.graded - self.defined.keys():
            if name not in namespace:
                _adopt_method(namespace, name)
            elif name in self.submission.tasks:
                # A `global` declaration takes a definition past `TopLevel`.
                self.define(namespace, name, namespace[name])
        if self.step is None:
            self.loaded()

    def needed(self, file: File, wanted: set[str]) -> set[Statement]:
        return file.needed(wanted, self.proxies)

    def run(self, step: Step, top_level: TopLevel) -> BaseException | None:
        """Returns what the statement raised."""
        statement, namespace = step.statement, top_level.namespace
        if statement.id in self.skip:
            return None
        outer, self.step = self.step, step
        error = _attempt(statement.code, top_level)
        if statement.bare and (error or not callable(namespace.get(statement.function or ""))):
            _attempt(statement.bare, top_level)
        self.step = outer
        if error and not isinstance(error, Cut):
            lost = statement.writes - namespace.keys()
            self._undefined.update(dict.fromkeys(lost, self.root_cause(error)))
        if "chdir" in statement.usage.members and f"{os.getcwd()}/".startswith(
            self.submission.folder
        ):
            # A student who moves to the file's folder expects to be able to write there.
            os.chdir(os.environ["PWD"])
        return error

    def root_cause(self, error: BaseException) -> BaseException:
        """For a missing name, the failure of the statement that should have defined it."""
        return self._undefined.get(failures.missing_name(error), error)

    def loaded(self) -> None:
        """Puts the student's own functions back in place of their wrappers."""
        for namespace in self.namespaces:
            for name in [name for name, value in namespace.items() if id(value) in self._wrapped]:
                namespace[name] = self.unwrap(namespace[name])
        if getattr(sys.stdout, "closed", False):
            process.open_output()

    def define(self, namespace: Namespace, name: str, value: Any) -> None:
        """Binds the name of a task or of a test."""
        value = self.unwrap(value)
        if not callable(value):
            # As in `yahtzeeOdds = yahtzeeOdds(3, 100)`, which should not lose the function.
            namespace.setdefault(name, value)
        elif name not in self.submission.tasks:
            namespace[name] = self.wrap(value, self._muted(name, value))
        elif value is not self.proxies.get(name):
            if namespace is self.namespaces[0] or name not in self.defined:
                self.defined[name] = value
            namespace[name] = self.proxies.get(name) or self.wrap(value, self.gate(name, value))
            # After `rollDie = roll_die`, either name is the task.
            alias = getattr(value, "__name__", name)
            if namespace.get(alias) is value:
                namespace[alias] = namespace[name]
        else:
            namespace[name] = value

    def wrap(self, function: Function, wrapper: Function) -> Function:
        if isinstance(function, type):
            return function
        if isinstance(function, _FunctionType):
            wrapper.__name__, wrapper.__doc__ = function.__name__, function.__doc__
            wrapper.__dict__ = function.__dict__
        self._wrapped[id(wrapper)] = wrapper, function
        return wrapper

    def unwrap(self, value: Any) -> Any:
        return self._wrapped[id(value)][1] if id(value) in self._wrapped else value

    def gate(self, name: str, function: Function) -> Function:
        """What the name of a task holds while the file loads, where there is no proxy."""

        def gated(*args: Any, **kwargs: Any) -> Any:
            self.before_task()
            return function(*args, **kwargs)

        return gated

    def before_task(self) -> None:
        if self.step:
            self.step.called = True
            if self.step.is_idle:
                unwind(Cut())

    def _muted(self, name: str, test: Function) -> Function:
        def muted(*args: Any, **kwargs: Any) -> Any:
            step = self.step
            # What a needed assignment calls is a helper with a name like a test's.
            if step is None or (step.statement.is_assignment and not step.is_idle):
                return test(*args, **kwargs)
            step.called = True
            if step.is_idle and name in self.tests:
                unwind(Cut())
            return None

        return muted


class TopLevel:
    """The local names of top-level code. Sees each definition as it is made."""

    def __init__(self, loader: Loader, namespace: Namespace, graded: set[str]) -> None:
        self.namespace = namespace
        self.keys, self.items = namespace.keys, namespace.items
        self._loader, self._graded = loader, graded

    def __getitem__(self, name: str) -> Any:
        return self.namespace[name]

    def __setitem__(self, name: str, value: Any) -> None:
        if name in self._graded or name in self._loader.submission.tasks:
            self._loader.define(self.namespace, name, value)
        else:
            self.namespace[name] = value

    def __delitem__(self, name: str) -> None:
        del self.namespace[name]

    def __contains__(self, name: str) -> bool:
        return name in self.namespace


def _adopt_method(namespace: Namespace, name: str) -> None:
    """Lets a test that was written as a method of a class be run as a function."""
    owners = [each for each in namespace.values() if isinstance(each, type) and name in vars(each)]
    if owners:
        namespace[name] = lambda: _run_method(owners[-1], name)


def _run_method(owner: Any, name: str) -> None:
    if hasattr(owner, "setUpClass"):
        owner.setUpClass()
        owner(name).debug()
    else:
        getattr(owner(), name)()


def _attempt(code: Any, top_level: Any) -> BaseException | None:
    try:
        exec(code, top_level.namespace, top_level)
    except BaseException as error:
        return error
    finally:
        sys.settrace(None)
    return None


def unwind(error: BaseException) -> NoReturn:
    """Raises the error, and again from the first line of any handler that catches it."""

    def trace(frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            raise error
        return trace

    frame: FrameType | None = sys._getframe(1)
    while frame and frame.f_code is not _attempt.__code__:
        if frame.f_code.co_filename.startswith(Loader.current.submission.folder):
            frame.f_trace = trace
        frame = frame.f_back
    sys.settrace(lambda frame, event, argument: None)
    raise error


class _ModuleLoader(SourceFileLoader):
    """Imports one of the student's other files."""

    def exec_module(self, module: ModuleType) -> None:
        try:
            Loader.current.run_module(self.path, vars(module))
        except Unreadable as error:
            place = os.path.basename(self.path) + (f", line {error.line}" if error.line else "")
            raise ImportError(f"{place}: {error}") from None


def _read_line(prompt: object = "", /) -> str:
    step = Loader.current.step
    try:
        return _input(prompt)
    except EOFError as error:
        if step is None:
            return ""
        asked_before, step.waited = step.waited, True
        if asked_before:
            unwind(error)
        raise


def _pause(seconds: float, /) -> None:
    step = Loader.current.step
    if step is None:
        _sleep(seconds)
    elif step.is_idle:
        step.waited = True
        unwind(Cut())


def prepare_interpreter(submission: Submission) -> None:
    def find_own(path: str) -> FileFinder:
        if not f"{path}/".startswith(submission.folder):
            raise ImportError(path)
        return FileFinder(path, (_ModuleLoader, [".py"]))

    sys.path_hooks.insert(0, find_own)
    sys.setrecursionlimit(sys.getrecursionlimit() + _HOST_FRAMES)
    vars(builtins)["input"] = _read_line
    vars(time)["sleep"] = _pause
