"""Time `golden.extract` on synthetic ears beside OpenCV, which does only the front half; then `golden.read`."""

import os
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache, partial

import cv2
import numpy as np
from numpy.typing import NDArray

from auricle.golden import Config, Output, extract, read
from auricle.host.synthetic import ear
from auricle.host.synthetic.clutter import scenery

SIZES = [(48, 176), (176, 128), (640, 480)]
VIEW = (64, 96)
BATCH_PIXELS = 200_000
ROUNDS = 100
CONFIG = Config()
LEVELS = np.arange(256)
TABLES = [np.clip(LEVELS * CONFIG.bands - 256 * k, 0, 255).astype(np.uint8) for k in range(CONFIG.bands)]

Frames = NDArray[np.uint8]


def opencv(frames: Frames) -> None:
    for frame in frames:
        equalized = cv2.equalizeHist(frame)
        for table in TABLES:
            cv2.Canny(cv2.GaussianBlur(cv2.LUT(equalized, table), (3, 3), 0.5), 2 * CONFIG.low, 2 * CONFIG.high)


@cache
def ears(count: int, width: int, height: int) -> Frames:
    return np.stack([ear(person, size=(width, height)) for person in range(count)])


def fastest(*jobs: Callable[[], object], clock: Callable[[], float] = time.perf_counter) -> list[float]:
    """Return each job's shortest time in microseconds. The jobs take turns, so that they meet the same machine."""
    best = [np.inf] * len(jobs)
    for _ in range(ROUNDS):
        for index, job in enumerate(jobs):
            start = clock()
            job()
            best[index] = min(best[index], 1e6 * (clock() - start))
    return best


def one_by_one(frames: Frames) -> None:
    for index in range(len(frames)):
        extract(frames[index : index + 1])


def against_opencv() -> None:
    print("| frame | OpenCV, µs | a call a frame, µs | ratio | in a batch, µs | ratio |")
    print("| --- | --- | --- | --- | --- | --- |")
    for width, height in SIZES:
        frames = ears(max(2, BATCH_PIXELS // (width * height)), width, height)
        times = fastest(*(partial(job, frames) for job in (opencv, one_by_one, extract)), clock=time.thread_time)
        theirs, *ours = (each / len(frames) for each in times)
        print(f"| {width} × {height} | {theirs:.0f} |", *(f"{each:.1f} | {theirs / each:.1f}× |" for each in ours))


def by_output() -> None:
    print(f"| µs a {VIEW[0]} × {VIEW[1]} frame | 1 a call | 4 | 40 |\n| --- | --- | --- | --- |")
    frames, counts = ears(40, *VIEW), (1, 4, 40)
    for outputs in [*Output.ALL, Output.ALL]:
        times = fastest(*(partial(extract, frames[:count], outputs=outputs) for count in counts))
        print(f"| {outputs.name} |", *(f"{each / count:.1f} |" for each, count in zip(times, counts, strict=True)))


def across_cores() -> None:
    cores = os.cpu_count() or 1
    batches = [ears(32, *SIZES[1])] * cores
    with ThreadPoolExecutor(cores) as pool:
        alone, together = fastest(*(lambda run=run: list(run(extract, batches)) for run in (map, pool.map)))
    print(f"Batches on {cores} threads run {alone / together:.2f}× as fast as on one.")


def pictures() -> dict[str, Frames]:
    """Return a picture in which the search stops after the large scales, and one in which it goes through all."""
    return {
        "`read`, an ear in 288 × 384": ear(0, size=(288, 384)),
        "`read`, no ear in 384 × 288": scenery(384, np.random.default_rng(0))[:288],
    }


def reading() -> None:
    for name, picture in pictures().items():
        print(f"| {name} | {fastest(partial(read, picture))[0]:.0f} µs |")


def main() -> None:
    cv2.setNumThreads(1)
    for measure in (against_opencv, by_output, across_cores, reading):
        measure()
        print()


if __name__ == "__main__":
    main()
