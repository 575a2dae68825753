import numpy as np
import pytest
from PIL import Image

from auricle.host import Gallery, PictureError
from auricle.host.synthetic import ear

OWN, ANOTHER = 5, 0  # two people who are not alike


def loose(person, picture, size=(240, 300)):
    """As another camera would frame it, with the ear far from filling the picture."""
    across, down = (size[0] - 144) // 2, (size[1] - 192) // 2
    return np.pad(
        ear(person, picture), ((down, down), (across, across)), "linear_ramp", end_values=((60, 90), (70, 120))
    )


@pytest.mark.parametrize(
    ("first", "later", "refused"),
    [
        (ear(OWN), ear(OWN, 1), False),
        (ear(OWN), ear(ANOTHER), True),
        (ear(OWN), loose(OWN, 1), False),
        (ear(OWN), loose(ANOTHER, 1), True),
        (ear(OWN), loose(ANOTHER, 1)[:, ::-1], True),
        (ear(OWN), loose(OWN, 1)[:, ::-1], False),
        (ear(OWN), ear(ANOTHER)[:, ::-1], False),  # it may be their other ear, which need not be alike
        (ear(OWN), ear(ANOTHER, size=(150, 200)), False),  # two close cuts may be of anything
        ([ear(OWN), ear(ANOTHER)], ear(ANOTHER, 1), False),
    ],
)
def test_a_guessed_name_is_refused_for_an_ear_that_is_clearly_anothers(first, later, refused):
    gallery, errors = Gallery(), []
    gallery.enroll("001", first)
    gained = gallery.enroll_many({"001": later, "002": ear(20)}, guessed=True, on_bad=errors.append)
    assert (len(errors), "001" in gained) == (refused, not refused)


def test_only_a_guess_is_doubted(auricle, tmp_path):
    gallery, folder = tmp_path / "g", tmp_path / "later"
    folder.mkdir()
    Image.fromarray(ear(ANOTHER)).save(folder / "001_a.png")
    Gallery(gallery).enroll("001", ear(OWN))
    before = gallery.read_bytes()

    result = auricle("enroll", gallery, folder)
    assert (result.exit_code, result.stderr.count("\n")) == (2, 1)
    assert "--id 001 if it is the same person" in result.stderr
    with pytest.raises(PictureError, match="--id"):
        Gallery(gallery).enroll_many(folder)
    assert gallery.read_bytes() == before
    for option in ["--id", "001"], ["--pattern", r"\d+"]:
        gallery.write_bytes(before)
        assert auricle("enroll", gallery, folder, *option).stdout == "001: 1 picture added (2 in all)\n"


def test_a_new_name_may_bring_unlike_ears():
    assert Gallery().enroll_many({"001": [ear(OWN), ear(ANOTHER)]}, guessed=True) == {"001": 2}
