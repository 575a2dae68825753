"""The cases of one of the reader's stages as golden vectors, which plain Verilog plays through the harness."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from auricle.sim.benches.apart_bench import ApartBench, Case
from auricle.sim.benches.apart_cases import draw
from auricle.sim.benches.bench import join
from auricle.sim.benches.harness import HUNG, Stream, render

Words = NDArray[np.void]


def stage_files(bench: ApartBench) -> tuple[dict[str, str], dict[str, object]]:
    """Return the text of the stage's module, bench and memories; and for the manifest, each memory's layout."""
    design, cases, stem = bench.design, draw(bench), f"stages/{bench.stage}"
    # The harness fetches a step as the one before it ends.
    memories = {"steps": join([bench.script(cases), design.steps(1)])}
    memories |= {sink.name: _results(bench, cases, sink) for sink in design.sinks}
    checks = render("apart_bench.v.j2", name=bench.stage, design=design, memories=memories, HUNG=HUNG)
    texts = {f"{stem}.v": design.verilog.read_text(), f"{stem}_bench.v": f"{checks}\n{design.sources[0].read_text()}"}
    texts |= {f"{stem}_{name}.hex": _hex(words) for name, words in memories.items()}
    return texts, {f"{stem}_{name}.hex": _layout(words, design.ports) for name, words in memories.items()}


def _results(bench: ApartBench, cases: Sequence[Case], sink: Stream) -> Words:
    """Return a word for each result. Bit n of `ignored` says that the sink's nth port does not matter in it."""
    due = [bench.due(case, sink) for case in cases]
    ports: dict[str, Any] = {port: np.ma.concatenate([one[port] for one in due]) for port in sink.payload}
    layout = [*((port, bench.design.record[port]) for port in ports), ("ignored", np.min_scalar_type(1 << len(ports)))]
    words = np.zeros(len(ports[sink.payload[0]]), layout)
    for number, (port, values) in enumerate(ports.items()):
        words[port] = values.filled(0)
        words["ignored"] |= np.ma.getmaskarray(values).astype(words.dtype["ignored"]) << number
    return words


def _hex(words: Words) -> str:
    highest_first = words.view(np.uint8).reshape(len(words), -1)[:, ::-1]
    return highest_first.tobytes().hex("\n", words.itemsize) + "\n"


def _layout(words: Words, ports: dict[str, int]) -> dict[str, object]:
    fields = [
        {"name": name, "lowest_bit": 8 * offset, "bits": ports.get(name, 8 * kind.itemsize)}
        for name, (kind, offset, *_) in (words.dtype.fields or {}).items()
    ]
    return {"order": ["result" if "ignored" in (words.dtype.names or ()) else "step"], "fields": fields}
