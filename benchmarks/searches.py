"""Many searches of many drawn galleries, from one table of similarities.

A template owes nothing to its gallery, so each pair of pictures is matched once, by the product's recogniser. Each
search then goes through the product's cohort, shortlist and scoring. `check` holds the result to a real `Gallery`.
"""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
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
from auricle.host.recognition.recogniser import Recogniser
from auricle.host.recognition.scoring import Floats, Standing
from auricle.host.recognition.templates import Sketches, Stack, joined, sketch
from benchmarks.conditions import REAL, SHARE_PEOPLE, condition

Person = tuple[str, str]
"""A condition, and a name in it."""

ALONE = (1, 5, 32)
AMONG = ((1, 8), (2, 8), (1, 16), (2, 16), (6, 48))
GALLERIES, STRANGERS = 40, 80  # in a cell, and of each gallery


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


def cells(name: str) -> Iterator[Cell]:
    yield from (Cell(name, people) for people in ALONE)
    for other in REAL:
        if other != name and {name, other} != SHARE_PEOPLE:
            yield from (Cell(name, people, other, others, first) for people, others in AMONG for first in (True, False))


@dataclass
class Table:
    """Rows are all pictures. Columns are the enrolled ones that are not refused, or each of their templates."""

    method: str
    conditions: NDArray[np.str_]  # by row, like the next four
    identities: NDArray[np.str_]
    is_probe: NDArray[np.bool_]
    flawed: NDArray[np.bool_]
    has_ear: NDArray[np.bool_]
    columns: dict[Person, list[int]]
    rows: NDArray[np.intp]  # by column, like the next
    starts: NDArray[np.intp]  # its first template
    similarities: Floats  # [2, rows, templates]
    first_pose: Floats  # [columns, templates]: from the likeliest pose alone, as a cohort compares
    likeness: Floats  # [rows, columns]: the shortlist's

    def search(self, gallery: Sequence[Person], probes: NDArray[np.intp]) -> Standing:
        """Search a gallery, which is in order of enrolment. People outside a probe's shortlist stand lowest."""
        theirs = [self.columns[person] for person in gallery]
        columns, counts = np.concatenate(theirs), np.array(list(map(len, theirs)))
        cohort = np.array([theirs[person][0] for person in learning.cohort(len(gallery))])
        sizes = np.diff(self.starts)[columns]
        firsts = np.cumsum(sizes) - sizes
        templates = np.repeat(self.starts[columns] - firsts, sizes) + np.arange(sizes.sum())
        common = scoring.commonness(np.maximum.reduceat(self.first_pose[np.ix_(cohort, templates)], firsts, axis=1).T)
        usual = float(scoring.commonness(common[np.isin(columns, cohort)]))
        similarities = np.maximum.reduceat(self.similarities[:, probes[:, None], templates], firsts, axis=2)
        listed = index.shortlisted(self.likeness[np.ix_(probes, columns)], counts)
        similarities[:, ~np.repeat(listed, counts, axis=-1)] = scoring.LOWEST
        with_cohort = self.similarities[scoring.SURE][np.ix_(probes, self.starts[cohort])]
        return scoring.standing(similarities, common, counts, listed, with_cohort, usual)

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
    people, is_probe, found = zip(*pictures(ears, names), strict=True)

    def describe(picture: Picture) -> tuple:
        probe = recogniser.probe(whole(picture))
        return probe.poses, probe.templates, bool(probe.flaw)

    poses, templates, flawed = zip(*batch.in_parallel(describe, found), strict=True)
    conditions = np.array([name for name, _ in people])
    rows = np.flatnonzero(~np.array(is_probe) & ~np.array(flawed))
    columns: dict[Person, list[int]] = {}
    for column, row in enumerate(rows):
        columns.setdefault(people[row], []).append(column)
    enrolled = joined([templates[row] for row in rows])
    sizes = [len(templates[row]) for row in rows]
    of_template = np.repeat(conditions[rows], sizes)
    sketches = Sketches(
        np.frombuffer(b"".join(sketch(templates[row]) for row in rows), np.uint8).reshape(len(rows), -1)
    )

    similarities = np.full((2, len(found), len(enrolled)), scoring.LOWEST)
    first_pose, likeness = similarities[0].copy(), np.zeros((len(found), len(rows)))
    for name in names:
        # A real set meets every other in a cohort. Its probes, and the other conditions, meet only the real sets.
        for own in (~np.array(is_probe), np.array(is_probe)):
            everybody = name in REAL and not own[np.flatnonzero(conditions == name)[-1]]
            met = np.flatnonzero(np.isin(of_template, (*REAL, name)) | everybody)
            stack = Stack(joined([enrolled[at : at + 1] for at in met]))

            def match(row: int, met: NDArray[np.intp] = met, stack: Stack = stack) -> None:
                each = np.array([recogniser.similarities([pose], stack) for pose in poses[row]])
                if len(each):
                    similarities[:, row, met], first_pose[row, met] = each.max(axis=0), each[0, scoring.SURE]
                    likeness[row] = sketches.likeness(poses[row])

            list(batch.in_parallel(match, np.flatnonzero((conditions == name) & own)))
    identities = np.array([f"{condition(ears, name).population} {person}" for name, person in people])
    has_ear, starts = np.array([len(each) > 0 for each in poses]), np.cumsum([0, *sizes])
    return Table(
        method, conditions, identities, np.array(is_probe), np.array(flawed), has_ear, columns, rows, starts,
        similarities, first_pose[rows], likeness,
    )  # fmt: skip


def check(ears: Path, table: Table, cell: Cell, random: np.random.Generator) -> None:
    """Fail unless a real gallery gives the table's scores, in `identify` and in `verify`."""
    everything = [picture for _, _, picture in pictures(ears, list(dict.fromkeys(table.conditions)))]
    people, strangers, genuine = table.draw(cell, random)
    gallery, probes = Gallery(method=table.method), np.r_[strangers[:6], genuine[:2]]
    gallery.enroll_many(
        (" ".join(person), [everything[table.rows[at]] for at in table.columns[person]]) for person in people
    )
    expected = scoring.scores(table.search(people, probes), scoring.calibration(table.method))
    for row, scores in zip(probes, expected, strict=True):
        best, name = gallery.identify(everything[row]).candidates[0], " ".join(people[scores.argmax()])
        if best.score != scores.max() or gallery.verify(name, everything[row]).score != scores.max():
            raise SystemExit(f"{cell}: a gallery scores {best.score}, and the table {scores.max()}")
