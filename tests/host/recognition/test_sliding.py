import numpy as np
import pytest

from auricle.host.recognition import sliding
from auricle.host.recognition.chainlets import unit

# Two poses, each of 8×6 blocks at every half cell.
DENSE = unit(np.random.default_rng(0).normal(size=(2, 16, 12, 32)))
FRAMES = np.stack([pose[down::2, right::2] for pose in DENSE for down in (0, 1) for right in (0, 1)])


@pytest.mark.parametrize(("pose", "down", "right"), [(0, 0, 0), (1, 1, 0), (1, -3, 3), (0, 3, -3)])
def test_a_template_is_found_at_its_pose_and_place(pose, down, right):
    template = np.roll(DENSE[pose], (-down, -right), axis=(0, 1))[::2, ::2]
    rigid, _ = sliding.block_similarities(sliding.interleave(FRAMES), template[None])[0]
    np.testing.assert_allclose(rigid.reshape(8, 6)[2:-2, 2:-2], 1, atol=1e-5)


def test_only_the_elastic_row_follows_a_block_that_moved_and_it_pays_for_that():
    template = DENSE[0, ::2, ::2].copy()
    template[3, 3] = DENSE[0, 7, 6]
    rigid, elastic = sliding.block_similarities(sliding.interleave(FRAMES), template[None])[0].reshape(2, 8, 6)
    assert rigid[3, 3] < 0.5
    assert 0.9 < elastic[3, 3] < 0.99
