"""Lists of pictures, in the forms that spreadsheets save."""

import pytest

from auricle.host import AuricleError
from auricle.host.evaluation import lists

PLAIN = "file,person\nears/b.png,José\nears/é.png,007\nears/a.png,José\n"
FORMS = {
    "plain": PLAIN.encode(),
    "Excel's UTF-8": PLAIN.replace("\n", "\r\n").encode("utf-8-sig"),
    "Excel in Western Europe": PLAIN.replace(",", ";").replace("/", "\\").encode("cp1252"),
    "Excel's Unicode text": PLAIN.replace(",", "\t").encode("utf-16"),
    "Macintosh line ends": PLAIN.replace("\n", "\r").encode(),
    "a title and empty rows": ("sep=,\nEars; first visit,\n,\n" + PLAIN.replace("\n", ",\n,\n")).encode(),
    "typed": 'No, Subject ID , File name\n1, José , "ears/b.png"\n2,007,ears/é.png\n3,Jose\u0301,ears/a.png'.encode(),
    "a row twice": (PLAIN + "ears/b.png,José\n").encode(),
}


@pytest.mark.parametrize("form", FORMS)
def test_every_form_gives_the_same_people_in_the_lists_order(form, tmp_path):
    (tmp_path / "list.csv").write_bytes(FORMS[form])
    ears = tmp_path / "ears"
    assert lists.read(tmp_path / "list.csv") == {"José": [ears / "b.png", ears / "a.png"], "007": [ears / "é.png"]}


@pytest.mark.parametrize(("pattern", "names"), [(None, ["002", "001"]), (r"_(\d)", ["1"])])
def test_files_alone_are_labelled_as_enroll_does(tmp_path, pattern, names):
    for name in ("002_1.png", "001_1.png"):
        (tmp_path / name).touch()
    (tmp_path / "list.csv").write_text("file\n002_1.png\n001_1.png\n")
    assert list(lists.read(tmp_path / "list.csv", pattern)) == names


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("", "no column is headed 'file'"),
        ("a.png,ann\n", "no column is headed 'file'"),
        ("file,who\na.png,ann\n", "no column is headed 'person'"),
        ("file,id,name\na.png,1,ann\n", "'id' and 'name' may each be the person"),
        ("file,person\n", "it lists no picture"),
        ("file,person\na.png,ann\nb.png\n", "line 3: the person is missing"),
        ("file,person\n\n,ann\n", "line 3: the file is missing"),
        ("file,person\na.png,ann\na.png,bo\n", "line 3: a.png is already listed as ann's"),
        ("file,person\na.png,Lee, Ann\n", "line 2: it has more cells than the headings"),
        ("file,person\na.png,an\u200bn\n", "line 2: .* invisible"),
    ],
)
def test_a_doubtful_list_is_refused_with_its_line(tmp_path, text, cause):
    (tmp_path / "list.csv").write_text(text, "utf-8")
    with pytest.raises(AuricleError, match=f"list.csv: {cause}"):
        lists.read(tmp_path / "list.csv")
