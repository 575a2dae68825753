import pytest

from auricle.host import Gallery
from auricle.host.gallery import duplicates, index
from auricle.host.synthetic import ear

PEOPLE = {f"{person:03}": [ear(person, 0), ear(person, 1)] for person in range(12)}
STRICT = 1e-4  # so that no two of the others are alike by chance


@pytest.fixture
def gallery(tmp_path):
    gallery = Gallery(tmp_path / "g")
    gallery.enroll_many(PEOPLE)
    return gallery


@pytest.mark.parametrize("shortlist", [9, 20])
def test_each_pair_is_listed_once_best_first(shortlist, gallery, monkeypatch):
    monkeypatch.setattr(index, "SHORTLIST_PICTURES", 1)
    monkeypatch.setattr(index, "SHORTLIST_PEOPLE", shortlist)
    monkeypatch.setattr(duplicates, "_AT_ONCE", 5)
    assert gallery.duplicates(false_match_rate=STRICT) == []
    gallery.enroll_many({"again": ear(3, 2), "mirrored": ear(7, 2)[:, ::-1], "thrice": ear(3, 3)})
    pairs = gallery.duplicates(false_match_rate=STRICT)
    expected = [("003", "again"), ("003", "thrice"), ("007", "mirrored"), ("again", "thrice")]
    assert sorted(pair.ids for pair in pairs) == expected
    assert [pair.score for pair in pairs] == sorted((pair.score for pair in pairs), reverse=True)


def test_nobody_and_one_person_have_no_duplicates():
    gallery = Gallery()
    gallery.enroll("a", PEOPLE["001"])
    assert gallery.duplicates() == []
    gallery.enroll("b", ear(1, 2))
    assert [pair.ids for pair in gallery.duplicates()] == [("a", "b")]
    gallery.remove("a"), gallery.remove("b")
    assert gallery.duplicates() == []


def test_only_a_stored_gallery_advises_a_command(tmp_path, caplog):
    for path in (None, tmp_path / "stored"):
        caplog.clear()
        Gallery(path).enroll_many({"a": PEOPLE["001"], "b": ear(1, 2)})
        assert "b seems to be a" in caplog.text
        assert ("rename --merge" in caplog.text) == bool(path)


def test_a_writer_gets_in_during_the_search(gallery, tmp_path, monkeypatch):
    def progress(starts, label, *_, **__):
        for start in starts:
            yield start
            if (label, start) == ("searching", 0):
                Gallery(tmp_path / "g").remove("again")

    gallery.enroll_many({"again": ear(3, 2), "twice": ear(7, 2)})
    monkeypatch.setattr(duplicates, "_AT_ONCE", 5)
    monkeypatch.setattr(duplicates.batch, "progress", progress)
    assert [pair.ids for pair in gallery.duplicates(false_match_rate=STRICT)] == [("007", "twice")]


def test_a_new_name_for_a_known_ear_is_enrolled_with_a_notice(gallery, caplog):
    told = []
    gallery.enroll_many({"new": [ear(50), ear(50, 1)], "002": ear(2, 2)}, on_duplicate=told.append)
    assert told == []
    gallery.enroll_many({"ann": [ear(3, 2), ear(3, 3)], "bo": ear(60), "cy": ear(60, 1)}, on_duplicate=told.append)
    assert sorted(pair.ids for pair in told) == [("003", "ann"), ("bo", "cy")]
    assert caplog.text.count("ann seems to be 003") == 1
    assert gallery.people()["ann"] == 2


def test_a_large_enrolment_checks_its_first_people_and_says_so(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(duplicates, "NEWCOMERS", 4)
    caplog.set_level("INFO", "auricle")
    told = []
    gallery = Gallery(tmp_path / "large")
    gallery.enroll_many({**PEOPLE, "early": ear(1, 2), "late": ear(9, 2)}, on_duplicate=told.append)
    assert [pair.ids for pair in told] == [("001", "early")]
    assert "`auricle duplicates` to check the last 12 new people" in caplog.text
