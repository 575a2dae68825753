"""The figures that an evaluation prints, ready for JSON. Rates are in percent."""

import math
from typing import Any

import numpy as np

from auricle.host.evaluation import bootstrap, metrics
from auricle.host.evaluation.metrics import Curve, Floats
from auricle.host.evaluation.trials import Comparisons, Searches

FMRS = (0.1, 0.01, 0.001, 0.0001)
FPIRS = (0.1, 0.01)

Figures = dict[str, Any]


def closed_set_and_verification(comparisons: Comparisons, claims: Comparisons, seed: int) -> Figures:
    """Return the figures of `closed_set` and of `verification` as one."""
    ranked, verified = closed_set(comparisons, seed), verification(claims, seed)
    splits = [one | other for one, other in zip(ranked["by_split"], verified["by_split"], strict=True)]
    return ranked | verified | {"intervals": ranked["intervals"] | verified["intervals"], "by_split": splits}


def closed_set(comparisons: Comparisons, seed: int) -> Figures:
    """Return the identification figures, over all splits together."""
    scores, owners = comparisons.scores, comparisons.owners
    people, places = scores.shape[1], metrics.ranks(scores, owners)
    cmc = metrics.cmc(places, people)
    witnesses = dict.fromkeys(("rank1", "rank5"), len(np.unique(owners)))

    def resampled(weights: Floats) -> dict[str, float]:
        return {"rank1": _share(places <= 1, weights[owners]), "rank5": _share(places <= 5, weights[owners])}

    return {
        "rank1": _percent(cmc[0]),
        "rank5": _percent(cmc[:5][-1]),
        "closed_set_eer": _percent(Curve.of(scores, comparisons.genuine).eer),
        "intervals": _percent(bootstrap.intervals(resampled, people, seed, witnesses)),
        "screened": int(comparisons.screened.sum()),
        "by_split": [{"rank1": _percent(np.mean(places[rows] == 1))} for rows in _by_split(comparisons)],
        "cmc": _percent(cmc),
    }


def verification(claims: Comparisons, seed: int) -> Figures:
    """Return the one-to-one figures, over all splits together."""
    scores, owners, genuine = claims.scores, claims.owners, claims.genuine
    curve, curves = Curve.of(scores, genuine), bootstrap.WeightedCurves(scores, owners)
    people, impostors = max(scores.shape[1], owners.max() + 1), int(claims.impostor.sum())

    def resampled(weights: Floats) -> dict[str, float]:
        weighted = curves(weights)
        return {"eer": weighted.eer if weighted else math.nan}

    return {
        "eer": _percent(curve.eer),
        "intervals": _percent(bootstrap.intervals(resampled, people, seed, {"eer": int(genuine.any(axis=0).sum())})),
        "fnmr_at_fmr": _at_rates(curve, FMRS, impostors),
        "operating_points": _operating_points(claims, curve),
        "genuine_scores": int(genuine.sum()),
        "impostor_scores": impostors,
        "by_split": [{"eer": _percent(Curve.of(scores[rows], genuine[rows]).eer)} for rows in _by_split(claims)],
    }


def open_set(searches: Searches, people: int, seed: int) -> Figures:
    """Return the rates of `identify`'s own decisions, and those at other thresholds."""
    mated, matched, correct = searches.mated, searches.matched, searches.correct
    kinds = {"fpir": ~mated, "fnir": mated, "misidentified": mated}
    witnesses = {key: len(np.unique(searches.owners[kind])) for key, kind in kinds.items()}

    def rates(weights: Floats) -> dict[str, float]:
        enrolled, strangers = weights[searches.owners] * mated, weights[searches.owners] * ~mated
        return {
            "fpir": _share(matched, strangers),
            "fnir": _share(~(matched & correct), enrolled),
            "misidentified": _share(matched & ~correct, enrolled),
        }

    return {
        "mated_searches": int(mated.sum()),
        "stranger_searches": int((~mated).sum()),
        **_percent(rates(np.ones(people))),
        "intervals": _percent(bootstrap.intervals(rates, people, seed, witnesses)),
        "fnir_at_fpir": _at_rates(metrics.open_set_curve(searches.best, mated, correct), FPIRS, (~mated).sum()),
    }


def _operating_points(comparisons: Comparisons, curve: Curve) -> list[Figures]:
    genuine, impostor = comparisons.genuine, comparisons.impostor
    genuines, impostors = genuine.sum(), impostor.sum()

    def row(name: str, threshold: float, far: float, frr: float) -> Figures:
        rates = {
            "far": far,
            "frr": frr,
            "accuracy": 1 - (far * impostors + frr * genuines) / (impostors + genuines),
            "balanced_accuracy": 1 - (far + frr) / 2,
        }
        return {"name": name, "threshold": float(threshold) if math.isfinite(threshold) else None, **_percent(rates)}

    points = {f"FAR {_key(fmr)}%": curve.within(fmr) for fmr in FMRS if fmr * impostors >= 1} | {"EER": curve.balance}
    ordered = sorted(points.items(), key=lambda point: -point[1])
    accepted = (comparisons.scores >= comparisons.thresholds[comparisons.splits]) & ~comparisons.screened[:, None]
    return [
        *(row(name, curve.thresholds[at], curve.fmr[at], curve.fnmr[at]) for name, at in ordered),
        row("verify", np.median(comparisons.thresholds), accepted[impostor].mean(), 1 - accepted[genuine].mean()),
    ]


def _by_split(comparisons: Comparisons) -> np.ndarray:
    return comparisons.splits == np.unique(comparisons.splits)[:, None]


def _at_rates(curve: Curve, rates: tuple[float, ...], trials: int) -> Figures:
    """A rate below one in `trials` cannot be measured."""
    return {_key(rate): _percent(curve.fnmr_at(rate)) if rate * trials >= 1 else None for rate in rates}


def _key(rate: float) -> str:
    return f"{100 * rate:g}"


def _share(hits: np.ndarray, weights: Floats) -> float:
    return weights[hits].sum() / weights.sum()


def _percent(fractions: Any) -> Any:
    if isinstance(fractions, dict):
        return {key: _percent(value) for key, value in fractions.items()}
    return np.round(100 * np.asarray(fractions), 4).tolist()
