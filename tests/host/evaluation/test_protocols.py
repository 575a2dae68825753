from pathlib import Path

import pytest

from auricle.host import AuricleError
from auricle.host.evaluation.dataset import Dataset
from auricle.host.evaluation.protocols import Protocol

COUNTS = {"a": 4, "b": 3, "c": 2, "d": 1, "e": 5, "f": 3}
PEOPLE = {name: [Path(f"{name}{index}") for index in range(count)] for name, count in COUNTS.items()}
FOLDER = Dataset("", Path(), PEOPLE)
GIVEN = Dataset("", Path(), PEOPLE, {"b": [Path("b9")], "z": [Path("z9")]})


def uses(split):
    enrolled = [(file, name) for name, files in split.enrolled.items() for file in files]
    return sorted([*enrolled, *split.probes.items()])


def test_the_first_pictures_are_enrolled_and_people_without_a_probe_stay_in_the_gallery():
    (split,) = Protocol(enroll=3).closed(FOLDER)
    assert split.enrolled == {name: files[:3] for name, files in PEOPLE.items()}
    assert split.probes == {Path("a3"): "a", Path("e3"): "e", Path("e4"): "e"}


@pytest.mark.parametrize("splits", [None, 20])
def test_every_picture_is_used_once_and_under_its_owner(splits):
    protocol = Protocol(splits=splits)
    for split in protocol.closed(FOLDER) + protocol.open(FOLDER):
        assert uses(split) == [(file, name) for name, files in PEOPLE.items() for file in files]


def test_random_splits_follow_their_seed():
    splits = Protocol(splits=5).closed(FOLDER)
    assert splits == Protocol(splits=5).closed(FOLDER) != Protocol(splits=5, seed=1).closed(FOLDER)
    assert len({frozenset(split.probes) for split in splits}) == 5
    assert len({tuple(split.enrolled) for split in splits}) > 1
    assert {len(split.probes) for split in splits} == {7}


@pytest.mark.parametrize(("share", "enrolled"), [(0.001, 5), (0.5, 3), (0.999, 1)])
def test_an_open_split_always_has_a_stranger_and_a_mated_probe(share, enrolled):
    for split in Protocol(enroll=4, splits=20, strangers=share).open(FOLDER):
        assert len(split.enrolled) == enrolled
        assert {owner in split.enrolled for owner in split.probes.values()} == {True, False}


def test_a_protocol_that_measures_nothing_is_refused():
    with pytest.raises(AuricleError, match="leaves no probe: try --enroll 4"):
        Protocol(enroll=5).closed(FOLDER)
    with pytest.raises(AuricleError, match="at least two people"):
        Protocol().closed(Dataset("", Path(), {"a": PEOPLE["a"]}))
    with pytest.raises(AuricleError, match="no probe is of a person in the gallery"):
        Protocol().closed(Dataset("", Path(), PEOPLE, {"z": [Path("z9")]}))


@pytest.mark.parametrize("strangers", [0, 0.9])
def test_the_halves_hold_each_person_once_whatever_the_share_of_strangers(strangers):
    protocol = Protocol(splits=3, strangers=strangers)
    assert protocol.halves(FOLDER) == Protocol(splits=3).halves(FOLDER)
    for whole, (one, other) in zip(protocol.closed(FOLDER), protocol.halves(FOLDER), strict=True):
        assert (len(one.enrolled), len(other.enrolled), one.enrolled | other.enrolled) == (3, 3, whole.enrolled)
        assert one.probes == other.probes == whole.probes


def test_given_probes_leave_the_gallery_whole_and_bring_their_own_strangers():
    (closed,), (opened,) = Protocol().closed(GIVEN), Protocol().open(GIVEN)
    assert closed.enrolled == opened.enrolled == PEOPLE
    assert (closed.probes, opened.probes) == ({Path("b9"): "b"}, {Path("b9"): "b", Path("z9"): "z"})
    (fewer,) = Protocol(enroll=1, strangers=0.99).open(GIVEN)
    assert fewer.enrolled == {"b": [Path("b0")]}
