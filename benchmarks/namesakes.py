"""Measure the refusal of a guessed name that is somebody else's, over folders of real ears.

Each person's first photo is enrolled. Under their number then come their own later photos, the photos that have that
number in the other folders, and the next person's in the same folder.
"""

from collections import defaultdict
from pathlib import Path

import click
import numpy as np

from auricle.golden import Config
from auricle.host import batch, images
from auricle.host.engines import GoldenEngine
from auricle.host.gallery.namesakes import Namesake
from auricle.host.recognition import DEFAULT_METHOD, GALLERY_METHODS
from auricle.host.recognition.methods import Method
from auricle.host.recognition.prior import shipped
from auricle.host.recognition.recogniser import Recogniser
from benchmarks.conditions import SHARE_PEOPLE

OWN, ELSEWHERE, BESIDE = CASES = "Own later photos", "The same number in another folder", "Another person of the folder"
MOST_OWN, LEAST_ELSEWHERE = 5, 90  # %


@click.command()
@click.argument("ears", type=click.Path(exists=True, path_type=Path))
@click.option("--method", type=click.Choice(GALLERY_METHODS), default=DEFAULT_METHOD)
def main(ears: Path, method: str) -> None:
    recogniser = Recogniser(Method(method, Config(), {}), shipped(method), GoldenEngine())

    def read(file: Path) -> tuple:
        photo = images.read(file)
        return file, recogniser.probe(photo), photo.picture.shape

    folders: dict[str, dict[str, list]] = defaultdict(dict)
    for file, probe, shape in batch.in_parallel(read, sorted(ears.glob("*/*_*"))):
        if not probe.flaw:
            folders[file.parent.name].setdefault(file.name.partition("_")[0], []).append((probe, shape))

    refused: dict[str, dict[str, list[bool]]] = {case: defaultdict(list) for case in CASES}
    for folder, people in folders.items():
        others = [folders[other] for other in folders if other != folder and {folder, other} != SHARE_PEOPLE]
        neighbours = list(people.values())
        for (number, ((probe, shape), *later)), beside in zip(
            people.items(), neighbours[1:] + neighbours[:1], strict=True
        ):
            namesake = Namesake(recogniser, [(shape, probe.templates)])
            elsewhere = [photo for other in others for photo in other.get(number, [])]
            for case, photos in (OWN, later), (ELSEWHERE, elsewhere), (BESIDE, beside):
                refused[case][folder] += [namesake.is_not(*photo) for photo in photos]

    print(f"| Refused % | {' | '.join(folders)} | all | photos |\n|" + " --- |" * (len(folders) + 3))
    pooled = {case: np.concatenate(list(cells.values())) for case, cells in refused.items()}
    for case, cells in refused.items():
        shares = " | ".join(f"{100 * np.mean(cell):.1f}" for cell in (*cells.values(), pooled[case]))
        print(f"| {case} | {shares} | {len(pooled[case])} |")
    if 100 * pooled[OWN].mean() > MOST_OWN or 100 * pooled[ELSEWHERE].mean() < LEAST_ELSEWHERE:
        raise SystemExit(f"the limits are {MOST_OWN}% of own photos, and {LEAST_ELSEWHERE}% of another folder's")


if __name__ == "__main__":
    main()
