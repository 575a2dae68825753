import re
from pathlib import Path

import pytest

from auricle.host import AuricleError
from auricle.host.images import labels

TWO_PEOPLE = [
    *("p1_1 p2_1", "p1 p2", "a b", "01-1 02-1", "01-left 02-left", "ear1_1 ear2_1", "img_01_1 img_02_1"),
    *("李_1 王_1", "김_1 박_1", "राम_1 रीमा_1", "Иван Пётр", "IMG_0001_ann IMG_0002_bo", "ann IMG_0001", "ada1 abe1"),
]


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
        ("3027_1.png 123456_1.png 100_1.png 100_left2.png", None, {"100": 2, "123456": 1, "3027": 1}),
        ("001_loose1.jpg 001_ring1.jpg 118_a1.jpg 118_b2.jpg", None, {"001": 2, "118": 2}),
        ("7_ann_1.jpg 7_ann_2.jpg 8_bo.jpg", None, {"7": 2, "8": 1}),
        ("Val/1.jpg Val/2.jpg Day/1.jpg", None, {"Val": 2, "Day": 1}),
        ("staff/person-a/IMG_1234.jpg staff/person-a/IMG_1235.jpg", None, {"person-a": 2}),
        ("김민수/김민수_1.jpg 김민수/2.jpg 李/1.jpg", None, {"김민수": 2, "李": 1}),
        ("p1/p1_1.jpg p1/p1_2.jpg subject-02/x_1.jpg subject-02/x_2.jpg", None, {"p1": 2, "subject-02": 2}),
        ("a/PXL_20270102_101500123.MP.jpg a/IMG-20270102-WA0001.jpg a/20270102_101500.jpg", None, {"a": 3}),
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
        ("2027_01_02.jpg 2027_01_03.jpg", None, "may be a date"),
        ("2024_ann.jpg 2024_bo.jpg", None, "2024 may be a date"),
        ("2024_ann.jpg", None, "2024 may be a date"),
        ("202401_1.jpg 202401_2.jpg", None, "may be a date"),
        ("12_ann.jpg 12_bo.jpg", None, "start with 12 may be two people's"),
        ("0315_p1.jpg 0315_p2.jpg", None, "start with 0315 may be two people's"),
        ("7_민수.jpg 7_지우.jpg", None, "start with 7 may be two people's"),
        *[
            (f"clinic/{one}.jpg clinic/{other}.jpg ann/1.jpg", None, "may be two people's")
            for one, other in map(str.split, TWO_PEOPLE)
        ],
        ("visit1/1.jpg visit2/1.jpg", None, "'visit1' is not named like"),
        ("2024/1.jpg 2025/1.jpg", None, "'2024' is not named like"),
        ("DCIM/Camera/IMG_0001.jpg DCIM/Camera/IMG_0002.jpg", None, "'Camera' is not named like"),
        ("photos/1.jpg photos/2.jpg", None, "'photos' is not named like"),
        ("02_01_2027.jpg", None, "may be a date"),
        ("2027_0102_101500.jpg", None, "may be a date"),
        ("20270102_101500.jpg", None, "does not start like 001_"),
        ("270102_1015.jpg", None, "may be a date"),
        ("270102_ann.jpg 270102_bob.jpg", None, "may be a date"),
        ("2027_01_ann.jpg 2027_01_bob.jpg", None, "may be a date"),
        ("02_01_27_a.jpg 02_01_27_b.jpg", None, "may be a date"),
        ("staff/ann_1.jpg staff/bob_1.jpg", None, "ann.*bob.* may be two people's"),
        ("north/ann.jpg north/bob.jpg south/ann.jpg", None, "ann.*bob.* may be two people's"),
        ("staff/s1_1.jpg staff/s2_1.jpg", None, "s1_1.*s2_1.* may be two people's"),
        ("ann/1_left.jpg ann/2_right.jpg", "ann", "count one person's pictures"),
        ("100_1234.JPG 100_1235.JPG", None, "a camera's number"),
        ("100APPLE/IMG_1.jpg 101APPLE/IMG_2.jpg", None, "'100APPLE' is not named like"),
        ("DCIM/100_PANA/P1.jpg", None, "'100_PANA' is not named like"),
        ("2027-01-02/1.jpg 2027-01-03/1.jpg", None, "not named like a person"),
        ("train/a.jpg test/a.jpg", None, "not named like a person"),
        ("a/left/1.jpg b/left/1.jpg", None, "not named like a person"),
        ("north/001/1.jpg south/001/1.jpg", None, "has the same name"),
        ("x.jpg a/1.jpg", None, "x.jpg: .*beside folders"),
        ("a/001_1.jpg a/002_1.jpg b/003_1.jpg", None, "may be two people's"),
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
    [
        ("ann/left/1.jpg ann/right/1.jpg bob/left/1.jpg", -1),
        ("staff/ann_1.jpg staff/ann_2.jpg staff/bob.jpg", 0),
        ("2024_ann_1.jpg 2024_ann_2.jpg 2024_bob.jpg", 1),
    ],
)
def test_a_refusal_offers_a_pattern_that_works(label, files, offer):
    with pytest.raises(AuricleError) as refusal:
        label(files)
    assert label(files, pattern=re.findall("--pattern '(.*?)'", str(refusal.value))[offer]) == {"ann": 2, "bob": 1}
