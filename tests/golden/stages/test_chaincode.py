"""Chain codes against contour tracing, the pattern table and the paper's example."""

import cv2
import numpy as np
import pytest

from auricle.golden import stages

STEPS = [(1, 0), (1, -1), (0, -1), (-1, -1), (-1, 0), (-1, 1), (0, 1), (1, 1)]  # Freeman's codes as (x, y), y down
PATTERNS = ["1100", "1110 0110", "1010", "1011 1001", "0011", "0111 0110", "0101", "1101 1001"]


def histograms(cells):
    return stages.chaincode(np.hstack(cells))[0]


def traced(cell):
    counts = [0] * 8
    for contour in cv2.findContours(np.pad(cell, 1), cv2.RETR_LIST, cv2.CHAIN_APPROX_NONE)[0]:
        points = contour[:, 0].tolist()
        for (x, y), (next_x, next_y) in zip(points, points[1:] + points[:1], strict=True):
            if len(points) > 1:
                counts[STEPS.index((next_x - x, next_y - y))] += 1
    return counts


@pytest.fixture(scope="module")
def cells():
    rng = np.random.default_rng(1)
    return (rng.random((5000, 8, 8)) < rng.random((5000, 1, 1))).astype(np.uint8)


def test_counts_equal_opencvs_traced_contours(cells):
    np.testing.assert_array_equal(histograms(cells), [traced(cell) for cell in cells])


def test_counts_equal_the_pattern_table(cells):
    padded = np.pad(cells, ((0, 0), (1, 1), (1, 1)))
    windows = 8 * padded[:, :-1, :-1] + 4 * padded[:, :-1, 1:] + 2 * padded[:, 1:, :-1] + padded[:, 1:, 1:]
    expected = [np.isin(windows, [int(bits, 2) for bits in code.split()]).sum((1, 2)) for code in PATTERNS]
    np.testing.assert_array_equal(histograms(cells), np.transpose(expected))


def test_cells_do_not_see_each_other(cells):
    frame = cells[:35].reshape(5, 7, 8, 8).swapaxes(1, 2).reshape(40, 56)
    np.testing.assert_array_equal(stages.chaincode(frame).reshape(35, 8), histograms(cells[:35]))


def test_the_papers_example_gains_only_its_closing_step():
    printed = [0, 0, 0, 7, 7, 7, 6, 6, 2, 2, 3, 3, 3, 4, 4]
    x, y = np.cumsum([(0, 0)] + [STEPS[code] for code in printed], axis=0).T
    cell = np.zeros((8, 8), np.uint8)
    cell[y, x] = 1
    assert histograms([cell])[0].tolist() == np.bincount([*printed, 4]).tolist() == [3, 0, 2, 3, 3, 0, 2, 3]


Y, X = np.indices((8, 8))


@pytest.mark.parametrize(
    ("cell", "expected"),
    [
        (X < 0, [0] * 8),
        (X + Y == 0, [0] * 8),
        (X >= 0, [7, 0] * 4),
        (Y % 2 == 0, [28, 0, 0, 0] * 2),
        (X % 2 == 1, [0, 0, 28, 0] * 2),
        ((X + Y) % 2 == 0, [0, 24, 0, 25] * 2),
        ((X + Y) % 2 == 1, [0, 25, 0, 24] * 2),
    ],
    ids=["empty", "dot", "full", "rows", "columns", "checkerboard", "other checkerboard"],
)
def test_extreme_cells(cell, expected):
    cell = cell.astype(np.uint8)
    assert histograms([cell])[0].tolist() == traced(cell) == expected
