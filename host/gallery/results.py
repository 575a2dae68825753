"""A gallery's answers. A higher score is more alike; scores compare only within one gallery."""

from dataclasses import dataclass
from typing import NamedTuple


class Candidate(NamedTuple):
    """A person, with the score of their best template."""

    id: str
    score: float


@dataclass(frozen=True)
class Identification:
    """`match` is the best candidate's name if their score reaches `threshold`, and None for a stranger.

    `flaw` says why the picture cannot show an ear; such a picture matches nobody, whatever its scores.
    """

    match: str | None
    candidates: list[Candidate]
    threshold: float
    flaw: str | None = None

    def __bool__(self) -> bool:
        return self.match is not None


@dataclass(frozen=True)
class Verification:
    """`match` is whether `score` reaches `threshold`, in a picture without a `flaw`."""

    id: str
    match: bool
    score: float
    threshold: float
    flaw: str | None = None

    def __bool__(self) -> bool:
        return self.match
