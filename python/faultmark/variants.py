"""Faults and alternatives, each written as a change to one member of the reference."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

Function = Callable[..., Any]


class Override(NamedTuple):
    is_fault: bool
    target: str
    text: str
    task: str | None
    function: Function

    @property
    def id(self) -> str:
        return self.function.__name__.replace("_", "-")


# All that have been declared, in order. The grader reads this after each file.
declared: list[Override] = []


def fault(
    target: str, hint: str = "", *, task: str | None = None
) -> Callable[[Function], Function]:
    """Declares one plausible mistake. Its id is the function's name, with `-` for `_`.

    `target` names a member of the reference: "median", "Account.withdraw", "Account.rate.setter"
    or "LIMIT". The function is given the correct member, and then the arguments of the call.
    `hint` is for the student whose tests miss the fault. `task` is needed only if the target is
    a helper in a module with several tasks.
    """
    return _declare(True, target, hint, task)


def alternative(
    target: str, assumes: str = "", *, task: str | None = None
) -> Callable[[Function], Function]:
    """Declares another correct choice where the handout is silent. It is written like a fault.

    `assumes` completes "Your test assumes ...", for a test that passes only this way.
    """
    return _declare(False, target, assumes, task)


def _declare(
    is_fault: bool, target: str, text: str, task: str | None
) -> Callable[[Function], Function]:
    if not isinstance(target, str):
        raise TypeError('name the target in quotes, as in @fault("Account.withdraw", "the hint")')

    def declare(function: Function) -> Function:
        declared.append(Override(is_fault, target, text, task, function))
        return function

    return declare
