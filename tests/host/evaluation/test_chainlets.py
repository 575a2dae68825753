import numpy as np

from auricle.host.evaluation.chainlets import chainlets, pooled_chainlets

CELLS = np.random.default_rng(0).integers(0, 29, (2, 4, 3, 8), np.uint8)


def test_a_block_is_its_four_cells_at_unit_length():
    blocks, pooled = chainlets(CELLS), pooled_chainlets(CELLS)
    assert (blocks.shape, pooled.shape) == ((2, 3, 2, 32), (2, 3, 2, 8))
    for frame, row, column in np.ndindex(2, 3, 2):
        four = CELLS[frame, row : row + 2, column : column + 2].astype(float)
        total = four.sum(axis=(0, 1))
        np.testing.assert_allclose(blocks[frame, row, column], four.ravel() / np.linalg.norm(four), rtol=1e-6)
        np.testing.assert_allclose(pooled[frame, row, column], total / np.linalg.norm(total), rtol=1e-6)


def test_a_block_without_edges_stays_zero():
    assert not chainlets(np.zeros((2, 2, 8), np.uint8)).any()
