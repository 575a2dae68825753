import os

import pytest

from auricle.host import AuricleError, Gallery
from auricle.host.images import nameplates
from auricle.host.synthetic import ear

NAMES = [
    *("zed", "../../up", "/etc/a", "a\\b", ".", "..", ".hidden", "__MACOSX", "left", "2027-01-02", "CON", "Ann", "ann"),
    *("ann~2", "a/b", "a:b", "𠮷" * 200, "अनु", "train", "test"),
]


def test_any_name_is_safe_as_a_folder_and_comes_back(tmp_path):
    gallery, again = Gallery(), Gallery()
    gallery.enroll_many({name: ear(person) for person, name in enumerate(NAMES)})
    gallery.enroll("zed", [ear(0, picture) for picture in range(1, 11)])
    previous = os.umask(0)
    try:
        folders = gallery.export(tmp_path / "out")
    finally:
        os.umask(previous)
    assert list(tmp_path.iterdir()) == [tmp_path / "out"]
    assert set(folders.values()) == set((tmp_path / "out").iterdir())
    assert len({folder.name.casefold() for folder in folders.values()}) == len(NAMES)
    assert [folders[name].name for name in ("zed", "अनु", "CON", "a:b")] == ["zed", "अनु", "CON~1", "a_b~3"]
    assert {path.stat().st_mode & 0o777 for path in tmp_path.rglob("*")} == {0o700, 0o600}

    assert list(again.enroll_many(tmp_path / "out").items()) == list(gallery.people().items())
    assert again.scores(ear(0, 20)) == gallery.scores(ear(0, 20))
    assert again.explain(ear(0, 9)).likenesses[0].number == 10
    assert Gallery().enroll_many(folders["../../up"]) == {"../../up": 1}


def test_an_empty_folder_is_taken_but_not_the_current_one(tmp_path, monkeypatch):
    gallery = Gallery()
    gallery.enroll("a", ear(1))
    with monkeypatch.context() as patch, pytest.raises(AuricleError, match="in use"):
        patch.chdir(tmp_path)
        gallery.export(".")
    assert gallery.export(tmp_path) == {"a": tmp_path / "a"}


@pytest.mark.parametrize("text", [b"", b"\xff", b"[]", b'{"id": "a"}', b'{"position": "1", "id": "a"}'])
def test_a_spoilt_nameplate_is_refused(text, tmp_path):
    gallery = Gallery()
    gallery.enroll("a", ear(1))
    (gallery.export(tmp_path)["a"] / nameplates.FILE).write_bytes(text)
    with pytest.raises(AuricleError, match=r"auricle-person\.json: it must hold"):
        Gallery().enroll_many(tmp_path)
