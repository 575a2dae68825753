import numpy as np
import pytest

from auricle.host import AuricleError, Gallery
from auricle.host.synthetic import ear

ARRIVALS = [("a", ear(1)), ("b", ear(2)), ("c", ear(1, 1)), ("d", ear(4)), ("a", ear(1, 2)), ("b", ear(2, 1))]


def enrolled(arrivals):
    gallery = Gallery()
    gallery.enroll_many(arrivals)
    return gallery


def contents(gallery):
    return list(gallery.people().items()), gallery.scores(ear(1, 3)), gallery.explain(ear(1, 1)).likenesses[0].number


@pytest.mark.parametrize(("old", "new"), [("b", "Zoë"), ("a", "c"), ("c", "a")])
def test_renaming_is_as_if_the_name_had_been_right_from_the_start(old, new):
    gallery, expected = enrolled(ARRIVALS), enrolled((new if name == old else name, each) for name, each in ARRIVALS)
    assert gallery.rename(old, new, merge=True) == expected.people()[new]
    assert contents(gallery) == contents(expected)


def test_a_new_name_is_stored_in_one_spelling():
    gallery = enrolled(ARRIVALS[:2])
    gallery.rename("a", " Zoe\u0308 ")
    with pytest.raises(AuricleError, match="Zoë is enrolled already"):
        gallery.rename("b", "Zoe\u0308")
    assert list(gallery.people()) == ["Zoë", "b"]


def test_a_person_keeps_their_place_until_their_last_picture_goes():
    gallery = enrolled(ARRIVALS)
    assert gallery.remove("a", picture=1) == 1
    assert contents(gallery) == contents(enrolled([ARRIVALS[4], *ARRIVALS[1:]]))
    assert gallery.remove("a", picture=np.int64(1)) == 0
    gallery.enroll(*ARRIVALS[0])
    assert contents(gallery) == contents(enrolled([*ARRIVALS[1:4], ARRIVALS[5], ARRIVALS[0]]))


@pytest.mark.parametrize("picture", [0, 3, -1, "1", 1.5, True])
def test_a_wrong_number_removes_nothing(picture):
    gallery = enrolled(ARRIVALS[::4])
    with pytest.raises(AuricleError, match="numbered from 1 to 2"):
        gallery.remove("a", picture=picture)
    assert gallery.people() == {"a": 2}
