"""Answers calls as one variant of a course."""

from __future__ import annotations

from types import CodeType
from typing import Any

from faultmark.variants import Function

from ..batches import Batches
from ..bridge import Channel
from ..suites.callee import Callee
from ..suites.surroundings import library_helpers
from .catalogue import Catalogue, CourseError
from .targets import Target


def serve(channel: Channel, catalogue: Catalogue, variant: dict[str, Any]) -> None:
    changed = _apply(catalogue, variant)

    def function_of(name: str) -> Function:
        if name not in catalogue.tasks:
            raise NameError(f"there is no function {name}")
        task = catalogue.tasks[name]
        module = catalogue.modules[task.module_name]
        if task.is_module:
            return callee.offer(module)
        function: Function = getattr(module, task.name)
        return function if name == variant["task"] else _unchanged(function, changed)

    def resolve(name: str, replaced: list[str]) -> Function:
        function = function_of(name)
        if not replaced:
            return batches.resume(name, function)
        batches.forget()
        return lambda *args, **kwargs: callee.patcher.run(
            replaced, lambda: function(*args, **kwargs)
        )

    callee = Callee(channel, resolve)
    batches = Batches(callee.peer, callee.seed, function_of)
    callee.peer.on_other = lambda message: batches.answer(message["batch"])
    callee.peer.objects.hidden = catalogue.hidden
    for task in catalogue.tasks.values():
        callee.patcher.tasks[task.id] = vars(catalogue.modules[task.module_name]), task.name
    listed = (name for task in catalogue.tasks.values() for name in task.helpers)
    callee.patcher.helpers = library_helpers(listed)
    callee.patcher.hidden = catalogue.hidden - _used_by_alternatives(catalogue, variant)
    callee.patcher.modules += [*catalogue.modules.values(), *catalogue.faulty.values()]
    callee.peer.objects.followers = {name: vars(each) for name, each in catalogue.faulty.items()}
    callee.peer.serve()


def _apply(catalogue: Catalogue, variant: dict[str, Any]) -> list[Target]:
    changed = []
    for name in filter(None, [*variant["alternatives"], variant["fault"]]):
        overrides = catalogue.tasks[variant["task"]].overrides
        if name not in overrides:
            raise CourseError(f"the task {variant['task']} has no variant {name}")
        override, target = overrides[name]
        target.change(override.function)
        changed.append(target)
    return changed


def _used_by_alternatives(catalogue: Catalogue, variant: dict[str, Any]) -> set[str]:
    """Names that give no fault away, as faults are built on the same alternatives."""
    overrides = (catalogue.tasks[variant["task"]].overrides[id] for id in variant["alternatives"])
    codes = [getattr(override.function, "__code__", None) for override, _ in overrides]
    names: set[str] = set()
    while codes:
        if isinstance(code := codes.pop(), CodeType):
            names.update(code.co_names)
            codes += code.co_consts
    return names


def _unchanged(function: Function, changed: list[Target]) -> Function:
    """Another task is its reference, even if it calls the one that was changed."""
    if not changed:
        return function

    def call(*args: Any, **kwargs: Any) -> Any:
        versions = [target.current for target in changed]
        for target in changed:
            target.restore()
        try:
            return function(*args, **kwargs)
        finally:
            for target, version in zip(changed, versions):
                target.use(version)

    return call
