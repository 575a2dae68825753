"""Confidence intervals over people.

One person's pictures succeed and fail together, so a resample draws people. It is held as a weight for each: how
many times they were drawn.
"""

from collections.abc import Callable, Iterator

import numpy as np

from auricle.host.evaluation.metrics import Curve, Floats, Indices, descending

RESAMPLES = 1000
TAIL = 0.025


def intervals(
    measure: Callable[[Floats], dict[str, float]], people: int, seed: int, witnesses: dict[str, int]
) -> dict[str, Floats]:
    """Return the 95% interval of each rate. `witnesses` counts the people whose probes each rate rests on."""
    with np.errstate(invalid="ignore"):  # a resample without such a person leaves the rate undefined
        samples = [measure(weights) for weights in _resamples(people, seed)]
    return {key: _interval(np.array([sample[key] for sample in samples]), count) for key, count in witnesses.items()}


def _interval(rates: Floats, witnesses: int) -> Floats:
    """Resampling cannot show an error that was never seen, so a rate of 0 or 1 gets Clopper and Pearson's bound."""
    unseen = 1 - TAIL ** (1 / witnesses)
    if np.nanmax(rates) == 0:
        return np.array([0, unseen])
    if np.nanmin(rates) == 1:
        return np.array([1 - unseen, 1])
    return np.nanquantile(rates, [TAIL, 1 - TAIL])


def _resamples(people: int, seed: int) -> Iterator[Floats]:
    random = np.random.default_rng([seed, 2])
    for _ in range(RESAMPLES):
        yield np.bincount(random.integers(people, size=people), minlength=people).astype(float)


class WeightedCurves:
    """The curve of a score matrix under any weights. A pair of different people weighs the product of theirs."""

    def __init__(self, scores: Floats, owners: Indices) -> None:
        order = descending(scores)
        rows, self._references = np.divmod(order, scores.shape[1])
        self._owners = owners[rows]
        self._scores = scores.ravel()[order]
        self._mated = owners[owners < scores.shape[1]]
        # Many probes meet the same references, so a resample sums each such set only once.
        met = ~np.isnan(scores) & (owners[:, None] != np.arange(scores.shape[1]))
        sets, self._set_of = np.unique(np.packbits(met, axis=1), axis=0, return_inverse=True)
        self._sets, self._claimants = np.unpackbits(sets, axis=1, count=scores.shape[1]), owners
        self._length = 4 * len(owners)

    def __call__(self, weights: Floats) -> Curve | None:
        """Return the curve as far as its equal error, or None if it lacks either kind of score."""
        all_genuine = weights[self._mated].sum()
        all_impostor = (weights[self._claimants] * (self._sets @ weights[: self._sets.shape[1]])[self._set_of]).sum()
        if not all_genuine or not all_impostor:
            return None
        # Nearly all scores are impostors' far below any threshold of interest; only the top is summed.
        while True:
            owners, references = self._owners[: self._length], self._references[: self._length]
            mated = owners == references
            genuine, impostor = weights[owners] * mated, weights[owners] * weights[references] * ~mated
            curve = Curve.of_sorted(self._scores[: self._length], genuine, impostor, all_genuine, all_impostor)
            # The last point may have cut through equal scores.
            if len(owners) == len(self._scores) or curve.fmr[-2] > curve.fnmr[-2]:
                return curve
            self._length *= 2
