"""A suite that pytest runs once before any fork, so that no run pays for a first use."""

from __future__ import annotations

from collections.abc import Iterator

import pytest


@pytest.fixture
def rehearsed_numbers() -> Iterator[list[int]]:
    yield []


@pytest.mark.parametrize(("place", "word"), [(0, "first"), (-1, "last")])
@pytest.mark.parametrize("extra", [0, 1.5])
def test_errors(rehearsed_numbers: list[int], place: int, word: str, extra: float) -> None:
    with pytest.raises(IndexError, match="range"):
        print(rehearsed_numbers[place], word, extra)


class TestMethods:
    def test_closeness(self) -> None:
        assert 0.1 + 0.2 == pytest.approx(0.3)
