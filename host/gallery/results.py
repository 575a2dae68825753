"""A gallery's answers. A higher score is more alike; scores compare only within one gallery."""

from dataclasses import dataclass
from typing import NamedTuple


class Candidate(NamedTuple):
    """A person, with their score."""

    id: str
    score: float


@dataclass(frozen=True)
class Identification:
    """`match` is the best candidate's name if their score reaches `threshold`, and None for a stranger.

    `flaw` says why the picture shows no usable ear; such a picture matches nobody, whatever its scores.
    """

    match: str | None
    candidates: list[Candidate]
    threshold: float
    flaw: str | None = None

    def __bool__(self) -> bool:
        return self.match is not None

    def verdict(self) -> str:
        """Say it in words."""
        if self.flaw or not self.candidates:
            return f"no match ({self.flaw or 'nobody is enrolled'})"
        return f"{self.match or 'no match'} ({_against(self.candidates[0].score, self.threshold)})"


class _Decision:
    match: bool
    score: float
    threshold: float
    flaw: str | None

    def __bool__(self) -> bool:
        return self.match

    def reason(self) -> str:
        return self.flaw or _against(self.score, self.threshold)


@dataclass(frozen=True)
class Verification(_Decision):
    """`match` is whether `score` reaches `threshold`, in a picture without a `flaw`."""

    id: str
    match: bool
    score: float
    threshold: float
    flaw: str | None = None


@dataclass(frozen=True)
class Comparison(_Decision):
    """The same for two pictures. `flaw` says which of them has it."""

    match: bool
    score: float
    threshold: float
    flaw: str | None = None


class Duplicate(NamedTuple):
    """Two names that seem to be one person, in order of enrolment."""

    ids: tuple[str, str]
    score: float


class StoredPicture(NamedTuple):
    """`side` is `left` or `right`, as the picture shows it; or None if it has no usable ear, and matches nobody."""

    number: int  # among its person's, from 1
    width: int
    height: int
    side: str | None


def _against(score: float, threshold: float) -> str:
    return f"score {score:.3f}, threshold {threshold:.3f}"
