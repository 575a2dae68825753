"""Stream photos through an engine into one NumPy archive."""

import tempfile
import zipfile
from collections.abc import Sequence
from contextlib import ExitStack
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.host import batch, images
from auricle.host.engines import Engine
from auricle.host.errors import AuricleError

MAX_SIDE = 4096
BATCH_PIXELS = 1 << 19  # sent to the engine at once
OUTPUTS = ("chaincode", "orientation", "equalized")


def write(
    output: Path, files: Sequence[Path], engine: Engine, size: tuple[int, int] | None, crop: images.Crop | None
) -> tuple[int, int]:
    """Write every file's features, or leave `output` as it was. Return the frames' width and height."""
    width, height = size or images.frame(images.load(files[0], crop)).shape[::-1]
    if width % 8 or height % 8 or max(width, height) > MAX_SIDE:
        raise AuricleError(f"a frame's sides are multiples of 8, up to {MAX_SIDE}, not {width}x{height}")
    if output.suffix != ".npz" or not output.parent.is_dir():
        raise AuricleError(f"{output}: the output is a .npz file in a folder that exists")

    def extract(some: Sequence[Path]) -> dict[str, NDArray[Any]]:
        # With twice the frame's size in hand, only an extreme change of aspect loses detail.
        pictures = (images.load(file, crop, max(images.LONGEST, 2 * width, 2 * height)) for file in some)
        features = engine(np.stack([images.resize(picture, width, height) for picture in pictures]))
        return {name: getattr(features, name) for name in OUTPUTS}

    step = max(1, min(BATCH_PIXELS // (width * height), len(files) // batch.cores()))
    batches = [files[start : start + step] for start in range(0, len(files), step)]
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=output.parent, prefix=".auricle-")))
        parts = {name: stack.enter_context((folder / f"{name}.npy").open("wb")) for name in OUTPUTS}
        for arrays in batch.progress(batch.in_parallel(extract, batches), "extracting", len(batches)):
            for name, array in arrays.items():
                if parts[name].tell() == 0:
                    header = {"descr": array.dtype.str, "fortran_order": False, "shape": (len(files), *array.shape[1:])}
                    np.lib.format.write_array_header_1_0(parts[name], header)
                parts[name].write(array.tobytes())
        np.save(folder / "paths.npy", [str(file) for file in files])
        for part in parts.values():
            part.close()
        with zipfile.ZipFile(folder / "archive", "w") as archive:
            for name in (*OUTPUTS, "paths"):
                archive.write(folder / f"{name}.npy", f"{name}.npy")
        (folder / "archive").replace(output)
    return width, height
