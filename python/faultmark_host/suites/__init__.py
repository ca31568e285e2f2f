"""Jobs on a submission whose tasks are modules, each with a pytest or unittest suite."""

from __future__ import annotations

import os
from collections.abc import Callable
from typing import Any

from .. import libraries, seeding
from ..bridge import Channel
from ..text import Unreadable
from . import frameworks, jobs
from .sources import Folder


def warm(setup: dict[str, Any]) -> Callable[[Channel, Any], None]:
    """Does all that needs no student code to run, and returns what does a job."""
    folder = Folder(setup["folder"])
    bindings = [each for each in setup["bindings"] if each["is_module"]]
    suites = {each["test_file"] for each in bindings} - {None}
    files = suites | {each["file"] for each in bindings} - {None}
    folder.tests.update(folder.path + name for name in suites)
    libraries.preload(folder.compile_all(files))
    for name in suites:
        try:
            frameworks.choose(folder, folder.path + name)
        except (Unreadable, frameworks.Missing):
            # The probe runs into this again, and reports it.
            continue
    seeding.watch_clocks(folder.path)

    def run(channel: Channel, job: Any) -> None:
        ((kind, details),) = job.items()
        source = details["source"]
        if source["file"] not in files:
            from .. import functions

            others = [each for each in setup["bindings"] if not each["is_module"]]
            return functions.warm({**setup, "bindings": others})(channel, job)
        folder.skip.update(source["skip"])
        path = os.path.join(folder.path, source["file"])
        folder.install(os.path.dirname(path))
        if kind == "serve":
            jobs.serve(channel, folder, bindings)
        elif kind == "test":
            jobs.test(channel, folder, bindings, path, details)
        else:
            jobs.probe(channel, folder, bindings, path, is_suite=source["file"] in suites)

    return run
