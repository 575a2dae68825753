"""Cases for the blocks that cut an ear into tiles and write the packet."""

from collections.abc import Iterator
from itertools import product
from typing import Any

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from auricle.golden import Output
from auricle.golden.contract import readout
from auricle.golden.contract.detections import (
    BROAD,
    FINE,
    MOST_DETECTIONS,
    PITCH,
    SHAPES,
    TILE_HEIGHT,
    TILE_WIDTH,
    TILES,
    Detection,
    Detections,
)
from auricle.golden.contract.formats import EVIDENCE, POSE, RECIPROCAL
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.reader import CUTS
from auricle.golden.stages.bandpass import BROAD_MARGIN, FINE_MARGIN
from auricle.golden.views import ACROSS, ALIGNED, DOWN, cut
from auricle.hw.stages.readout import WHOLE_PIXELS
from auricle.hw.stages.shapes import BROAD_TILE, FINE_TILE, PICTURE, POSE_FIELDS
from auricle.sim.benches.apart_bench import ApartBench, Case, by_port, stalled
from auricle.sim.benches.harness import Mode, Script

Fields = dict[str, Any]
CUT_CLOCKS = 250  # enough to ask for every tile, with stalls
RECORD_CLOCKS = 120  # and to send a header or a record
UNEVEN_BYTES = 60  # at each end of a part; those between are all alike, and go at full rate


def aligned_view(pose: NDArray[Any], band: int, top: int, left: int, height: int, width: int) -> Fields:
    """Return the `View` that gives a rectangle of one of the bands that `align` makes."""
    kind, margin = {FINE: (FINE_TILE, FINE_MARGIN), BROAD: (BROAD_TILE, BROAD_MARGIN)}[band]
    up, back = (side - PITCH - 1 - 2 * (at - margin) for side, at in zip(ALIGNED[1:], (top, left), strict=True))
    sizes = {"back": back, "up": up, "width": width + 2 * margin, "height": height + 2 * margin}
    return dict(zip(POSE_FIELDS, pose, strict=True)) | sizes | {"across": ACROSS, "down": DOWN, "kind": kind}


def picture_view(width: int, height: int) -> Fields:
    """Return the `View` that gives the stored picture back."""
    ear, pitch = WHOLE_PIXELS * POSE.one, RECIPROCAL.one // WHOLE_PIXELS
    pose = {"a": ear, "b": 0, "x": width * POSE.one // 2, "c": 0, "d": ear, "y": height * POSE.one // 2}
    sizes = {"back": width - 1, "up": height - 1, "width": width, "height": height}
    return pose | sizes | {"across": pitch, "down": pitch, "kind": PICTURE, "outputs": 0}


def _tiles(pose: NDArray[Any], outputs: Output) -> Iterator[Fields]:
    """Yield each tile's view. Cutting up planes of coordinates shows where the golden model's tiles start."""
    planes = np.indices(ALIGNED[1:]).astype(np.uint8)
    tiles = np.empty((2, TILES**2, TILE_HEIGHT, TILE_WIDTH), np.uint8)
    for output in outputs:
        for band, down, right in CUTS[output]:
            for plane, out in zip(planes, tiles, strict=True):
                cut(plane, down, right, out)
            for top, left in tiles[:, :, 0, 0].T.tolist():
                yield aligned_view(pose, band, top, left, TILE_HEIGHT, TILE_WIDTH) | {"outputs": output.value}


def _pose(rng: Generator) -> NDArray[np.int32]:
    return rng.integers(-POSE.most, POSE.most + 1, len(POSE_FIELDS), np.int32)


def cut_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    for outputs, with_picture in product(map(Output, range(Output.ALL.value + 1)), (False, True)):
        pose, contents = _pose(rng), readout.contents(outputs, with_picture)
        held = dict(zip(POSE_FIELDS, pose, strict=True)) | {"outputs": contents}
        steps = [bench.steps(start=1, **held), bench.steps(clocks=CUT_CLOCKS, **held)]
        steps[1]["lazy"] = with_picture
        # Then a reset, before the first tile is reached or while it waits. Nothing may follow.
        steps += [stalled(bench.steps(2, clocks=[1, int(rng.integers(1, 60))], start=[1, 0], **held)), bench.reset()]
        steps += [bench.steps(clocks=CUT_CLOCKS // 2, **held)]
        yield Case(f"contents {contents}", steps, by_port("tiles", list(_tiles(pose, outputs))))


def _part(bench: ApartBench, rng: Generator, octets: NDArray[np.uint8], **held: Any) -> list[Script]:
    """Return the steps that give one part of a packet. The middle of a long part is overwritten."""
    first, middle, last = np.split(octets, [UNEVEN_BYTES, max(UNEVEN_BYTES, len(octets) - UNEVEN_BYTES)])
    steps = [bench.beats(len(ends), data=ends, eager=rng.integers(2), **held) for ends in (first, last)]
    if len(middle):
        middle[:] = middle[0]
        steps.insert(1, stalled(bench.steps(2, clocks=[4, len(middle)], valid=[0, 1], data=middle[0], **held), 0))
    return steps


def _packet(bench: ApartBench, rng: Generator, width: int, height: int, contents: int, count: int) -> Case:
    outputs, with_picture = Output(contents & Output.ALL.value), contents >= readout.WITH_PICTURE
    arrays = {output: rng.integers(0, 256, SHAPES[output], np.uint8) for output in outputs}
    ears = [Detection(_pose(rng), int(rng.integers(-EVIDENCE.most, EVIDENCE.most)), arrays) for _ in range(count)]
    picture = rng.integers(0, 256, (height, width), np.uint8) if with_picture else None
    encoded = readout.encode(Detections(width, height, tuple(ears)), outputs, picture)
    packet, view = np.frombuffer(encoded, np.uint8).copy(), picture_view(width, height)
    held = {"width": width, "height": height, "middle_x": view["x"], "middle_y": view["y"], "contents": contents}

    at = readout.HEADER.itemsize + width * height * with_picture
    steps = [bench.steps(3, clocks=[4, 1, 1], start=[0, 1, 0], done=[0, 0, not ears], **held)]
    steps += _part(bench, rng, packet[readout.HEADER.itemsize : at], part=1, **held)
    for ear in ears:
        posed = held | dict(zip(POSE_FIELDS, ear.pose, strict=True)) | {"score": ear.evidence}
        steps.append(bench.steps(2, clocks=[rng.choice([1, 50]), 1], detected=[0, 1], **posed))
        at += readout.RECORD.itemsize
        for output in outputs:
            steps += _part(bench, rng, packet[at : (at := at + arrays[output].size)], part=output.value << 1, **posed)
        steps.append(bench.steps(clocks=RECORD_CLOCKS, **posed))
    steps.append(bench.steps(2, clocks=[1, RECORD_CLOCKS], done=[bool(ears), 0], **held))

    events = [{"taken": 1, "sent": 0, "found": 0}] * count + [{"taken": 0, "sent": 1, "found": count > 0}]
    due = {"packet_data": packet, "packet_last": np.arange(len(packet)) == len(packet) - 1}
    due |= by_port("events", events) | by_port("picture", [view] * bool(with_picture and width * height))
    due |= by_port("tiles", [tile for ear in ears for tile in _tiles(ear.pose, outputs)])
    return Case(f"{width}x{height}, contents {contents}, {count} detections", steps, due)


def _cut_short(bench: ApartBench, case: Case, given: int) -> Case:
    """Stop a packet after so many bytes of its first long part, block the output as two more come, and reset."""
    steps = np.concatenate(case.steps)
    at = np.flatnonzero(steps["inlet_valid"])[given]
    pause = steps[at : at + 1].copy()
    pause["mode"], pause["clocks"], pause["inlet_valid"] = Mode.HOLD, CUT_CLOCKS, 0
    in_picture = steps["inlet_part"][at] == 1
    sent = readout.HEADER.itemsize + (0 if in_picture else readout.RECORD.itemsize) + given
    due = {name: values for name, values in case.due.items() if name.startswith(("picture", "tiles"))}
    due |= {name: np.asarray(case.due[name])[:sent] for name in ("packet_data", "packet_last")}
    return Case(f"{case.name}, reset", [steps[:at], pause, stalled(steps[at : at + 2]), bench.reset()], due)


def readout_cases(bench: ApartBench, rng: Generator) -> Iterator[Case]:
    picture = readout.WITH_PICTURE
    yield _packet(bench, rng, 37, 9, Output.ALL.value | picture, 1)
    for width, height in ((1, 1), (2, 1), (0, PICTURE_SIDE), (PICTURE_SIDE, 0), (PICTURE_SIDE, 1), (3, 255)):
        yield _packet(bench, rng, width, height, picture, int(rng.integers(MOST_DETECTIONS + 1)))
    for contents in range(2 * picture):
        width, height = rng.integers(2, 12 if contents & picture else PICTURE_SIDE + 1, 2).tolist()
        if contents:
            first = _packet(bench, rng, width, height, contents, 0 if contents & picture else 1)
            yield _cut_short(bench, first, int(rng.integers(3)))
        yield _packet(bench, rng, width, height, contents, 0 if contents & Output.ALL.value else MOST_DETECTIONS)
