import io
import re

import numpy as np
import pytest
from PIL import Image

from auricle.host import Gallery, compare
from auricle.host.synthetic import ear


@pytest.mark.parametrize(("person", "match"), [(1, True), (2, False)])
def test_it_is_verification_in_a_gallery_of_one(person, match):
    gallery = Gallery()
    gallery.enroll("a", ear(1))
    Image.fromarray(ear(1)).save(file := io.BytesIO(), "PNG")
    result = compare(file, ear(person, 1), false_match_rate=0.001)
    expected = gallery.verify("a", ear(person, 1), false_match_rate=0.001)
    assert (bool(result), result.score, result.threshold) == (match, expected.score, expected.threshold)


@pytest.mark.parametrize(("which", "order"), [("first", 1), ("second", -1)])
def test_a_picture_with_two_ears_is_named_with_its_crops(which, order):
    pictures = [np.hstack([ear(1, size=(432, 576)), ear(2, size=(432, 576))]), ear(2, 1)][::order]
    result = compare(*pictures)
    assert not result
    assert result.flaw.startswith(f"the {which} picture: it shows 2 ears")
    crops = sorted(tuple(map(int, crop.split(","))) for crop in re.findall(rf"--crop-{which} ([\d,]+)", result.flaw))
    assert [compare(*pictures, **{f"crop_{which}": crop}).match for crop in crops] == [False, True]
