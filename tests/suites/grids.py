"""Code that takes and returns numpy's arrays."""

import numpy as np


class Board:
    def __init__(self, cells):
        self.cells = cells

    def total(self):
        return self.cells.sum()


def identity(size):
    return np.eye(size)


def normalised(vector):
    if not isinstance(vector, np.ndarray):
        raise TypeError("not an array")
    return vector / np.linalg.norm(vector)


def inverse(grid):
    return np.linalg.inv(grid)


def clip(grid, most):
    grid[grid > most] = most
    return grid


def row(grid, index):
    return grid[index].copy()


def column(grid, index):
    return grid[:, index]


def twin(value):
    return [value.copy()]
