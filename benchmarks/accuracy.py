"""Rank-1 and equal error rate of `fused`, on each set and in harder galleries."""

from collections.abc import Iterator
from pathlib import Path

import click
import cv2
import numpy as np

from auricle.host import Gallery
from auricle.host.evaluation.metrics import Curve
from auricle.host.images import Picture
from benchmarks.hard_sets import People, all_sets


def measure(people: People, enrolled: int = 2, **settings: int) -> str:
    """Enrol each person's first pictures. Rank-1 is `identify`'s, shortlist and all; the EER needs every score."""
    gallery = Gallery(settings=settings)
    gallery.enroll_many({name: pictures[:enrolled] for name, pictures in people.items()})
    probes = [(name, picture) for name, pictures in people.items() for picture in pictures[enrolled:]]
    named = [gallery.identify(picture).candidates[0].id == name for name, picture in probes]
    scores = np.array([list(gallery.scores(picture).values()) for _, picture in probes])
    genuine = np.array([name for name, _ in probes])[:, None] == np.array(list(people))
    return f"{100 * np.mean(named):.1f} / {100 * Curve.of(scores, genuine).eer:.2f}"


def rotated(people: People, by: int) -> People:
    return {name: pictures[by:] + pictures[:by] for name, pictures in people.items()}


def resized(people: People, seed: int = 0) -> People:
    """Give every picture a size and an aspect of its own: 50 to 100% of its height, up to 25% wider or narrower."""
    random = np.random.default_rng(seed)

    def one(picture: Picture) -> Picture:
        scale, stretch = random.uniform(0.5, 1), 1.25 ** random.uniform(-1, 1)
        size = max(24, round(picture.shape[1] * scale * stretch)), round(picture.shape[0] * scale)
        return cv2.resize(picture, size, interpolation=cv2.INTER_AREA)

    return {name: [one(picture) for picture in pictures] for name, pictures in people.items()}


def both_ears(people: People) -> People:
    """Make each second person's mirror image the left ear of the one before; one picture of each ear comes first."""
    ears = list(people.values())
    pairs = zip(list(people)[::2], ears[::2], ears[1::2], strict=False)
    return {
        name: [ear for one, other in zip(right, left, strict=False) for ear in (one, np.fliplr(other))]
        for name, right, left in pairs
    }


def rows(sets: dict[str, People]) -> Iterator[tuple[str, Iterator[str]]]:
    yield "pictures 1 and 2 enrolled", (measure(people) for people in sets.values())
    yield "pictures 2 and 3", (measure(rotated(people, 1)) for people in sets.values())
    yield "picture 3 and the next", (measure(rotated(people, 2)) for people in sets.values())
    yield "picture 1 alone", (measure(people, 1) for people in sets.values())
    yield "sizes and aspects mixed", (measure(resized(people)) for people in sets.values())
    yield "both ears, two pictures each", (measure(both_ears(people), 4) for people in sets.values())
    yield "with chainlets", (measure(people, chainlets=1) for people in sets.values())
    yield "with Haar moments", (measure(people, moments=1) for people in sets.values())


@click.command(help=__doc__)
@click.argument("ears", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(ears: Path) -> None:
    sets = all_sets(ears)
    print("| rank-1 % / EER % |", " | ".join(sets), "|")
    print("| --- " * (1 + len(sets)) + "|")
    for title, cells in rows(sets):
        print(f"| {title} |", " | ".join(cells), "|", flush=True)
    together = {f"{title} {name}": sets[title][name] for title in ("iitd-cropped", "ami") for name in sets[title]}
    print("\niitd-cropped and ami in one gallery:", measure(together))


if __name__ == "__main__":
    main()
