"""Uses numpy's arrays as it would in one process."""

import grids
import numpy as np


def test_results_are_arrays():
    result = grids.identity(2)
    assert type(result) is np.ndarray and result.dtype == np.float64
    np.testing.assert_array_equal(result, [[1, 0], [0, 1]])
    np.testing.assert_allclose(grids.normalised(np.array([3, 4])), [0.6, 0.8])


def test_arrays_keep_their_type():
    for array in (
        np.array([True, False]),
        np.array(["ab", "c"]),
        np.array([1j, np.nan]),
        np.array(["2020-02-29"], "datetime64[D]"),
        np.arange(6, dtype=">u2").reshape(2, 3).T,
        np.zeros((0, 3)),
        np.array(5),
    ):
        (back,) = grids.twin(array)
        assert (back.dtype, back.shape) == (array.dtype, array.shape)
        np.testing.assert_array_equal(back, array)


def test_errors_keep_their_class():
    np.testing.assert_raises(np.linalg.LinAlgError, grids.inverse, np.zeros((2, 2)))


def test_changes_in_place():
    grid = np.arange(10_000).reshape(100, 100)
    assert grids.clip(grid, 5) is grid and grid.max() == 5
    grids.clip(grid[::2], 1)
    assert grid[:2].max(axis=1).tolist() == [1, 5]


def test_an_object_shares_its_array():
    board = grids.Board(np.zeros(3))
    board.cells[0] = 2
    assert board.total() == 2


def test_views_and_copies():
    grid = np.arange(6).reshape(2, 3)
    grids.row(grid, 0)[0] = 9
    grids.column(grid, 1)[:] = 7
    assert grid.tolist() == [[0, 7, 2], [3, 7, 5]]


def test_other_arrays_are_handles():
    assert grids.identity(600).trace() == 600
    assert grids.twin(np.array([None, "a"]))[0].tolist() == [None, "a"]
