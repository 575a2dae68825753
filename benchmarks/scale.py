"""Grow a gallery to 10,000 synthetic people, and time enrolment and search on the way.

Given folders of real ears, also count the probes that the shortlist loses among those people.
"""

import shutil
import statistics
import tempfile
from functools import partial
from pathlib import Path

import click
from PIL import Image

from auricle.host import Gallery
from auricle.host.gallery.index import SHORTLIST_PEOPLE
from auricle.host.images import labels
from auricle.host.synthetic import ear
from benchmarks.timing import AURICLE, process, quickest

STEPS = (100, 1_000, 10_000)
ENROLLED = 2  # pictures of each person
QUERIES = 30


def crowd(photos: Path) -> list[Path]:
    """Draw the people whom each step adds, into a folder a step, unless they are there."""
    folders = [photos / str(step) for step in STEPS]
    for folder, first, last in zip(folders, (0, *STEPS), STEPS, strict=False):
        folder.mkdir(parents=True, exist_ok=True)
        for person in range(first, last):
            for picture in range(ENROLLED):
                if not (file := folder / f"{person:05}_{picture}.pgm").exists():
                    Image.fromarray(ear(person, picture)).save(file)
    return folders


def grow(root: Path, folders: list[Path]) -> Path:
    paths = [root / f"{step}.gallery" for step in STEPS]
    probe = root / "probe.png"
    Image.fromarray(ear(0, ENROLLED)).save(probe)
    enrolments = []
    for before, path, folder in zip((None, *paths), paths, folders, strict=False):
        if before:
            shutil.copy(before, path)
        enrolments.append(process(AURICLE, "enroll", path, folder))
    peaks = [process(AURICLE, "identify", path, probe).megabytes for path in paths]
    commands = quickest(*(partial(process, AURICLE, "identify", path, probe) for path in paths), rounds=5)

    galleries = [Gallery(path) for path in paths]
    queries = [
        quickest(*(partial(gallery.identify, picture) for gallery in galleries), rounds=3)
        for picture in (ear(person, ENROLLED) for person in range(QUERIES))
    ]
    newcomer = iter([ear(STEPS[-1], picture) for picture in range(3 * len(STEPS))])
    additions = quickest(*(lambda g=gallery: g.enroll("new", next(newcomer)) for gallery in galleries), rounds=3)
    removals = quickest(*(partial(gallery.remove, "new") for gallery in galleries), rounds=1)
    searches = quickest(*(gallery.duplicates for gallery in galleries[:2]), rounds=1)
    pictures = [ENROLLED * (last - first) for first, last in zip((0, *STEPS), STEPS, strict=False)]
    rows = {
        "People": [f"{step:,}" for step in STEPS],
        "---": ["---"] * len(STEPS),
        "File, MB": [f"{path.stat().st_size / 1e6:.0f}" for path in paths],
        "`enroll` from the column before, s": [f"{cost.seconds:.1f}" for cost in enrolments],
        "CPU ms a picture": [
            f"{1000 * cost.cpu_seconds / n:.1f}" for cost, n in zip(enrolments, pictures, strict=True)
        ],
        "Its peak memory, MB": [f"{cost.megabytes:.0f}" for cost in enrolments],
        "`Gallery.identify`, ms": [f"{1000 * statistics.median(times):.1f}" for times in zip(*queries, strict=True)],
        "`identify` as a process, s": [f"{seconds:.2f}" for seconds in commands],
        "That process's peak memory, MB": [f"{peak:.0f}" for peak in peaks],
        "`Gallery.enroll` one more, ms": [f"{1000 * seconds:.0f}" for seconds in additions],
        "`Gallery.remove` them, s": [f"{seconds:.2f}" for seconds in removals],
        "`Gallery.duplicates`, s": [f"{seconds:.1f}" for seconds in searches] + [""] * (len(STEPS) - 2),
    }
    for title, cells in rows.items():
        print(f"| {title} | {' | '.join(cells)} |", flush=True)
    return paths[-1]


def losses(gallery: Gallery, people: dict[str, list[Path]]) -> str:
    """A probe is lost if scoring everybody in full names its person, and the search does not."""
    probes = [(name, file) for name, files in people.items() for file in files[ENROLLED:]]
    results = gallery.identify_many([file for _, file in probes], top=SHORTLIST_PEOPLE)
    right = absent = lost = 0
    for (name, file), result in zip(probes, results, strict=True):
        right += result.candidates[0].id == name
        if name not in dict(result.candidates):
            scores = gallery.scores(file)
            absent += 1
            lost += max(scores, key=scores.get) == name
    return f"{len(probes)} | {right} | {absent} | {lost}"


@click.command()
@click.argument("ears", nargs=-1, type=click.Path(exists=True, path_type=Path))
@click.option("--photos", type=Path, default="build/crowd", help="Where the synthetic people are kept between runs.")
def main(ears: tuple[Path, ...], photos: Path) -> None:
    folders = crowd(photos)
    with tempfile.TemporaryDirectory() as scratch:
        largest = grow(Path(scratch), folders)
        if ears:
            print("\n| Ears | Probes | Rank 1 | Not shortlisted | Lost |\n|" + " --- |" * 5)
        for folder in ears:
            people = {f"real-{name}": files for name, files in labels.label([folder]).items()}
            # They come last, so the cohort holds only synthetic ears.
            gallery = Gallery(shutil.copy(largest, Path(scratch, "mixed.gallery")))
            gallery.enroll_many({name: files[:ENROLLED] for name, files in people.items()})
            print(f"| {folder.name} | {losses(gallery, people)} |", flush=True)


if __name__ == "__main__":
    main()
