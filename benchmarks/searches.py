"""Many searches of many drawn galleries, from one table of similarities.

A template owes nothing to its gallery, so each pair of pictures is matched once, by the product's recogniser. Each
search then goes through the product's cohort, shortlist and scoring. `check` holds the result to a real `Gallery`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import product
from pathlib import Path
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from auricle.golden import Config
from auricle.host import Gallery, batch
from auricle.host.engines import GoldenEngine
from auricle.host.gallery import index, learning
from auricle.host.images import Picture, whole
from auricle.host.recognition import scoring
from auricle.host.recognition.methods import Method
from auricle.host.recognition.prior import shipped
from auricle.host.recognition.recogniser import Probe, Recogniser
from auricle.host.recognition.scoring import Floats, Standing
from auricle.host.recognition.templates import Sketches, Stack, joined, sketch
from benchmarks.conditions import REAL, SHARE_PEOPLE, condition

Person = tuple[str, str]
"""A condition, and a name in it."""

ALONE = (1, 5, 32)
AMONG = ((1, 8), (2, 8), (1, 16), (2, 16), (6, 48))
GALLERIES, STRANGERS = 24, 100  # in a cell at least, and of each gallery


class Cell(NamedTuple):
    """So many `people` of a condition, alone or beside `others` of another."""

    condition: str
    people: int
    other: str | None = None
    others: int = 0
    first: bool = True

    def __str__(self) -> str:
        among = f" among {self.others} {self.other}, enrolled {'first' if self.first else 'last'}" if self.other else ""
        return f"{self.people} {self.condition}{among}"


def galleries(cell: Cell) -> int:
    """A rate rests on a few alike pairs, so the cells that match the most strangers get the most galleries."""
    return GALLERIES * (5 if cell.people > 2 else 2 if not cell.other else 1)


def cells(name: str) -> Iterator[Cell]:
    yield from (Cell(name, people) for people in ALONE)
    for other in REAL:
        if other != name and {name, other} != SHARE_PEOPLE:
            yield from (Cell(name, people, other, others, first) for people, others in AMONG for first in (True, False))


@dataclass
class Table:
    """Rows are all pictures, and columns the enrolled ones that are not refused."""

    method: str
    conditions: NDArray[np.str_]  # by row, like the next four
    identities: NDArray[np.str_]
    is_probe: NDArray[np.bool_]
    flawed: NDArray[np.bool_]  # as a probe
    refused: NDArray[np.bool_]  # at enrolment, which is stricter
    columns: dict[Person, list[int]]
    rows: NDArray[np.intp]  # by column
    similarities: Floats  # [2, rows, columns], like the next
    varied: Floats  # with the variants too
    as_probe: Floats  # [rows, columns]: to the likeliest template alone, as a probe meets the cohort
    as_cohort: Floats  # from the likeliest pose alone, as the cohort meets a template
    likeness: Floats  # the shortlist's

    def search(self, gallery: Sequence[Person], probes: NDArray[np.intp]) -> Standing:
        """Search a gallery, which is in order of enrolment. People outside a probe's shortlist stand lowest."""
        theirs = [self.columns[person] for person in gallery]
        columns, counts = np.concatenate(theirs), np.array(list(map(len, theirs)))
        cohort = np.array([theirs[person][0] for person in learning.cohort(len(gallery))])
        common = scoring.commonness(self.as_cohort[np.ix_(self.rows[cohort], columns)].T)
        usual = float(scoring.commonness(common[np.isin(columns, cohort)]))
        likeness = np.maximum.reduceat(self.likeness[np.ix_(probes, columns)], counts.cumsum() - counts, axis=1)
        listed = index.shortlisted(likeness, counts, index.SHORTLIST_PICTURES) & index.LISTED > 0
        pictures = np.repeat(listed, counts, axis=-1)
        found = np.where(pictures, self.similarities[:, probes[:, None], columns], scoring.LOWEST)
        nearest = index.leading(found, pictures)
        found[:, np.arange(len(probes))[:, None], nearest] = self.varied[:, probes[:, None], columns[nearest]]
        return scoring.standing(found, common, counts, listed, self.as_probe[np.ix_(probes, cohort)], usual)

    def people(self, name: str) -> list[Person]:
        return [person for person in self.columns if person[0] == name]

    def identity(self, person: Person) -> str:
        return self.identities[self.rows[self.columns[person][0]]]

    def draw(self, cell: Cell, random: np.random.Generator) -> tuple[list[Person], NDArray[np.intp], NDArray[np.intp]]:
        """Return a gallery, strangers from the cell's condition, and the probes of its people from that condition."""
        candidates = self.people(cell.condition)
        gallery = [candidates[at] for at in random.permutation(len(candidates))[: cell.people]]
        own = {self.identity(person) for person in gallery}
        candidates = [person for person in self.people(cell.other or "") if self.identity(person) not in own]
        others = [candidates[at] for at in random.permutation(len(candidates))[: cell.others]]
        pictures = np.flatnonzero(self.conditions == cell.condition)
        known = own | {self.identity(person) for person in others}
        strangers = [row for row in pictures if self.identities[row] not in known]
        genuine = np.array([row for row in pictures if self.is_probe[row] and self.identities[row] in own], np.intp)
        return gallery + others if cell.first else others + gallery, random.permutation(strangers)[:STRANGERS], genuine


def pictures(ears: Path, names: Sequence[str]) -> list[tuple[Person, bool, Picture]]:
    """List each picture with its person and whether it is a probe, in the order of a table's rows."""
    return [
        ((name, person), is_probe, picture)
        for name in names
        for is_probe, part in zip((False, True), condition(ears, name)[1:], strict=True)
        for person, theirs in part.items()
        for picture in theirs
    ]


def tabulate(ears: Path, method: str, names: Sequence[str]) -> Table:
    """Match every picture with every enrolled one that a cell can bring it together with."""
    recogniser = Recogniser(Method(method, Config(), {}), shipped(method), GoldenEngine())
    people, roles, found = zip(*pictures(ears, names), strict=True)

    def describe(picture: Picture) -> list[Probe]:
        return [replace(way(whole(picture)), ears=(), photo=None) for way in (recogniser.probe, recogniser.enrolment)]

    probes, enrolled = zip(*batch.in_parallel(describe, found), strict=True)
    conditions, is_probe = np.array([name for name, _ in people]), np.array(roles)
    flawed, refused = (np.array([bool(each.flaw) for each in some]) for some in (probes, enrolled))
    rows = np.flatnonzero(~is_probe & ~refused)
    columns: dict[Person, list[int]] = {}
    for column, row in enumerate(rows):
        columns.setdefault(people[row], []).append(column)
    sketches = Sketches(np.array([np.frombuffer(sketch(enrolled[row].templates), np.uint8) for row in rows]))
    pairs = np.full((7, len(found), len(rows)), scoring.LOWEST)

    def match(row: int, met: NDArray[np.intp], stack: Stack, edges: NDArray[np.intp]) -> None:
        """`edges` gives each picture's first template and first variant."""
        if poses := probes[row].poses:
            each = np.array([recogniser.similarities([pose], stack) for pose in poses])
            best = np.maximum.reduceat(each, edges.ravel(), axis=2).reshape(len(poses), 2, -1, 2)
            pairs[:2, row, met], pairs[2:4, row, met] = best[..., 0].max(axis=0), best.max(axis=(0, 3))
            pairs[4, row, met], pairs[5, row, met] = (
                each[:, scoring.SURE, edges[:, 0]].max(axis=0),
                best[0, scoring.SURE, :, 0],
            )
            pairs[4, row] = scoring.with_cohort(pairs[4, row], probes[row].templates)
            pairs[6, row] = sketches.likeness(poses)

    for name, role in product(names, (False, True)):
        # A real set's enrolled pictures meet every other in a cohort. The rest meet only their own and the real sets.
        met = np.flatnonzero(np.isin(conditions[rows], (*REAL, name)) | (name in REAL and not role))
        parts = [part for row in rows[met] for part in (enrolled[row].templates, enrolled[row].variants)]
        edges = np.cumsum([0, *map(len, parts[:-1])]).reshape(-1, 2)
        some = np.flatnonzero((conditions == name) & (is_probe == role))
        list(batch.in_parallel(partial(match, met=met, stack=Stack(joined(parts)), edges=edges), some))
    identities = np.array([f"{condition(ears, name).population} {person}" for name, person in people])
    by_row = conditions, identities, is_probe, flawed, refused
    return Table(method, *by_row, columns, rows, pairs[:2], pairs[2:4], *pairs[4:])


def check(ears: Path, table: Table, cell: Cell, random: np.random.Generator) -> None:
    """Fail unless a real gallery gives the table's scores, in `identify` and in `verify`.

    The table always searches to the end. A gallery that stops at a clear head must match as the table does.
    """
    everything = [picture for _, _, picture in pictures(ears, list(dict.fromkeys(table.conditions)))]
    people, strangers, genuine = table.draw(cell, random)
    gallery, probes = Gallery(method=table.method), np.r_[strangers[:6], genuine[:2]]
    gallery.enroll_many(
        (" ".join(person), [everything[table.rows[at]] for at in table.columns[person]]) for person in people
    )
    expected = scoring.scores(table.search(people, probes), scoring.calibration(table.method))
    for row, scores in zip(probes, expected, strict=True):
        best, name = gallery.identify(everything[row]).candidates[0], " ".join(people[scores.argmax()])
        clear = min(best.score, scores.max() + index.CLEAR) >= gallery.threshold() + index.CLEAR
        if not (clear or best.score == scores.max()) or gallery.verify(name, everything[row]).score != best.score:
            raise SystemExit(f"{cell}: a gallery scores {best.score}, and the table {scores.max()}")
