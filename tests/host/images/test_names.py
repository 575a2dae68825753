# ruff: noqa: RUF001
import pytest

from auricle.host import AuricleError
from auricle.host.images import labels
from auricle.host.text import printable

LOOK_ALIKES = {
    "ann\u200b": r"ann\u200b",
    "a\u200dnn": r"a\u200dnn",
    "a\u200cnn": r"a\u200cnn",
    "\u202enna": r"\u202enna",
    "ann\u2066": r"ann\u2066",
    "\ufeffann": r"\ufeffann",
    "an\xadn": r"an\xadn",
    "ann\xa0lee": r"ann\xa0lee",
    "ann\ufe0f": r"ann\ufe0f",
    "an\u034fn": r"an\u034fn",
    "김\u3164": r"김\u3164",
    "ann\U000e0041": r"ann\U000e0041",
    "احمد\u200cزاده": r"احمد\u200cزاده",  # these letters would not join anyway
}
SPELLINGS = [
    "علی\u200cرضا",
    "ශ්\u200dරී",
    "র\u200d্যাব",
    "क्\u200cष",
    "葛\U000e0100城",
    "山田\u3000太郎",
    "שרה",
    r"CORP\u1234",
]


def test_a_name_has_one_spelling():
    assert labels.normalise(" Zoe\u0308 ") == "Zoë"


@pytest.mark.parametrize("name", ["", " ", "a\nb", "\x1b[2J", "\udcff", "x" * 201, 7])
def test_a_name_that_cannot_be_shown_is_refused(name):
    with pytest.raises(AuricleError, match="name"):
        labels.normalise(name)


@pytest.mark.parametrize(("name", "shown"), LOOK_ALIKES.items(), ids=ascii)
def test_an_invisible_character_is_refused_in_a_new_name_and_found_in_a_stored_one(name, shown):
    for typed in name, shown:
        with pytest.raises(AuricleError, match="invisible") as refusal:
            labels.normalise(typed)
        assert shown in str(refusal.value)
        assert labels.sought(typed) == name
    assert printable(name) == shown


@pytest.mark.parametrize("name", SPELLINGS, ids=ascii)
def test_joiners_that_belong_to_a_spelling_are_kept(name):
    assert labels.normalise(name) == labels.sought(name) == printable(name) == name
