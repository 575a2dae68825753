"""How often `identify` matches a stranger, and how often the right person, at the default threshold."""

from dataclasses import dataclass, field
from pathlib import Path

import click
import numpy as np

from auricle.host import Gallery
from auricle.host.gallery.results import Identification
from auricle.host.recognition import GALLERY_METHODS
from benchmarks.hard_sets import People, all_sets

ENROLLED = 2  # pictures a person
# People in a gallery: how many galleries are drawn at most, and how many strangers' pictures meet each.
DRAWS = {1: (60, 25), 5: (20, 60), 32: (10, 100), 80: (10, 100)}


@dataclass
class Searches:
    strangers: list[Identification] = field(default_factory=list)
    genuine: list[tuple[str, Identification]] = field(default_factory=list)


def searches(people: People, method: str, size: int, seed: int = 0) -> Searches:
    """Search random galleries, which between them hold everybody about equally often."""
    random = np.random.default_rng(seed)
    draws, tries = DRAWS[size]
    rounds = [random.permutation(list(people))[: len(people) // size * size] for _ in range(draws)]
    found = Searches()
    for names in np.concatenate(rounds).reshape(-1, size)[:draws].tolist():
        gallery = Gallery(method=method)
        gallery.enroll_many({name: people[name][:ENROLLED] for name in names})
        others = [picture for name, pictures in people.items() if name not in names for picture in pictures]
        found.strangers += [gallery.identify(others[at]) for at in random.permutation(len(others))[:tries]]
        found.genuine += [(name, gallery.identify(picture)) for name in names for picture in people[name][ENROLLED:]]
    return found


@click.command(help=__doc__)
@click.argument("ears", type=click.Path(exists=True, file_okay=False, path_type=Path))
@click.option("--method", "methods", multiple=True, default=GALLERY_METHODS, type=click.Choice(GALLERY_METHODS))
@click.option("--seed", default=0)
def main(ears: Path, methods: tuple[str, ...], seed: int) -> None:
    sets = all_sets(ears)
    print("Strangers matched % / genuine probes accepted %\n")
    print("| method | set |", " | ".join(f"gallery of {size}" for size in DRAWS), "|")
    print("| --- " * (2 + len(DRAWS)) + "|")
    for method in methods:
        for title, people in sets.items():
            cells = []
            for size in (size for size in DRAWS if size < len(people)):
                found = searches(people, method, size, seed)
                matched = np.mean([result.match is not None for result in found.strangers])
                accepted = np.mean([result.match == name for name, result in found.genuine])
                cells.append(f"{100 * matched:.2f} / {100 * accepted:.0f}")
            print(f"| `{method}` | {title} |", " | ".join(cells + [""] * (len(DRAWS) - len(cells))), "|", flush=True)


if __name__ == "__main__":
    main()
