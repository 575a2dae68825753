"""The searches of an experiment that went wrong, worst first."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np

from auricle.host.evaluation import metrics
from auricle.host.evaluation.experiment import Outcome
from auricle.host.evaluation.trials import Answer


@dataclass(frozen=True)
class Miss:
    """A closed-set probe whose owner did not come first, and the `rival` who did."""

    file: Path
    owner: str
    owner_score: float
    rank: int
    rival: str
    rival_score: float
    enrolled: dict[str, list[Path]]


def answers(outcome: Outcome) -> list[Answer]:
    """Return the open-set test's searches; or, if it was skipped, those in the two halves' galleries."""
    return outcome.searches.answers if outcome.searches else outcome.claims.answers


def strangers_matched(outcome: Outcome) -> list[Answer]:
    """Return the searches that took someone who was not enrolled for someone who was."""
    return sorted((each for each in answers(outcome) if each.match and not each.mated), key=lambda each: -each.margin)


def people_refused(outcome: Outcome) -> list[Answer]:
    """Return enrolled people's searches that did not match them. Those that matched another come first."""
    missed = (each for each in answers(outcome) if each.mated and each.match != each.owner)
    return sorted(missed, key=lambda each: (each.match is None, each.margin))


def rank_misses(outcome: Outcome) -> list[Miss]:
    """Return the closed-set probes whose owner did not come first."""
    closed = outcome.comparisons
    ranks, misses = metrics.ranks(closed.scores, closed.owners), []
    for row in np.argsort(-ranks, kind="stable")[: np.count_nonzero(ranks > 1)]:
        scores, owner, answer = closed.scores[row], closed.owners[row], closed.answers[row]
        rival = next(person for person in np.argsort(-scores, kind="stable") if person != owner)
        rivals = outcome.names[rival], float(scores[rival])
        misses.append(Miss(answer.file, answer.owner, float(scores[owner]), int(ranks[row]), *rivals, answer.enrolled))
    return misses
