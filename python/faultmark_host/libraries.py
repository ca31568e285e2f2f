"""Imports libraries before the fork, so that no run pays for them."""

from __future__ import annotations

import os

TYPE_CHECKING = False
if TYPE_CHECKING:
    from collections.abc import Iterable

# Only what is known to do nothing when imported. Anything else is imported by each run.
_HARMLESS = """
    abc argparse array ast asyncio base64 bisect calendar cmath codecs collections collections.abc
    contextlib copy csv dataclasses datetime decimal difflib doctest enum filecmp fnmatch fractions
    functools getpass glob hashlib heapq importlib importlib.util inspect io itertools json logging
    math numbers operator pathlib pickle platform pprint queue re secrets shutil statistics string
    struct subprocess tempfile textwrap threading time timeit tkinter traceback turtle types typing
    unicodedata unittest unittest.mock uuid warnings numpy numpy.random pytest
""".split()


def preload(modules: Iterable[str]) -> None:
    """Call while the submission is not on `sys.path`."""
    # A thread would not survive the fork.
    os.environ["OPENBLAS_NUM_THREADS"] = "1"
    for name in sorted(set(modules).intersection(_HARMLESS)):
        try:
            __import__(name)
        except Exception:
            # The student's own import statement fails in the same way, and is reported there.
            continue
