"""Error rates from scores, as fractions. A higher score is more alike, and a score at the threshold is accepted."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Indices = NDArray[np.intp]


def ranks(scores: Floats, owners: Indices) -> Indices:
    """Return the place, from 1, of each row's owner. A tie counts against the owner."""
    return (scores >= np.take_along_axis(scores, owners[:, None], 1)).sum(1)


def descending(scores: Floats) -> Indices:
    """Return the flat positions of the scores that are not NaN, highest first."""
    return np.argsort(-scores, axis=None)[: np.count_nonzero(~np.isnan(scores))]


def cmc(places: Indices, people: int) -> Floats:
    """Return the share of probes whose owner is among the first 1, 2, ... `people` candidates."""
    return np.bincount(places, minlength=people + 1)[1:].cumsum() / len(places)


@dataclass(frozen=True)
class Curve:
    """The false-match and false-non-match rate at each threshold, from the strictest, which accepts nothing."""

    thresholds: Floats
    fmr: Floats
    fnmr: Floats

    @classmethod
    def of(cls, scores: Floats, genuine: NDArray[np.bool_]) -> "Curve":
        """Leave out the scores that are NaN."""
        order = descending(scores)
        mated = genuine.ravel()[order]
        return cls.of_sorted(scores.ravel()[order], mated, ~mated, mated.sum(), (~mated).sum())

    @classmethod
    def of_sorted(
        cls, scores: Floats, genuine: NDArray, impostor: NDArray, all_genuine: float, all_impostor: float
    ) -> "Curve":
        """Start the curve from the highest scores, given each one's weight as a genuine and as an impostor score."""
        last = np.append(scores[1:] != scores[:-1], True)
        accepted, false = (np.append(0, weights.cumsum()[last]) for weights in (genuine, impostor))
        return cls(np.append(np.inf, scores[last]), false / all_impostor, 1 - accepted / all_genuine)

    @property
    def balance(self) -> int:
        """The point at which the two rates are closest."""
        return int(np.argmin(abs(self.fnmr - self.fmr)))

    @property
    def eer(self) -> float:
        return float(self.fmr[self.balance] + self.fnmr[self.balance]) / 2

    def within(self, fmr: float) -> int:
        """Return the most lenient point whose false-match rate is at most `fmr`."""
        return int(np.searchsorted(self.fmr, fmr, "right")) - 1

    def fnmr_at(self, fmr: float) -> float:
        return float(self.fnmr[self.within(fmr)])


def open_set_curve(best: Floats, mated: NDArray[np.bool_], correct: NDArray[np.bool_]) -> Curve:
    """Return FPIR (as `fmr`) and FNIR (as `fnmr`) from each search's first candidate.

    A mated search fails unless that candidate is the owner and reaches the threshold.
    """
    order = np.argsort(-best)
    counted = np.isfinite(best[order])
    return Curve.of_sorted(best[order], correct[order] & counted, ~mated[order] & counted, mated.sum(), (~mated).sum())
