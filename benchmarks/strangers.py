"""How often a stranger is matched, or an enrolled person misnamed, in every condition and shape of gallery.

Fails unless each cell stays within 1%, and all cells within 0.5%, in `identify` and in `verify`.
"""

from pathlib import Path
from typing import NamedTuple

import click
import numpy as np

from auricle.host.recognition import DEFAULT_FALSE_MATCH_RATE, GALLERY_METHODS, scoring
from benchmarks.conditions import FITTED, REAL, UNSEEN
from benchmarks.searches import ALONE, Cell, Table, cells, check, galleries, tabulate

MOST_IN_A_CELL, MOST_IN_ALL, FEWEST_SEARCHES = 0.01, 0.005, 1000
MOST_REFUSED = dict.fromkeys(REAL, 0.0) | dict.fromkeys(("loose", "ring", "tube"), 0.02)
FEWEST_ACCEPTED = {("fused", name, people): 0.9 for name in ("ring", "iitd-raw") for people in (1, 5)}
OTHER_RATES = (0.02, 0.001)


class Rates(NamedTuple):
    identify: float
    verify: float  # of strangers' claims to be one of the condition's people
    misnamed: float
    accepted: float
    at_other_rates: tuple[float, ...]


def measure(table: Table, cell: Cell, random: np.random.Generator) -> Rates:
    limits = scoring.calibration(table.method)
    threshold, *others = (scoring.threshold(limits, rate) for rate in (DEFAULT_FALSE_MATCH_RATE, *OTHER_RATES))
    best, claims, named = [], [], []
    while len(best) < galleries(cell) or sum(map(len, best)) < FEWEST_SEARCHES:
        gallery, strangers, genuine = table.draw(cell, random)
        probes = np.r_[strangers, genuine]
        scores = np.where(
            table.flawed[probes, None], scoring.LOWEST, scoring.scores(table.search(gallery, probes), limits)
        )
        theirs, own = np.split(scores, [len(strangers)])
        best.append(theirs.max(axis=1))
        claims.append(theirs[:, [person[0] == cell.condition for person in gallery]].ravel())
        right = (
            np.array([table.identity(person) for person in gallery])[own.argmax(axis=1)] == table.identities[genuine]
        )
        named.append(np.where(own.max(axis=1) >= threshold, np.where(right, 1, -1), 0))
    searched, claimed, outcomes = map(np.concatenate, (best, claims, named))
    # A cell of one person has few probes of its own, so misnaming counts against as many searches as strangers have.
    misnamed = np.count_nonzero(outcomes < 0) / max(len(outcomes), FEWEST_SEARCHES)
    rates = tuple(np.mean(searched >= other) for other in others)
    return Rates(np.mean(searched >= threshold), np.mean(claimed >= threshold), misnamed, np.mean(outcomes > 0), rates)


def report(ears: Path, method: str, seed: int) -> list[str]:
    """Print a method's table, and return the musts that it misses."""
    table, random = tabulate(ears, method, (*FITTED, *UNSEEN)), np.random.default_rng(seed)
    for cell in (Cell("ami", 32), Cell("ring", 6, "ami", 48, False), Cell("stamped", 1)):
        check(ears, table, cell, random)
    print(f"\n| `{method}`, % | refused | strangers: mean | worst cell | `verify` | misnamed | accepted: of 1, 5, 32 |")
    print("| --- " * 7 + "|")
    missed, everything = [], {}
    for name in (*FITTED, *UNSEEN):
        refused = table.refused[table.conditions == name].mean()
        found = {cell: measure(table, cell, random) for cell in cells(name) if cell.people <= len(table.people(name))}
        worst = np.max([rates[:3] for rates in found.values()] or [(0, 0, 0)], axis=0)
        mean = np.mean([rates.identify for rates in found.values()] or [0])
        alone = {people: found[Cell(name, people)].accepted for people in ALONE if Cell(name, people) in found}
        figures = [f"{100 * refused:.1f}", *(f"{100 * rate:.2f}" for rate in (mean, *worst))]
        print(f"| {name} |", " | ".join(figures), "|", ", ".join(f"{100 * share:.0f}" for share in alone.values()), "|")
        if name in UNSEEN:
            continue
        everything |= found
        missed += [
            f"{method}: {cell}: {max(rates[:3]):.2%}"
            for cell, rates in found.items()
            if max(rates[:3]) > MOST_IN_A_CELL
        ]
        if refused > MOST_REFUSED.get(name, 1):
            missed.append(f"{method}: {refused:.1%} of {name} are refused")
        for people, share in alone.items():
            if share < FEWEST_ACCEPTED.get((method, name, people), 0):
                missed.append(f"{method}: {people} {name}: {share:.0%} accepted")
    mean = np.mean([rates.identify for rates in everything.values()])
    print(f"\nAll {len(everything)} cells: {mean:.2%}.", end=" ")
    for rate, found_at in zip(
        OTHER_RATES, np.transpose([rates.at_other_rates for rates in everything.values()]), strict=True
    ):
        print(f"At a rate of {rate}: {found_at.mean():.2%}, worst cell {found_at.max():.2%}.", end=" ")
    print(flush=True)
    return missed + [f"{method}: all cells: {mean:.2%}"] * bool(mean > MOST_IN_ALL)


@click.command(help=__doc__)
@click.argument("ears", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--method", "methods", multiple=True, default=GALLERY_METHODS, type=click.Choice(GALLERY_METHODS))
@click.option("--seed", default=0)
def main(ears: Path, methods: tuple[str, ...], seed: int) -> None:
    if missed := [line for method in methods for line in report(ears, method, seed)]:
        raise SystemExit("\n".join(["Missed:", *missed]))


if __name__ == "__main__":
    main()
