"""Runs tests with pytest, which is configured once, before any fork."""

from __future__ import annotations

import encodings.unicode_escape  # noqa: F401  (pytest would load it in each run)
import os
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import Any

import pytest
from _pytest.config import _prepareconfig

from . import rehearsal
from .frameworks import Collected, Outcome
from .sources import Folder

# These only report, and reports are the engine's.
_UNUSED_PLUGINS = (
    "cacheprovider doctest faulthandler junitxml pastebin setuponly setupplan stepwise terminal "
    "terminalprogress threadexception unraisableexception"
).split()


class Pytest:
    """Also the plugin that hears how each test went."""

    def __init__(self, root: str, needs_logging: bool) -> None:
        os.environ["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
        unused = _UNUSED_PLUGINS + ([] if needs_logging else ["logging"])
        options = [f"-pno:{name}" for name in unused]
        # Asserts are rewritten as the folder is compiled, and a submission's settings do not count.
        options += ["--assert=plain", "--capture=no", "-c", os.devnull, "--noconftest"]
        self._config: Any = _prepareconfig(
            [*options, "--rootdir", root, "--confcutdir", root, root]
        )
        self._config.pluginmanager.register(self)
        self._config._do_configure()
        self._session = pytest.Session.from_config(self._config)
        self._config.hook.pytest_sessionstart(session=self._session)
        self._items: dict[str, pytest.Item] = {}
        self._outcome = Outcome()
        self._error: BaseException | None = None
        self._rehearse(root)

    def _rehearse(self, root: str) -> None:
        module: Any = pytest.Module.from_parent(self._session, path=Path(root, "@rehearsal.py"))
        module.obj = rehearsal
        self.run(self._keep(self._collect_module(module)).tests, lambda _: None, lambda _: None)
        del vars(self._session)["gethookproxy"]
        self._items, self._session.items = {}, []

    def collect(self, folder: Folder, path: str) -> Collected:
        if folder.conftests(path):
            items = self._collect_folders(path)
        else:
            items = self._collect_module(pytest.Module.from_parent(self._session, path=Path(path)))
        if self._error is not None:
            raise self._error
        return self._keep(items)

    def _keep(self, items: Sequence[pytest.Item]) -> Collected:
        collected = Collected([], [])
        for item in items:
            name = item.nodeid.partition("::")[2]
            self._items[name] = item
            # Only a report would show this, and it takes a search of the source.
            item.location = ("", None, "")
            (collected.skipped if item.get_closest_marker("skip") else collected.tests).append(name)
        return collected

    def _collect_folders(self, path: str) -> Sequence[pytest.Item]:
        # From here on the folder's code may run.
        self._config.pluginmanager._noconftest = False
        self._config.pluginmanager._dirpath2confmods.clear()
        return self._session.perform_collect([path])

    def _collect_module(self, module: pytest.Module) -> Sequence[pytest.Item]:
        """With no conftest.py, there is no need to list folders or to ask which hooks apply."""
        session, hook = self._session, self._config.hook
        vars(session)["gethookproxy"] = lambda _: hook
        session.items = list(session.genitems(module))
        hook.pytest_collection_modifyitems(
            session=session, config=self._config, items=session.items
        )
        return session.items

    def run(
        self, tests: Sequence[str], begin: Callable[[str], None], end: Callable[[Outcome], None]
    ) -> None:
        items = [self._items[name] for name in tests]
        for name, item, following in zip(tests, items, [*items[1:], None]):
            begin(name)
            self._outcome, self._error = Outcome(), None
            try:
                item.ihook.pytest_runtest_protocol(item=item, nextitem=following)
            except (KeyboardInterrupt, pytest.exit.Exception) as error:
                self._outcome = Outcome(error)
            end(self._outcome)

    def pytest_exception_interact(self, node: Any, call: Any) -> None:
        if isinstance(node, pytest.Collector):
            self._error = call.excinfo.value

    def pytest_runtest_makereport(self, item: pytest.Item, call: Any) -> pytest.TestReport:
        """Spares the formatting of a traceback, which takes longer than most suites do."""
        self._error = call.excinfo and call.excinfo.value
        is_skip = isinstance(self._error, pytest.skip.Exception)
        outcome: Any = "skipped" if is_skip else "passed" if self._error is None else "failed"
        return pytest.TestReport(item.nodeid, item.location, {}, outcome, None, call.when)

    def pytest_runtest_logreport(self, report: pytest.TestReport) -> None:
        if report.failed and self._outcome.error is None:
            error = AssertionError(str(report.longrepr)) if self._error is None else self._error
            self._outcome = Outcome(error)
        elif report.skipped:
            self._outcome = self._outcome._replace(is_skipped=True)
