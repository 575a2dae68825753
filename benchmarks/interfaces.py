"""Time each recognition command and Python call, on small and large synthetic inputs."""

import multiprocessing
import sys
import tempfile
from functools import partial
from pathlib import Path

import numpy as np
from PIL import Image

from auricle.host import Gallery, images
from auricle.host.recognition import GALLERY_METHODS
from auricle.host.synthetic import ear
from benchmarks.timing import AURICLE, process, quickest

PEOPLE = 100
PROBES = 500
PHOTOS = {
    "0.3 MP JPEG": ("small.jpg", (492, 702)),
    "12 MP JPEG": ("12.jpg", (3000, 4000)),
    "48 MP JPEG": ("48.jpg", (6000, 8000)),
    "12 MP PNG": ("12.png", (3000, 4000)),
    "12 MP HEIC": ("12.heic", (3000, 4000)),
}


def prepare(root: Path) -> None:
    for folder in "enrolled", "probes":
        (root / folder).mkdir()
    for number in range(2 * PEOPLE + PROBES):
        picture, person = divmod(number, PEOPLE)
        folder = "enrolled" if picture < 2 else "probes"
        Image.fromarray(ear(person, picture, size=(288, 384))).save(root / folder / f"{person:03}_{picture}.jpg")
    for name, size in PHOTOS.values():
        # A sensor's grain is most of what a decoder works on.
        grain = np.random.default_rng(0).integers(0, 6, size[::-1], np.uint8)
        grey = np.minimum(images.resize(ear(0, 9, size=(288, 384)), *size), 250) + grain
        Image.fromarray(grey).convert("RGB").save(
            root / name, quality=50 if "heic" in name else 90, compress_level=1, enc_params={"preset": "ultrafast"}
        )
    Image.fromarray(ear(PEOPLE)).save(root / "newcomer.png")


def commands(root: Path) -> None:
    gallery, photo = root / "gallery", root / "small.jpg"
    process(AURICLE, "enroll", root / "warm", photo, "--id", "000")
    process(AURICLE, "identify", root / "warm", photo)
    process(AURICLE, "extract", photo, "-o", root / "features.npz")

    print("| Command, once | Seconds | CPU seconds | MB |\n| --- | --- | --- | --- |")
    for title, words in {
        "`enroll` one picture, new gallery": ("enroll", root / "single", photo, "--id", "000"),
        f"`enroll` {PEOPLE} people, new gallery": ("enroll", gallery, root / "enrolled"),
        "`enroll` one more": ("enroll", gallery, root / "newcomer.png", "--id", "new"),
        "`rename` them": ("rename", gallery, "new", "newer"),
        "`remove` them": ("remove", gallery, "newer"),
        "`duplicates`": ("duplicates", gallery),
        "`export`": ("export", gallery, "-o", root / "exported"),
        "`explain`": ("explain", gallery, photo, "-o", root / "why.png"),
        f"`identify` {PROBES} photos": ("identify", gallery, root / "probes"),
        f"`extract` {PROBES} photos": ("extract", root / "probes", "-o", root / "features.npz"),
    }.items():
        print("| {} | {:.2f} | {:.2f} | {:.0f} |".format(title, *process(AURICLE, *words)), flush=True)

    lines = {
        '`python -c "import numba, numpy"`': (sys.executable, "-c", "import numba, numpy"),
        "`--help`": (AURICLE, "--help"),
        "`list`": (AURICLE, "list", gallery),
        "`identify` one photo": (AURICLE, "identify", gallery, photo),
        "`identify` one 12 MP JPEG": (AURICLE, "identify", gallery, root / "12.jpg"),
        "`verify`": (AURICLE, "verify", gallery, "000", photo),
        "`compare`": (AURICLE, "compare", photo, photo),
        "`extract` one photo": (AURICLE, "extract", photo, "-o", root / "features.npz"),
    }
    times = quickest(*(partial(process, *words) for words in lines.values()), rounds=5)
    print("\n| Command, best of five | Seconds |\n| --- | --- |")
    for title, seconds in zip(lines, times, strict=True):
        print(f"| {title} | {seconds:.2f} |")
    print(f"\nThe limits are 0.30 s for --help and {2 * times[0] + 0.3:.2f} s for identify.\n")


def calls(root: Path) -> None:
    print("| Python call, ms | " + " | ".join(GALLERY_METHODS) + " |\n| --- |" + " --- |" * len(GALLERY_METHODS))
    galleries = [Gallery(root / "gallery")]
    for method in GALLERY_METHODS[1:]:
        process(AURICLE, "enroll", root / method, root / "enrolled", "--method", method)
        galleries.append(Gallery(root / method))
    array = images.load(root / "small.jpg")
    newcomers = iter([ear(PEOPLE + person) for person in range(1, 16)])
    for title, call in {
        "`identify`, array": lambda gallery: gallery.identify(array),
        **{
            f"`identify`, {title}": lambda gallery, name=name: gallery.identify(root / name)
            for title, (name, _) in PHOTOS.items()
        },
        "`verify`, array": lambda gallery: gallery.verify("000", array),
        "`scores`, array": lambda gallery: gallery.scores(array),
        "`enroll`, array": lambda gallery: gallery.enroll("new", next(newcomers)),
        "`people`": lambda gallery: gallery.people(),
    }.items():
        times = quickest(*(partial(call, gallery) for gallery in galleries), rounds=5)
        print(f"| {title} | " + " | ".join(f"{1000 * seconds:.1f}" for seconds in times) + " |", flush=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        # In a process of its own, because a child's peak memory counts its parent's.
        maker = multiprocessing.Process(target=prepare, args=(Path(folder),))
        maker.start()
        maker.join()
        commands(Path(folder))
        calls(Path(folder))
