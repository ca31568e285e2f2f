"""What a course written in Python imports."""

from .checks import assert_distribution, assert_like_reference, fixture_file, raises, reference
from .variants import alternative, fault

__all__ = [
    "alternative",
    "assert_distribution",
    "assert_like_reference",
    "fault",
    "fixture_file",
    "raises",
    "reference",
]
