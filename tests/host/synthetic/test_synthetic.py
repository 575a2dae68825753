import numpy as np
import pytest

from auricle.host.recognition import screening
from auricle.host.synthetic import ear


def likeness(first, second):
    return np.corrcoef(first.ravel(), second.ravel())[0, 1]


def test_the_arguments_alone_decide_the_picture():
    assert np.array_equal(ear(3, 1, seed=2), ear(3, 1, seed=2))
    pictures = [ear(3, 1, seed=2), ear(4, 1, seed=2), ear(3, 2, seed=2), ear(3, 1, seed=3)]
    assert len({picture.tobytes() for picture in pictures}) == 4


def test_an_unposed_ear_is_the_same_in_every_picture():
    assert np.array_equal(ear(3, 0, posed=False), ear(3, 5, posed=False))


@pytest.mark.parametrize("size", [(8, 8), (48, 176), (256, 96), (900, 1200)])
def test_any_size_can_be_drawn(size):
    picture = ear(0, size=size)
    assert (picture.shape, picture.dtype) == (size[::-1], np.uint8)
    assert picture.std() > 5


def test_a_larger_picture_shows_the_same_ear():
    small, large = ear(2, size=(144, 192)), ear(2, size=(576, 768)).reshape(192, 4, 144, 4).mean(axis=(1, 3))
    assert likeness(small, large) > 0.97 > likeness(ear(5), large)


def test_the_canal_is_dark_and_on_the_side_of_the_face():
    middle = np.mean([ear(person, posed=False) for person in range(12)], axis=0)[64:128, 40:104]
    row, column = np.unravel_index(middle.argmin(), middle.shape)
    assert row > 32 and column > 40


def test_no_ear_is_taken_for_a_blank_or_for_noise():
    assert not any(screening.flaw(ear(person, person)) for person in range(40))


def test_a_tiny_size_is_refused():
    with pytest.raises(ValueError, match="at least 8"):
        ear(0, size=(4, 100))
