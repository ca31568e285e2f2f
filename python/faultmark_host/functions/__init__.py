"""Jobs on a submission whose tasks are single functions, each with a test function."""

from __future__ import annotations

from .. import libraries, seeding
from . import backslashes
from .jobs import Jobs
from .submission import Submission

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Callable
    from typing import Any

    from ..bridge import Channel


def warm(setup: dict[str, Any]) -> Callable[[Channel, Any], None]:
    """Does all that needs no student code to run, and returns what does a job."""
    submission = Submission(setup)
    submission.compile_all()
    libraries.preload(submission.imports)
    seeding.watch_clocks(submission.folder)
    if submission.has_backslashes:
        backslashes.accept()
    return lambda channel, job: Jobs(channel, submission).work(job)
