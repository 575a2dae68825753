"""Write a NumPy archive that may be larger than memory."""

import shutil
import tempfile
import zipfile
from collections import Counter
from collections.abc import Iterable, Mapping
from contextlib import ExitStack
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from auricle.host.errors import AuricleError

Arrays = Mapping[str, NDArray[Any]]


def write(output: Path, parts: Iterable[Arrays]) -> Counter[str]:
    """Join each name's parts along their first axis, or leave `output` as it was. Return the arrays' lengths."""
    if output.suffix != ".npz" or not output.parent.is_dir():
        raise AuricleError(f"{output}: the output is a .npz file in a folder that exists")
    lengths: Counter[str] = Counter()
    texts: dict[str, list[str]] = {}  # kept in memory, since their width is known only at the end
    numbers: dict[str, tuple[IO[bytes], NDArray[Any]]] = {}
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=output.parent, prefix=".auricle-")))
        for arrays in parts:
            for name, array in arrays.items():
                lengths[name] += len(array)
                if array.dtype.kind == "U":
                    texts.setdefault(name, []).extend(array.tolist())
                    continue
                if name not in numbers:
                    numbers[name] = stack.enter_context((folder / name).open("w+b")), array
                numbers[name][0].write(array.tobytes())
        with zipfile.ZipFile(folder / "archive.npz", "w") as archive:
            for name, (file, first) in numbers.items():
                header = {"descr": first.dtype.str, "fortran_order": False, "shape": (lengths[name], *first.shape[1:])}
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, header)
                    file.seek(0)
                    shutil.copyfileobj(file, member)
            for name, strings in texts.items():
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.save(member, strings)
        (folder / "archive.npz").replace(output)
    return lengths
