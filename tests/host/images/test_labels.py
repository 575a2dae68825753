import re
from pathlib import Path

import pytest

from auricle.host import AuricleError
from auricle.host.images import labels


@pytest.fixture
def label(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)

    def label(files, paths=None, **options):
        for file in map(Path("crew").joinpath, files.split()):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.touch()
        people = labels.label([Path("crew", path) for path in (paths or ".").split()], **options)
        return {name: len(theirs) for name, theirs in people.items()}

    return label


@pytest.mark.parametrize(
    ("files", "paths", "people"),
    [
        ("001_1.bmp 001_2.bmp 017_left_ear.jpg 1_1.png", None, {"001": 2, "017": 1, "1": 1}),
        ("001_1.bmp 002_1.bmp", "001_1.bmp 001_1.bmp", {"001": 1}),
        ("2027_1.png 123456_1.png 100_1.png", None, {"100": 1, "123456": 1, "2027": 1}),
        ("a/IMG_1234.jpg a/2027_01_02.jpg b/2027_01_02.jpg", None, {"a": 2, "b": 1}),
        ("a/1.jpg b/1.jpg", "a b", {"a": 1, "b": 1}),
        ("a/1.jpg b/1.jpg", "a/1.jpg b/1.jpg", {"a": 1, "b": 1}),
        ("a/left.jpg a/right.jpg", None, {"a": 2}),
        ("zoe/zoe_1.jpg zoe/Zoe-2.jpg", "zoe", {"zoe": 2}),
        ("001/001_1.jpg 001/001_2.jpg 002/002_1.jpg", None, {"001": 2, "002": 1}),
        ("a/001_1.jpg a/001_2.jpg b/002_1.jpg", None, {"a": 2, "b": 1}),
        ("a/left.jpg a/front_2.jpg a/DSC_0001.JPG a/IMG_2.jpg a/P1000123.JPG b/1.jpg", None, {"a": 5, "b": 1}),
        ("s1/s1_1.jpg s1/s1-left.jpg s1/3f2a9c1e-77aa-4bcd.jpg s1/e0c1d2b3a4.jpg", None, {"s1": 4}),
        ("000101_1.jpg 001_indoor.jpg 001_outdoor.jpg", None, {"000101": 1, "001": 2}),
        ("1_left.jpg 2_left.jpg", None, {"1": 1, "2": 1}),
        ("12345678/1.jpg 87654321/1.jpg", None, {"12345678": 1, "87654321": 1}),
    ],
)
def test_safe_guesses(label, files, paths, people):
    assert label(files, paths) == people


@pytest.mark.parametrize(
    ("files", "paths", "reason"),
    [
        ("IMG_1234.jpg IMG_1235.jpg", None, "does not start like 001_"),
        ("a.jpg b.jpg", None, "does not start like 001_"),
        ("001_1.jpg b.jpg", None, "b.jpg: .*does not start like 001_"),
        ("a/1.jpg", "a/1.jpg", "does not start like 001_"),
        ("1234567_1.jpg", None, "does not start like 001_"),
        ("2027_01_02.jpg 2027_01_03.jpg", None, "is a date"),
        ("02_01_2027.jpg", None, "is a date"),
        ("2027_0102_101500.jpg", None, "is a date"),
        ("20270102_101500.jpg", None, "is a date"),
        ("270102_1015.jpg", None, "is a date"),
        ("270102_ann.jpg 270102_bob.jpg", None, "is a date"),
        ("2027_01_ann.jpg 2027_01_bob.jpg", None, "is a date"),
        ("02_01_27_a.jpg 02_01_27_b.jpg", None, "is a date"),
        ("staff/ann_1.jpg staff/bob_1.jpg", None, "'ann' and 'bob' in one folder"),
        ("north/ann.jpg north/bob.jpg south/ann.jpg", None, "'ann' and 'bob' in one folder"),
        ("staff/s1_1.jpg staff/s2_1.jpg", None, "'s1' and 's2' in one folder"),
        ("ann/1_left.jpg ann/2_right.jpg", "ann", "count one person's pictures"),
        ("100_1234.JPG 100_1235.JPG", None, "a camera's"),
        ("100APPLE/IMG_1.jpg 101APPLE/IMG_2.jpg", None, "'100APPLE' is named like"),
        ("DCIM/100_PANA/P1.jpg", None, "'100_PANA' is named like"),
        ("2027-01-02/1.jpg 2027-01-03/1.jpg", None, "is named like a date"),
        ("train/a.jpg test/a.jpg", None, "a shared one"),
        ("a/left/1.jpg b/left/1.jpg", None, "a shared one"),
        ("north/001/1.jpg south/001/1.jpg", None, "has the same name"),
        ("x.jpg a/1.jpg", None, "x.jpg: .*beside folders"),
        ("a/001_1.jpg a/002_1.jpg b/003_1.jpg", None, "disagree"),
        ("a/1_left.jpg b/1_left.jpg", None, "disagree"),
    ],
)
def test_a_guess_that_might_merge_people_is_refused_with_the_choices(label, files, paths, reason):
    with pytest.raises(AuricleError, match=f"{reason}.*--pattern"):
        label(files, paths)


@pytest.mark.parametrize(
    ("options", "people"),
    [
        ({"name": "x"}, {"x": 3}),
        ({"pattern": r"^(\d+)_"}, {"1": 2, "2": 1}),
        ({"pattern": "([^/]+)/[^/]+$"}, {"a7": 2, "b": 1}),
        ({"pattern": r"(\d)_(?P<id>[a-z]+)"}, {"left": 2, "right": 1}),
        ({"pattern": r"\d"}, {"1": 2, "2": 1}),
    ],
)
def test_what_the_user_says_comes_first(label, options, people):
    assert label("a7/1_left.jpg a7/2_right.jpg b/1_left.jpg", **options) == people


@pytest.mark.parametrize(("pattern", "cause"), [("(", "not a regular expression"), (r"\d", "x.jpg: .*finds no name")])
def test_a_pattern_must_name_every_file(label, pattern, cause):
    with pytest.raises(AuricleError, match=cause):
        label("a7/1.jpg a7/x.jpg", pattern=pattern)


@pytest.mark.parametrize(
    ("files", "offer"),
    [("ann/left/1.jpg ann/right/1.jpg bob/left/1.jpg", -1), ("staff/ann_1.jpg staff/ann_2.jpg staff/bob.jpg", 0)],
)
def test_a_refusal_offers_a_pattern_that_works(label, files, offer):
    with pytest.raises(AuricleError) as refusal:
        label(files)
    assert label(files, pattern=re.findall("--pattern '(.*?)'", str(refusal.value))[offer]) == {"ann": 2, "bob": 1}


def test_a_name_has_one_spelling():
    assert labels.normalise(" Zoe\u0308 ") == "Zoë"


@pytest.mark.parametrize("name", ["", " ", "a\nb", "\x1b[2J", "\udcff", "x" * 201, 7])
def test_a_name_that_cannot_be_shown_is_refused(name):
    with pytest.raises(AuricleError, match="name"):
        labels.normalise(name)
