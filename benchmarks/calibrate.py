"""Fit each method's calibration, and write `host/recognition/calibration.json`.

The fit accepts as many returning people as it can, while no cell matches more than its limit of its strangers. It is
repeated with each condition left out in turn, which shows what to expect of a condition that it has never seen.
"""

import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import NamedTuple

import click
import cv2
import numpy as np
from numpy.typing import NDArray
from scipy.optimize import differential_evolution

from auricle.golden import Config
from auricle.host.engines import GoldenEngine
from auricle.host.images import whole
from auricle.host.recognition import DEFAULT_FALSE_MATCH_RATE, GALLERY_METHODS, scoring
from auricle.host.recognition.channels import CREASES
from auricle.host.recognition.methods import Method
from auricle.host.recognition.prior import shipped
from auricle.host.recognition.recogniser import Recogniser
from auricle.host.recognition.scoring import Calibration, Floats, Standing
from auricle.host.recognition.templates import Descriptor, Stack, joined
from benchmarks.accuracy import ROWS
from benchmarks.conditions import FITTED, REAL, condition
from benchmarks.searches import Cell, Table, cells, galleries, tabulate

LIMITS = {
    "fused": 0.008,
    "cermb": 0.005,
    "haar": 0.005,
}  # under the 1% that is promised: a rate rests on a few alike pairs
BLURS = (("loose", 3), ("loose", 4.5), ("loose", 6), ("synthetic", 1.5), ("synthetic", 2))  # σ, in pixels
RETURNING = (*((name, name, size) for size in (None, 5) for name in REAL), ("ring", "loose", None))
"""The enrolled set, the probes' set, and the people in each gallery if not all."""
SPARE = 0.01  # of returning people, beyond a must
KEPT = 0.04  # of a cell's searches, by each of the two rules: no others come near a limit


class Searches(NamedTuple):
    """The best person of each search, and the number of its cell or set."""

    stands: Standing
    groups: NDArray[np.intp]
    totals: NDArray[np.intp]  # searches in each group, with those that were dropped

    def passed(self, limits: Calibration) -> Floats:
        return np.bincount(self.groups, scoring.margins(self.stands, limits) >= 0, len(self.totals)) / self.totals


def best(stands: Standing) -> tuple[Floats, NDArray[np.intp]]:
    """Return `[fields, searches]` of the person whose pictures are most similar, and who that is."""
    person = stands.combined.argmax(axis=-1)
    return np.array(
        [np.broadcast_to(each, stands.combined.shape)[np.arange(len(person)), person] for each in stands]
    ), person


def gathered(groups: Sequence[Floats], totals: Sequence[int]) -> Searches:
    numbers = np.repeat(np.arange(len(groups)), [group.shape[1] for group in groups])
    return Searches(Standing(*np.hstack(groups)), numbers, np.array(totals))


def strangers(table: Table, some: Sequence[Cell]) -> Searches:
    groups, totals, random = [], [], np.random.default_rng(1)
    for cell in some:
        draws = [table.draw(cell, random)[:2] for _ in range(galleries(cell))]
        found = np.hstack([best(table.search(gallery, probes[~table.flawed[probes]]))[0] for gallery, probes in draws])
        stands, kept = Standing(*found), round(KEPT * found.shape[1])
        likely = np.union1d(np.argsort(-stands.nearest)[:kept], np.argsort(stands.runners_up - stands.combined)[:kept])
        groups.append(found[:, likely])
        totals.append(sum(len(probes) for _, probes in draws))
    return gathered(groups, totals)


def returning(table: Table) -> Searches:
    """Make the searches of `RETURNING`."""
    groups, totals = [], []
    for enrolled, probed, size in RETURNING:
        people, found = table.people(enrolled), []
        for first in range(0, len(people), size or len(people)):
            gallery = people[first : first + (size or len(people))]
            known = np.array([table.identity(person) for person in gallery])
            probes = np.flatnonzero((table.conditions == probed) & table.is_probe & np.isin(table.identities, known))
            stands, person = best(table.search(gallery, probes))
            found.append(stands[:, (known[person] == table.identities[probes]) & ~table.flawed[probes]])
        groups.append(np.hstack(found))
        totals.append(np.count_nonzero((table.conditions == probed) & table.is_probe))
    return gathered(groups, totals)


def fit(method: str, others: Searches, some: Sequence[Cell], genuine: Searches, without: str | None) -> Calibration:
    """Fit `without` a condition. At the limits that are returned, the default rate's threshold is 0."""
    cells_seen = np.array([not without or without not in (cell.condition, cell.other) for cell in some])
    sets_seen = np.array([without not in each[:2] for each in RETURNING])
    wanted = {(first, second, None): accepted / 100 for name, _, first, second, (_, accepted) in ROWS if name == method}
    musts = np.array([wanted.get(each, 0) for each in RETURNING])[sets_seen]

    def limits(values: Floats) -> Calibration:
        return Calibration(0, 0, 0, *values, 0)

    def loss(values: Floats) -> float:
        rates, accepted = others.passed(limits(values))[cells_seen], genuine.passed(limits(values))[sets_seen]
        excess, short = np.maximum(rates - LIMITS[method], 0), np.maximum(musts + SPARE - accepted, 0)
        return 100 * excess.max() + 10 * excess.sum() + 10 * rates.mean() + short.sum() - accepted.mean()

    # Relief rests on one template, which few galleries draw. So it stays small unless a must needs it.
    bounds = ((4, 14), (-8, 0), (0, 4 if musts.any() else 1), (0, 3), (-2, 6), (0, 6))
    return limits(differential_evolution(loss, bounds, maxiter=200, popsize=12, tol=0, polish=False, rng=0).x)


def with_rate(limits: Calibration, others: Searches) -> Calibration:
    """Measure how the worst cells' rate falls with the threshold, and move the limits to make room for it."""
    margins, reached = scoring.margins(others.stands, limits), []
    for rate in (0.005, 0.02):
        tops = [np.sort(margins[others.groups == at])[-round(rate * total)] for at, total in enumerate(others.totals)]
        reached.append(np.mean(np.sort(tops)[-20:]))
    limits = limits._replace(per_rate=round((reached[0] - reached[1]) / np.log(4), 2))
    threshold = scoring.threshold(limits, DEFAULT_FALSE_MATCH_RATE)
    moved = limits._replace(floor=limits.floor - threshold, crowd=limits.crowd - threshold)
    return Calibration(*(round(float(value), 3) for value in moved))


def fit_blur(ears: Path, method: str) -> dict[str, float]:
    """Find the blur of the least sharp real set, and what brings blurred strangers down to the worst real set's."""
    recogniser = Recogniser(Method(method, Config(), {}), shipped(method), GoldenEngine())

    def described(name: str, sigma: float = 0) -> list[Descriptor]:
        pictures = [theirs[0] for theirs in condition(ears, name).enrolled.values()]
        probes = (
            recogniser.probe(whole(cv2.GaussianBlur(each, (0, 0), sigma) if sigma else each)) for each in pictures
        )
        return [probe.poses[0] for probe in probes if probe.poses]

    def tail(poses: list[Descriptor]) -> Callable[[float], float]:
        stack, apart = Stack(joined([pose.template for pose in poses])), ~np.eye(len(poses), dtype=bool)
        found = np.array([recogniser.prior.similarity(pose, stack) for pose in poses])

        def at(slope: float) -> float:
            limits = recogniser.limits._replace(**knees, per_blur=slope)
            rows = [
                scoring.normalised(each[None], pose.template, stack.templates, limits)
                for each, pose in zip(found, poses, strict=True)
            ]
            return np.quantile(np.array(rows)[:, scoring.SURE][apart], 0.995)

        return at

    real = [described(name) for name in REAL]
    least_sharp = np.max(
        [np.quantile([pose.template["blur"][0] for pose in poses], 0.9, axis=0) for poses in real], axis=0
    )
    knees = dict(zip(("smoothness", "flatness"), least_sharp.round(3).tolist(), strict=True))
    worst, blurred = max(tail(poses)(0) for poses in real), [tail(described(*each)) for each in BLURS]
    tails = {slope: max(each(slope) for each in blurred) for slope in range(0, 300, 5)}
    enough = max(worst, min(tails.values()) + 0.5)
    slope = next(slope for slope, reached in tails.items() if reached <= enough)
    # Without the fine band, the measures of blur level off while strangers still grow more alike.
    return knees | {"per_blur": slope if CREASES in recogniser.method.channels else 3 * slope // 2}


def store(method: str, values: dict[str, float]) -> None:
    stored = json.loads(scoring.FILE.read_text())
    stored[method] |= values
    scoring.FILE.write_text(json.dumps(stored, indent=2) + "\n")
    scoring.calibration.cache_clear()


def calibrate(table: Table, leave_out: bool) -> Calibration:
    some = [cell for name in FITTED for cell in cells(name) if cell.first]
    others, genuine = strangers(table, some), returning(table)
    limits = fit(table.method, others, some, genuine, None)
    print(f"{table.method}: worst cell {others.passed(limits).max():.2%}; accepted:")
    for (enrolled, probed, size), share in zip(RETURNING, genuine.passed(limits), strict=True):
        print(f"  {size or 'all'} {enrolled}, to {probed}: {share:.1%}")
    for name in FITTED if leave_out else ():
        rates = others.passed(fit(table.method, others, some, genuine, name))[[cell.condition == name for cell in some]]
        print(f"  fitted without {name}: its cells' mean {rates.mean():.2%}, its worst {rates.max():.2%}", flush=True)
    return with_rate(limits, others)


@click.command(help=__doc__)
@click.argument("ears", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--method", "methods", multiple=True, default=GALLERY_METHODS, type=click.Choice(GALLERY_METHODS))
@click.option("--leave-out/--no-leave-out", default=True)
def main(ears: Path, methods: tuple[str, ...], leave_out: bool) -> None:
    for method in methods:
        blur = fit_blur(ears, method)
        store(method, blur)
        store(method, calibrate(tabulate(ears, method, FITTED), leave_out)._asdict() | blur)


if __name__ == "__main__":
    main()
