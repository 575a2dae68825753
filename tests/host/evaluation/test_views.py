import numpy as np
import pytest

from auricle.host.evaluation.views import frame_size, pose_grid, views, whole
from auricle.hw.config import CoreConfig


def centre_of_mass(frame):
    y, x = np.indices(frame.shape)
    return np.average(x, weights=frame) + 0.5, np.average(y, weights=frame) + 0.5


@pytest.mark.parametrize("zoom", [1, 7])
@pytest.mark.parametrize(
    ("pose", "place"),
    [((0, 0, 0, 1), (42, 32)), ((3, -2, 0, 1), (45, 30)), ((0, 0, 90, 1), (32, 22)), ((0, 0, 0, 1.5), (47, 32))],
)
def test_a_spot_lands_where_the_box_and_the_pose_put_it(zoom, pose, place):
    picture = np.zeros((40, 60), np.uint8)
    picture[19:21, 30:32] = 255
    box = tuple(zoom * side for side in (10, 4, 32, 32))
    frames = views(picture.repeat(zoom, 0).repeat(zoom, 1), box, (64, 64), np.array([pose], float))
    assert centre_of_mass(frames[0]) == pytest.approx(place, abs=0.2)


def test_fine_detail_is_averaged_and_not_skipped():
    stripes = np.tile(np.array([0, 0, 255], np.uint8), (96, 32))
    assert np.unique(views(stripes, whole(stripes), (32, 32), pose_grid())).tolist() == [85]


@pytest.mark.parametrize("sides", [(50, 180), (272, 204), (384, 1), (1, 384)])
@pytest.mark.parametrize("multiple", [8, 16])
def test_frames_fit_the_default_core(sides, multiple):
    width, height = frame_size([(0, 0, *sides)], 11000, multiple)
    CoreConfig().check_frame(width, height)
    assert width % multiple == height % multiple == 0
    assert (width < height) == (sides[0] < sides[1])
