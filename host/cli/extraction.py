"""Stream photos through an engine into one NumPy archive: as whole frames, or as the ears that they show."""

from collections.abc import Sequence
from pathlib import Path

import cv2
import numpy as np

from auricle.golden import Output
from auricle.golden.contract.detections import EAR_PIXELS, SHAPES, VIEW_HEIGHT, VIEW_WIDTH, Detection
from auricle.golden.contract.formats import EVIDENCE
from auricle.host import batch, engines, images
from auricle.host.cli import archive
from auricle.host.errors import AuricleError
from auricle.host.recognition import subject

MAX_SIDE = 4096
BATCH_PIXELS = 1 << 19  # sent to the engine at once
OUTPUTS = {"chaincode": Output.CHAINCODE, "orientation": Output.ORIENTATION, "equalized": Output.EQUALIZED}


def write(
    output: Path,
    files: Sequence[Path],
    engine: engines.Engine,
    size: tuple[int, int] | None = None,
    crop: images.Crop | None = None,
) -> tuple[int, int]:
    """Write every file's features, or leave `output` as it was. Return the frames' width and height."""
    width, height = size or images.frame(images.load(files[0], crop)).shape[::-1]
    if width % 8 or height % 8 or max(width, height) > MAX_SIDE:
        raise AuricleError(f"a frame's sides are multiples of 8, up to {MAX_SIDE}, not {width}x{height}")

    def extract(some: Sequence[Path]) -> archive.Arrays:
        # With twice the frame's size in hand, only an extreme change of aspect loses detail.
        pictures = (images.load(file, crop, max(images.LONGEST, 2 * width, 2 * height)) for file in some)
        features = engine(np.stack([images.resize(picture, width, height) for picture in pictures]))
        return {name: features[each] for name, each in OUTPUTS.items()} | {"paths": np.array(list(map(str, some)))}

    step = max(1, min(BATCH_PIXELS // (width * height), len(files) // batch.cores()))
    batches = [files[start : start + step] for start in range(0, len(files), step)]
    archive.write(output, batch.progress(batch.in_parallel(extract, batches), "extracting", len(batches)))
    return width, height


def write_aligned(
    output: Path, files: Sequence[Path], engine: engines.Engine, crop: images.Crop | None = None
) -> tuple[int, int]:
    """Write a row for each detection, or leave `output` as it was. Count the rows, and the photos with a flaw."""
    flawed = set()

    def extract(number: int) -> archive.Arrays:
        photo = subject.trimmed(images.read(files[number], crop))
        found = engines.read(engine, photo.picture, Output.ALL)
        ears, (poses, flaw) = found.ears, subject.choose(found, photo)
        if flaw:
            flawed.add(number)
        left, top, width, height = photo.region
        to_photo = np.array([[width / found.width, 0, left], [0, height / found.height, top]])
        aligned = [_aligned(photo.picture, ear) for ear in ears]
        return {
            "paths": np.array([str(files[number])]),
            "flaws": np.array([flaw or ""]),
            "photo": np.full(len(ears), number, np.int64),
            "subject": np.array([not flaw and ear is poses[0] for ear in ears], bool),
            "poses": np.reshape([to_photo @ np.vstack([ear.matrix, (0, 0, 1)]) for ear in ears], (-1, 2, 3)),
            "evidence": np.array([ear.evidence / EVIDENCE.one for ear in ears]),
            "aligned": np.array(aligned, np.uint8).reshape(-1, VIEW_HEIGHT, VIEW_WIDTH),
        } | {
            name: np.array([ear.outputs[each] for ear in ears], np.uint8).reshape(-1, *SHAPES[each])
            for name, each in OUTPUTS.items()
        }

    parts = batch.progress(batch.in_parallel(extract, range(len(files))), "extracting", len(files))
    return archive.write(output, parts)["photo"], len(flawed)


def _aligned(picture: images.Picture, ear: Detection) -> images.Picture:
    """Resample in grey the view that the core's tiles are cut from."""
    across, down = EAR_PIXELS
    to_ear = [[1 / across, 0, (1 - VIEW_WIDTH) / 2 / across], [0, 1 / down, (1 - VIEW_HEIGHT) / 2 / down], [0, 0, 1]]
    matrix = ear.matrix @ np.array(to_ear) - [0, 0, 0.5]  # OpenCV puts a pixel's centre at a whole number
    flags, size = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP, (VIEW_WIDTH, VIEW_HEIGHT)
    return np.asarray(cv2.warpAffine(picture, matrix, size, flags=flags, borderMode=cv2.BORDER_REPLICATE), np.uint8)
