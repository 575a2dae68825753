"""Experiments over a grid of settings, and the chainlet paper's statistics of the band sweep."""

import itertools
import math
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np

from auricle import golden
from auricle.host import images
from auricle.host.errors import AuricleError
from auricle.host.evaluation.dataset import Dataset
from auricle.host.evaluation.experiment import Experiment, Outcome, run

MAX_POINTS = 1000
MAX_SCORES = 50_000_000  # all are kept and sorted
EDGE_PICTURES = 64
EDGE_PIXELS = 9000  # the chainlet paper's 50 × 180

Axes = Mapping[str, Sequence[Any]]


def grid(base: Experiment, axes: Axes) -> list[Experiment]:
    """Return every combination of the axes' values. An axis is a setting, or `method`, `locate` or `enroll`."""
    if (points := math.prod(map(len, axes.values()))) > MAX_POINTS:
        raise AuricleError(f"the sweep has {points} points, and the limit is {MAX_POINTS}")
    fixed = {"method": base.method, "locate": base.locate, **base.settings}
    for key in axes:
        if fixed.get(key) is not None:
            raise AuricleError(f"{key} is both set and swept")
    if not all(isinstance(value, bool) for value in axes.get("locate", ())):
        raise AuricleError("locate is true or false")
    return [_at(base, dict(zip(axes, values, strict=True))) for values in itertools.product(*axes.values())]


def _at(base: Experiment, point: dict[str, Any]) -> Experiment:
    settings = {**base.settings, **point}
    protocol = replace(base.protocol, enroll=settings.pop("enroll")) if "enroll" in point else base.protocol
    choices = {key: settings.pop(key) for key in ("method", "locate") if key in point}
    return replace(base, settings=settings, protocol=protocol, swept=point, **choices)


def sweep(dataset: Dataset, experiments: Sequence[Experiment]) -> Iterator[Outcome]:
    """Check every experiment, then run them in turn."""
    if (scores := sum(experiment.protocol.scores(dataset) for experiment in experiments)) > MAX_SCORES:
        raise AuricleError(f"this makes {scores:,} scores, and the limit is {MAX_SCORES:,}: use fewer people or runs")
    for experiment in experiments:
        experiment.check(dataset)
    for experiment in experiments:
        outcome = run(dataset, experiment)
        if "bands" in experiment.swept:
            outcome.figures.update(edge_statistics(dataset, experiment.recipe().config))
        yield outcome


def best(outcomes: Sequence[Outcome]) -> Outcome:
    """Return the outcome with the highest rank-1; among equals the lowest EER, and then the first."""
    return min(outcomes, key=lambda outcome: (-outcome.figures["rank1"], outcome.figures["eer"]))


def point_name(point: Mapping[str, Any], keys: bool = True) -> str:
    return ",".join(f"{key}={value}" if keys else str(value) for key, value in point.items())


def edge_statistics(dataset: Dataset, config: golden.Config) -> dict[str, float]:
    """Average two figures over the first picture of the first people.

    `eigenvector_energy` is the sum of the eigenvalues of the covariance of a band's edge map, with its rows as the
    observations, averaged over the bands. `features` is the number of edge pixels once the bands are merged.
    """
    pictures = (images.load(files[0]) for files in itertools.islice(dataset.people.values(), EDGE_PICTURES))
    traces = (golden.trace(images.frame(picture, max_pixels=EDGE_PIXELS), config) for picture in pictures)
    # The eigenvalues add up to the covariance's trace, the columns' variances.
    energy, features = np.mean([(at["seams"].var(1, ddof=1).sum(1).mean(), at["merge"].sum()) for at in traces], 0)
    return {"eigenvector_energy": round(float(energy), 4), "features": round(float(features), 1)}
