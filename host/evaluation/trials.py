"""Put a split through a gallery, with the calls that `enroll` and `identify` make."""

import logging
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from auricle.host import batch, images
from auricle.host.errors import AuricleError, PictureError
from auricle.host.evaluation.baseline_gallery import BaselineGallery
from auricle.host.evaluation.dataset import Dataset, People
from auricle.host.evaluation.protocols import Split
from auricle.host.gallery.gallery import Gallery
from auricle.host.gallery.results import Candidate, Identification
from auricle.host.recognition.scoring import LOWEST

logger = logging.getLogger(__name__)


@dataclass(frozen=True)
class Answer:
    """What `identify` said of one probe, in a gallery of the people `enrolled`."""

    file: Path
    owner: str
    enrolled: People = field(repr=False)
    first: Candidate | None
    """None if nobody could be enrolled."""
    match: str | None
    threshold: float
    flaw: str | None

    @property
    def mated(self) -> bool:
        return self.owner in self.enrolled

    @property
    def best(self) -> float:
        """The first candidate's score; minus infinity if no threshold would let it through."""
        return self.first.score if self.first and not self.flaw else -np.inf

    @property
    def margin(self) -> float:
        return self.best - self.threshold


@dataclass(frozen=True)
class Comparisons:
    """The probes of every split against the people. A person is a position among them, and then the strangers."""

    files: list[Path]
    splits: NDArray[np.intp]
    """`[probes]`: the split that each row comes from."""
    owners: NDArray[np.intp]
    scores: NDArray[np.float64]
    """`[probes, people]`, and NaN for a pair that does not count."""
    thresholds: NDArray[np.float64]
    """`[splits, people]`: that of the gallery which the person is in."""
    screened: NDArray[np.bool_]
    """`[probes]`: it has a flaw, and so matches nobody."""
    answers: list[Answer] = field(default_factory=list, repr=False)
    lowest: float = LOWEST
    """The score of a person or probe with no usable ear."""

    @property
    def genuine(self) -> NDArray[np.bool_]:
        return self.owners[:, None] == np.arange(self.scores.shape[1])

    @property
    def impostor(self) -> NDArray[np.bool_]:
        return ~self.genuine & ~np.isnan(self.scores)


@dataclass(frozen=True)
class Searches:
    """What `identify` answered to each probe of every open split."""

    owners: NDArray[np.intp]
    mated: NDArray[np.bool_]
    """The owner is enrolled."""
    best: NDArray[np.float64]
    """The first candidate's score; minus infinity for a screened probe."""
    correct: NDArray[np.bool_]
    """The first candidate is the owner."""
    matched: NDArray[np.bool_]
    answers: list[Answer] = field(default_factory=list, repr=False)


class Bench:
    """Makes a new gallery for each split. `left_out` gathers enrolment's refusals, if the dataset may skip them."""

    def __init__(self, new_gallery: Callable[[], Gallery | BaselineGallery], dataset: Dataset, rate: float) -> None:
        self._new_gallery, self._rate, self._skip_bad = new_gallery, rate, dataset.skip_bad
        self._people = len(dataset.people)
        self.names = [*dataset.people, *dataset.strangers]
        self._positions = {name: position for position, name in enumerate(self.names)}
        self.left_out: dict[Path, str] = {}

    def compare(self, splits: Sequence[Split]) -> Comparisons:
        """Score everybody in full, with no shortlist."""
        comparisons = self._scored([[split] for split in splits])
        if not any(answer.first for answer in comparisons.answers):
            raise AuricleError("there is no usable picture to enrol")
        return comparisons

    def claim(self, halves: Sequence[tuple[Split, Split]]) -> Comparisons:
        """Let each probe claim to be its owner, and to be each person of a gallery that its owner is not in.

        Where an impostor is enrolled too, their own entry takes the first place and lowers everybody else's score.
        """
        claims = self._scored(halves)
        for number, pair in enumerate(halves):
            for half in pair:
                members = np.array([self._positions[name] for name in half.enrolled])
                rows = np.flatnonzero((claims.splits == number) & np.isin(claims.owners, members))
                own = claims.scores[rows, claims.owners[rows]]
                claims.scores[np.ix_(rows, members)] = np.nan
                claims.scores[rows, claims.owners[rows]] = own
        claims.scores[claims.screened[:, None] & ~np.isnan(claims.scores)] = claims.lowest
        return claims

    def search(self, splits: Sequence[Split]) -> Searches:
        """Search as `identify` does by default, shortlist included."""
        answers = [answer for split in splits for answer, _ in self._answers(split, 1)]
        return Searches(
            np.array([self._positions[each.owner] for each in answers]),
            np.array([each.mated for each in answers]),
            np.array([each.best for each in answers]),
            np.array([each.first is not None and each.first.id == each.owner for each in answers]),
            np.array([each.match is not None for each in answers]),
            answers,
        )

    def _scored(self, groups: Sequence[Sequence[Split]]) -> Comparisons:
        """Fill one table. The galleries of a group share their probes, and have each person once among them."""
        probes = [(number, *probe) for number, group in enumerate(groups) for probe in group[0].probes.items()]
        numbers, files, owners = zip(*probes, strict=True)
        scores, thresholds = np.full((len(probes), self._people), np.inf), np.empty((len(groups), self._people))
        screened, answers = np.zeros(len(probes), bool), []
        for number, group in enumerate(groups):
            for split in group:
                for row, (answer, candidates) in enumerate(self._answers(split, self._people), numbers.index(number)):
                    scores[row, [self._positions[each.id] for each in candidates]] = [each.score for each in candidates]
                    screened[row] |= bool(answer.flaw)
                    answers.append(answer)
                thresholds[number, [self._positions[name] for name in split.enrolled]] = answers[-1].threshold
        lowest = LOWEST if scores.min() >= LOWEST else np.floor(scores.min()) - 1  # a baseline's have no bound
        scores[np.isinf(scores)] = lowest
        owned = np.array([self._positions[name] for name in owners])
        return Comparisons(list(files), np.array(numbers), owned, scores, thresholds, screened, answers, lowest)

    def _answers(self, split: Split, top: int) -> Iterator[tuple[Answer, list[Candidate]]]:
        for (file, owner), said in zip(split.probes.items(), self._identify(split, top), strict=True):
            first = next(iter(said.candidates), None)
            yield Answer(file, owner, split.enrolled, first, said.match, said.threshold, said.flaw), said.candidates

    def _identify(self, split: Split, top: int) -> Iterator[Identification]:
        gallery = self._enrolled(split)
        if gallery is None:
            yield from (Identification(None, [], np.inf) for _ in split.probes)
            return
        results = gallery.identify_many(list(split.probes), top=top, false_match_rate=self._rate)
        for result in batch.progress(results, "identifying", len(split.probes)):
            if isinstance(result, PictureError):
                raise result
            yield result

    def _enrolled(self, split: Split) -> Gallery | BaselineGallery | None:
        """Return the split's gallery, or None if every picture was left out of it."""
        gallery, refused = self._new_gallery(), []
        files = [file for theirs in split.enrolled.values() for file in theirs]

        def leave_out(error: PictureError) -> None:
            if not self._skip_bad:
                raise PictureError(f"{error} (--skip-bad leaves it out)")
            file = next(file for file in files if str(error).startswith(f"{images.title(file)}: "))
            refused.append(file)
            if file not in self.left_out:
                self.left_out[file] = str(error).removeprefix(f"{images.title(file)}: ")
                logger.warning("skipped %s", error)

        try:
            gallery.enroll_many(split.enrolled, on_bad=leave_out)
        except AuricleError:
            if len(refused) < len(files):
                raise
            return None
        return gallery
