"""Drawing in ear coordinates: ear heights from the ear's centre, with x toward the face and y down."""

import cv2
import numpy as np
from numpy.typing import NDArray

Curve = NDArray[np.float64]
Field = NDArray[np.float32]


class Canvas:
    """Draws curves, in one picture's pose, as soft masks."""

    SUBPIXEL_BITS = 4

    def __init__(
        self, width: int, height: int, unit: float, roll: float = 0, yaw: float = 0, right: float = 0, down: float = 0
    ) -> None:
        self.shape = (height, width)
        self.unit = unit  # pixels per ear height
        turn = np.array([[np.cos(roll), np.sin(roll)], [-np.sin(roll), np.cos(roll)]])
        self._matrix = np.diag([1 + yaw, 1]) @ turn * self.unit
        self._centre = np.array([width - 1, height - 1]) / 2 + np.array([right, down]) * height
        rows, columns = np.ogrid[:height, :width]
        inverse = np.linalg.inv(self._matrix)
        across = (columns - self._centre[0]).astype(np.float32)
        along = (rows - self._centre[1]).astype(np.float32)
        self.x, self.y = (across * float(a) + along * float(b) for a, b in inverse.T)

    def area(self, curve: Curve, softness: float) -> Field:
        mask = np.zeros(self.shape, np.uint8)
        cv2.fillPoly(mask, [self.pixels(curve)], 255, cv2.LINE_AA, self.SUBPIXEL_BITS)
        return self.blur(mask * np.float32(1 / 255), softness)

    def ridge(self, curve: Curve, radius: float) -> Field:
        """Return a rounded ridge along the curve, about 1 high."""
        tangent = np.gradient(curve, axis=0)
        side = tangent[:, ::-1] * [1, -1] / np.linalg.norm(tangent, axis=1, keepdims=True) * radius * 0.7
        return self.area(np.vstack([curve + side, (curve - side)[::-1]]), radius * 0.7) * 1.45

    def texture(self, grid: cv2.typing.MatLike, span: float) -> Field:
        """Lay a square grid of values, `span` ear heights wide and mirrored beyond, on the head."""
        pitch = len(grid) / span
        x, y = self.x * pitch + len(grid) / 2, self.y * pitch + len(grid) / 2
        return np.asarray(cv2.remap(grid.astype(np.float32), x, y, cv2.INTER_LINEAR, borderMode=cv2.BORDER_REFLECT))

    def blur(self, field: Field, sigma: float) -> Field:
        pixels = sigma * self.unit
        taps = 2 * int(2.5 * pixels + 1) + 1
        return np.asarray(cv2.GaussianBlur(field, (taps, taps), pixels, borderType=cv2.BORDER_REPLICATE))

    def pixels(self, curve: Curve) -> NDArray[np.int32]:
        return np.rint((curve @ self._matrix + self._centre) * 2**self.SUBPIXEL_BITS).astype(np.int32)


def ramp(values: Field, start: float, end: float) -> Field:
    """Rise smoothly from 0 at `start` to 1 at `end`."""
    t = np.clip((values - start) * (1 / (end - start)), 0, 1)
    return t * t * (3 - 2 * t)
