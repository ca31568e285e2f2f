"""Jobs on a course that is written in Python."""

from __future__ import annotations

import sys
from collections.abc import Callable
from typing import Any

from .. import process, seeding
from ..bridge import Channel
from . import checking, serving
from .catalogue import Catalogue, CourseError
from .discretion import DiscreetChannel


def warm(setup: dict[str, Any]) -> Callable[[Channel, Any], None]:
    """Imports the reference and its variants, and returns what does a job."""
    seeding.seed_lazily()
    problem: CourseError | None = None
    try:
        catalogue = Catalogue(setup)
        checks = checking.Checks(catalogue)
    except CourseError as error:
        problem = error

    def run(channel: Channel, job: Any) -> None:
        channel = DiscreetChannel(channel, setup["folder"])
        try:
            if problem:
                raise problem
            if job == "describe":
                entries = [
                    {**task.describe(), "checks": checks.groups(task)}
                    for task in catalogue.tasks.values()
                ]
                channel.send({"catalogue": entries})
            elif "variant" in job:
                serving.serve(channel, catalogue, job["variant"])
            else:
                checks.run(channel, job["check"])
        except CourseError as error:
            print(error, file=sys.__stderr__)
            process.leave(1)

    return run
