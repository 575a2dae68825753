"""Golden vectors, for simulators and ports that know nothing of Python."""

import json
from collections.abc import Mapping
from concurrent.futures import ThreadPoolExecutor
from dataclasses import asdict, dataclass
from hashlib import sha256
from pathlib import Path

import numpy as np

from auricle.golden import Config, trace
from auricle.hw.config import CoreConfig, ReaderConfig
from auricle.hw.ip import package
from auricle.hw.ip.core import describe
from auricle.hw.ip.reader import describe as describe_reader
from auricle.hw.lib.stream import LINE_PERIOD, RESET_CLOCKS
from auricle.hw.stages.alone import STAGES, Field, stage_verilog
from auricle.hw.timing import longest_silence
from auricle.sim.benches.apart_bench import ApartBench
from auricle.sim.benches.apart_cases import CASES
from auricle.sim.benches.apart_vectors import stage_files
from auricle.sim.benches.harness import CHECKER, render
from auricle.sim.benches.patterns import Pixels
from auricle.sim.benches.simulation import stage_modules
from auricle.sim.benches.stage_bench import Array
from auricle.sim.tools.cosimulation import KEEP_HEAP
from auricle.sim.tools.toolchain import SIMULATORS

FORMAT = "auricle-vectors-1"
MANIFEST = "manifest.json"


@dataclass(frozen=True)
class Memory:
    """One `$readmemh` file: a word for each pixel or bin, its fields side by side, the first lowest."""

    name: str
    fields: tuple[Field, ...]
    per_band: bool = False

    @property
    def digits(self) -> int:
        return -(-sum(field.bits for field in self.fields) // 4)

    @property
    def cells(self) -> bool:
        return self.fields[0].each == "bin"

    def lowest_bit(self, name: str) -> int:
        return sum(field.bits for field in self.fields[: [field.name for field in self.fields].index(name)])

    def words(self, traced: dict[str, Array]) -> Array:
        """Return one frame's words, a row of the array for each line of the file."""
        parts = [
            (traced[field.name].astype(np.int32) & (1 << field.bits) - 1) << self.lowest_bit(field.name)
            for field in self.fields
        ]
        return np.sum(parts, axis=0).reshape(-1, parts[0].shape[-1])


MEMORIES = {
    "frame": Memory("frame", STAGES["equalize"].inputs),
    **{name: Memory(name, stage.outputs, stage.per_band) for name, stage in STAGES.items() if name != "polar"},
    "orientation_smooth": Memory("orientation_smooth", STAGES["gradient"].inputs),
}
HOLDERS = {field.name: memory for memory in MEMORIES.values() for field in memory.fields}


def hex_files(frames: Mapping[str, Pixels], config: Config) -> dict[str, str]:
    """Return the text of each file that depends on the arithmetic alone."""
    traces = _traces(frames, config)
    files = {"sizes.hex": "".join(f"{pixels.shape[1]:04x} {pixels.shape[0]:04x}\n" for pixels in frames.values())}
    for name, memory in MEMORIES.items():
        rows = (row for traced in traces for row in memory.words(traced).tolist())
        files[f"{name}.hex"] = "".join(" ".join([f"%0{memory.digits}x"] * len(row)) % tuple(row) + "\n" for row in rows)
    return files


def write(folder: Path, frames: Mapping[str, Pixels], config: Config, core: CoreConfig) -> None:
    """Fill a new or empty folder, or replace the vectors in one, unless that would lose a file of the user's."""
    earlier = _earlier_files(folder)
    for pixels in frames.values():
        core.check_frame(pixels.shape[1], pixels.shape[0])

    modules = stage_modules(config, core)
    with ThreadPoolExecutor(4) as pool:  # each conversion is a process
        top = pool.submit(lambda: package.files(describe(config, core, list(frames.values()))))
        stages = pool.map(lambda module: stage_verilog(module[0], config, core, module[1]), modules.values())
        verilog = {f"stages/{name}.v": path for name, path in zip(modules, stages, strict=True)}
    verilog |= {CHECKER.name: CHECKER}
    texts = {**hex_files(frames, config), "vectors.h": _header(frames, config), **_benches(frames, config, core)}
    files = {name: text.encode() for name, text in texts.items()}
    files |= {name: path.read_bytes() for name, path in verilog.items()} | top.result()
    _replace(folder, earlier, files, _manifest(frames, config, "core", core, files, _layouts()))


def write_reader(folder: Path, pictures: Mapping[str, Pixels], config: Config, build: ReaderConfig) -> None:
    """Likewise, with the reader's package and its bench, each picture's packet as a file, and each stage's cases."""
    earlier = _earlier_files(folder)
    with ThreadPoolExecutor(4) as pool:
        top = pool.submit(describe_reader, config, build, list(pictures.values()))
        benches = list(pool.map(ApartBench, CASES))
    ip, layouts = top.result(), dict[str, object]()
    makefile = _makefile(build, {stage: stage for stage in CASES})
    files = package.files(ip) | {"Makefile": makefile.encode(), CHECKER.name: CHECKER.read_bytes()}
    for bench in benches:
        texts, described = stage_files(bench)
        files |= {name: text.encode() for name, text in texts.items()}
        layouts |= described
    for number, (picture, vector) in enumerate(zip(pictures.values(), ip.vectors, strict=True)):
        files[f"picture{number}.pgm"] = b"P5 %d %d 255\n" % picture.shape[::-1] + picture.tobytes()
        files[f"picture{number}.packet"] = vector.packets["m_axis"][0]
    _replace(folder, earlier, files, _manifest(pictures, config, "reader", build, files, layouts))


def _replace(folder: Path, earlier: list[Path], files: dict[str, bytes], manifest: str) -> None:
    for name in files:
        if (folder / name).exists() and folder / name not in earlier:
            raise ValueError(f"{folder / name} is not from earlier vectors; move it, or name another folder")

    for path in earlier:
        path.unlink()
    for parent in {(folder / name).parent for name in files}:
        parent.mkdir(parents=True, exist_ok=True)
    (folder / MANIFEST).write_text(manifest)
    for name, content in files.items():
        (folder / name).write_bytes(content)


def _earlier_files(folder: Path) -> list[Path]:
    """Return the files that the folder's manifest lists, all of which must be as they were written."""
    if not folder.exists() or not any(folder.iterdir()):
        return []
    try:
        manifest = json.loads((folder / MANIFEST).read_bytes())
        hashes = dict(manifest["sha256"]) if manifest["format"] == FORMAT else None
    except (FileNotFoundError, ValueError, LookupError, TypeError):
        hashes = None
    if hashes is None:
        raise ValueError(f"{folder} holds other files; name a new or empty folder")
    # Going by what is in the folder, a manifest cannot name a file outside it.
    present = [*folder.glob("*"), *folder.glob("stages/*")]
    earlier = [path for path in present if path.relative_to(folder).as_posix() in hashes]
    for path in earlier:
        if sha256(path.read_bytes()).hexdigest() != hashes[path.relative_to(folder).as_posix()]:
            raise ValueError(f"{path} has been edited; move or delete it, or name another folder")
    return earlier


def _traces(frames: Mapping[str, Pixels], config: Config) -> list[dict[str, Array]]:
    return [{"frame": pixels, **trace(pixels, config)} for pixels in frames.values()]


def _layouts() -> dict[str, object]:
    def layout(memory: Memory) -> dict[str, object]:
        order = ["cell row", "cell column", "bin"] if memory.cells else ["y", "x"]
        fields = [
            {
                "name": field.name,
                "lowest_bit": memory.lowest_bit(field.name),
                "bits": field.bits,
                "signed": field.signed,
            }
            for field in memory.fields
        ]
        return {"order": ["frame", *["band"] * memory.per_band, *order], "fields": fields}

    return {f"{name}.hex": layout(memory) for name, memory in MEMORIES.items()}


def _manifest(
    frames: Mapping[str, Pixels],
    config: Config,
    top: str,
    build: CoreConfig | ReaderConfig,
    files: dict[str, bytes],
    layouts: dict[str, object],
) -> str:
    manifest = {
        "format": FORMAT,
        "config": asdict(config),
        top: asdict(build),
        "frames": [{"name": name, "width": pixels.shape[1], "height": len(pixels)} for name, pixels in frames.items()],
        "files": layouts,
        "sha256": {name: sha256(content).hexdigest() for name, content in files.items()},
    }
    return json.dumps(manifest, indent=2) + "\n"


def _header(frames: Mapping[str, Pixels], config: Config) -> str:
    traces = _traces(frames, config)
    types = {name: f"{array.dtype.name}_t" for name, array in traces[0].items()}
    return render("vectors.h.j2", config=config, traces=traces, types=types)


def _makefile(build: CoreConfig | ReaderConfig, modules: dict[str, str]) -> str:
    """`modules` names the module of each stage's bench."""
    icarus, reader = SIMULATORS["icarus"].folder, isinstance(build, ReaderConfig)
    return render("vectors.mk.j2", core=build, reader=reader, icarus=icarus, modules=modules, heap=KEEP_HEAP)


def _benches(frames: Mapping[str, Pixels], config: Config, core: CoreConfig) -> dict[str, str]:
    common = {"config": config, "core": core, "frames": len(frames), "memories": MEMORIES}
    common |= {"pixels": sum(pixels.size for pixels in frames.values()), "silence": longest_silence(core)}
    # For each bench: the module's file, its stage and band, the fields that feed it, and the memory that it must give.
    runs = {
        name: (name, stage, band, [field.name for field in STAGES[stage].inputs], stage)
        for name, (stage, band) in stage_modules(config, core).items()
    }
    runs["orientation_smooth"] = ("smooth", "smooth", 0, ["equalize"], "orientation_smooth")
    texts = {
        "Makefile": _makefile(core, {name: run[0] for name, run in runs.items()}),
        f"{core.name}_bench.v": render("core_bench.v.j2", **common),
    }
    for name, (_, stage, band, inputs, output) in runs.items():
        texts[f"stages/{name}_bench.v"] = render(
            "stage_bench.v.j2",
            **common,
            name=name,
            stage=stage,
            band=band,
            inputs=[(port, HOLDERS[field], field) for port, field in zip(STAGES[stage].inputs, inputs, strict=True)],
            outputs=STAGES[stage].outputs,
            expected=MEMORIES[output],
            LINE_PERIOD=LINE_PERIOD,
            RESET_CLOCKS=RESET_CLOCKS,
        )
    return texts
