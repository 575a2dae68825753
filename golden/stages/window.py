"""Planes, and the 3×3 window over them.

A plane is a frame inside a border of one pixel. Read as one long line, each of a pixel's neighbours lies at a fixed
offset, so a stage is a single loop without a special case. That loop also writes to the left and right border, which
the stage then sets to what its successor expects.
"""

from typing import Any

from numpy.typing import NDArray

from auricle.golden.kernel import inline, spliced

Plane = NDArray[Any]
"""`[height + 2, width + 2]`, contiguous."""

Window = tuple[Any, ...]
"""NW, N, NE, W, centre, E, SW, S, SE."""


@spliced
def shaped(memory: NDArray[Any], rows: int, columns: int) -> NDArray[Any]:
    """Return the start of a line of memory as `[rows, columns]`."""
    return memory[: rows * columns].reshape((rows, columns))


@inline
def positions(plane: Plane) -> range:
    """Return the places along the line from the frame's first pixel to its last."""
    margin = plane.shape[1] + 1
    return range(margin, plane.size - margin)


@inline
def window(plane: Plane, i: int) -> Window:
    line, above, below = plane.flat, i - plane.shape[1], i + plane.shape[1]
    return (
        line[above - 1], line[above], line[above + 1],
        line[i - 1],     line[i],     line[i + 1],
        line[below - 1], line[below], line[below + 1],
    )  # fmt: skip


@inline
def replicate_border(plane: Plane) -> None:
    """Set each border pixel to the nearest pixel of the frame."""
    height, width = plane.shape[0] - 2, plane.shape[1] - 2
    for y in range(1, height + 1):
        row = plane[y]
        row[0] = row[1]
        row[-1] = row[-2]
    above, first, last, below = plane[0], plane[1], plane[height], plane[height + 1]
    for x in range(width + 2):
        above[x] = first[x]
    for x in range(width + 2):
        below[x] = last[x]


@inline
def clear_border(plane: Plane) -> None:
    for y in range(plane.shape[0]):
        plane[y, 0] = 0
        plane[y, -1] = 0
    plane[0] = 0
    plane[-1] = 0


@inline
def surround(frame: NDArray[Any], out: Plane) -> None:
    """Copy a frame into a plane with a replicated border."""
    for y in range(frame.shape[0]):
        source, target = frame[y], out[y + 1, 1:]
        for x in range(len(source)):
            target[x] = source[x]
    replicate_border(out)
