"""Rank-1 and the share accepted, through `enroll` and `identify` with their defaults. Fails when a must is missed."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from pathlib import Path

import click
import cv2
import numpy as np

from auricle.host import Gallery, PictureError, images
from auricle.host.images import Picture, Source
from benchmarks.conditions import FOLDERS, condition, files

People = Mapping[str, Sequence[Source]]
Figures = tuple[float, float]
"""Rank-1 and accepted, in per cent."""

# Method, `locate`, the enrolled set, the probes' set, and the musts.
ROWS = (
    ("fused", False, "iitd-cropped", "iitd-cropped", (99, 92)),
    ("fused", False, "iitd-raw", "iitd-raw", (99, 97)),
    ("fused", False, "ami", "ami", (98, 89)),
    ("fused", False, "loose", "loose", (96.9, 82)),
    ("fused", False, "ring", "ring", (99, 96)),
    ("fused", False, "ring", "loose", (87, 38)),
    ("fused", False, "tube", "tube", (93, 78)),
    ("fused", False, "awe", "awe", (66, 0)),
    ("cermb", False, "iitd-cropped", "iitd-cropped", (99, 0)),
    ("cermb", False, "loose", "loose", (75, 0)),
    ("haar", False, "iitd-cropped", "iitd-cropped", (97, 0)),
    ("haar", True, "iitd-raw", "iitd-raw", (95, 0)),
    ("haar", False, "loose", "loose", (75, 0)),
)
TURNED_COSTS, BOTH_COSTS = 10, 5  # points, at most


def enrolled(people: People, method: str = "fused", locate: bool = False) -> Gallery:
    """A picture that is refused is left out, and its person's probes still count."""
    gallery = Gallery(method=method, locate=locate)
    gallery.enroll_many(people, on_bad=lambda _: None)
    return gallery


def measure(gallery: Gallery, probes: People) -> Figures:
    owners = [name for name, theirs in probes.items() for _ in theirs]
    outcomes = []
    for owner, result in zip(owners, gallery.identify_many(list(probes.values())), strict=True):
        if isinstance(result, PictureError):
            raise result
        outcomes.append((result.candidates[0].id == owner, result.match == owner))
    first, accepted = np.round(100 * np.mean(outcomes, axis=0), 1)
    return first, accepted


def turned(picture: Picture, degrees: float) -> Picture:
    height, width = picture.shape
    turn = cv2.getRotationMatrix2D((width / 2, height / 2), degrees, 1)
    size = np.rint(abs(turn[:, :2]) @ (width, height)).astype(int)
    turn[:, 2] += (size - (width, height)) / 2
    return cv2.warpAffine(picture, turn, size.tolist())


def rows(ears: Path) -> Iterator[tuple[str, Figures, Figures]]:
    for method, locate, first, second, musts in ROWS:
        gallery = enrolled(files(ears, first)[0], method, locate)
        title = f"`{method}{' --locate' * locate}`, {first}" + f" to {second}" * (first != second)
        yield title, measure(gallery, files(ears, second)[1]), musts

    (loose, probes), (ring, ring_probes) = condition(ears, "loose")[1:], files(ears, "ring")
    gallery, random = enrolled(loose), np.random.default_rng(0)
    least = 0, measure(gallery, probes)[1] - TURNED_COSTS
    changes: dict[str, Callable[[Picture], Picture]] = {
        "mirrored": np.fliplr,
        "on its side": np.rot90,
        "upside down": lambda picture: np.rot90(picture, 2),
        "at any turn": lambda picture: turned(picture, random.uniform(0, 360)),
    }
    for title, change in changes.items():
        yield (
            f"`fused`, loose {title}",
            measure(gallery, {name: list(map(change, some)) for name, some in probes.items()}),
            least,
        )
    least = 0, measure(enrolled(ring), ring_probes)[1] - BOTH_COSTS
    both = enrolled({name: [*ring[name], *loose[name]] for name in ring})
    yield "`fused`, ring and loose to ring", measure(both, ring_probes), least


def bystanders(ears: Path) -> tuple[int, int, int]:
    """Enrol photos with a second head at two thirds of the size. Count them, those refused, and bystanders named."""
    _, first, second = condition(ears, "loose")
    names, gallery, refused = list(first), Gallery(), []
    pairs = list(zip(names[::2], names[1::2], strict=False))
    for subject, other in pairs:
        [picture], [beside] = first[subject], first[other]
        smaller = images.resize(beside, beside.shape[1] * 2 // 3, beside.shape[0] * 2 // 3)
        try:
            gallery.enroll(
                subject, np.hstack([picture, np.pad(smaller, ((len(picture) - len(smaller), 0), (0, 0)), "edge")])
            )
        except PictureError:
            refused.append(subject)
    return (
        len(pairs),
        len(refused),
        sum(gallery.identify(second[other][0]).match == subject for subject, other in pairs),
    )


def flawed(ears: Path) -> Iterator[tuple[str, int, int]]:
    """Count each folder's pictures, and those that enrolment refuses."""
    for folder in dict.fromkeys(pattern.partition("/")[0] for _, pattern, _, _ in FOLDERS.values()):
        paths, refused = images.find([ears / folder]), []
        Gallery().enroll_many({"everybody": paths}, on_bad=refused.append)
        yield folder, len(paths), len(refused)


@click.command(help=__doc__)
@click.argument("ears", type=click.Path(exists=True, file_okay=False, path_type=Path))
def main(ears: Path) -> None:
    missed = []
    print("| | rank-1 % | accepted % | must |\n| --- | --- | --- | --- |")
    for title, figures, musts in rows(ears):
        print(f"| {title} | {figures[0]:.1f} | {figures[1]:.1f} | {musts[0]:g} / {musts[1]:g} |", flush=True)
        missed += [title] * any(figure < must for figure, must in zip(figures, musts, strict=True))
    for folder, count, refused in flawed(ears):
        print(f"{folder}: {refused} of {count} pictures are refused")
        missed += [f"refusals of {folder}"] * (refused > count * {"phone": 0.02, "tube": 0.02, "awe": 1}.get(folder, 0))
    count, refused, named = bystanders(ears)
    print(
        f"With a second head: {refused} of {count} photos are refused, and {named} bystanders are taken for the subject"
    )
    if missed or named:
        raise SystemExit("\n".join(["Missed:", *missed, *["bystanders"] * bool(named)]))


if __name__ == "__main__":
    main()
