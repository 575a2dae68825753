"""Tell when a name that was guessed from a file belongs to somebody else in the gallery.

How unlike a person's own pictures can be depends on how they were taken. `benchmarks/namesakes.py` measures the rule.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auricle.host.gallery.records import Records
from auricle.host.recognition import scoring
from auricle.host.recognition.layout import UNIT
from auricle.host.recognition.recogniser import Probe, Recogniser
from auricle.host.recognition.templates import Stack, Templates, joined

# The least similarity that may be one person's, in standard deviations above synthetic strangers'. These do not follow
# the calibrated floor, which marks where the worst strangers end, and not where a person's own pictures begin.
_ONE_CAMERA = 5.3  # pictures of one size, and of one side
_TWO_CAMERAS = 3.8
_ANYHOW = 0.3  # the other ear from one camera; or two close cuts, from photos that may be of any age and angle
_CLOSE_CUT = 0.7  # of the picture's longer side, for the ear's height


def is_right(templates: Templates) -> NDArray[np.bool_]:
    """A left ear's pose is a mirror image."""
    a, b, _, c, d, _ = templates["pose"].astype(np.int64).T
    return a * d > b * c


class Namesake:
    """The person who has a name already, as the shape and the templates of each of their pictures."""

    def __init__(self, recogniser: Recogniser, pictures: Sequence[tuple[tuple[int, ...], Templates]]) -> None:
        self._recogniser = recogniser
        self._stack = Stack(joined([templates for _, templates in pictures]))
        self._shapes = np.array([shape for shape, templates in pictures for _ in templates]).reshape(-1, 2)

    @classmethod
    def load(cls, recogniser: Recogniser, records: Records, numbers: Sequence[int]) -> "Namesake":
        return cls(recogniser, [(records.picture(each).shape, joined([records.templates(each)])) for each in numbers])

    def is_not(self, probe: Probe, shape: tuple[int, ...]) -> bool:
        """Tell whether the ear in a picture of this shape is clearly another's."""
        own, theirs = probe.templates[:1], self._stack.templates
        if not len(theirs):
            return False
        least = np.where(
            (self._shapes == shape).all(axis=1),
            np.where(is_right(own) == is_right(theirs), _ONE_CAMERA, _ANYHOW),
            np.where(_is_close(own, np.array([shape])) & _is_close(theirs, self._shapes), _ANYHOW, _TWO_CAMERAS),
        )
        similarities = self._recogniser.similarities(probe.poses, self._stack)[scoring.LIKELY]
        return bool((similarities < least).all())


def _is_close(templates: Templates, shapes: NDArray[np.int_]) -> NDArray[np.bool_]:
    heights = np.hypot(*(templates["pose"][:, [4, 1]] * shapes).T) / UNIT
    return heights > _CLOSE_CUT * shapes.max(axis=1)
