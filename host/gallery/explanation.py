"""What lies behind one search: the ear that was found, each candidate's nearest picture, and where the two agree."""

import io
import os
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import cv2
import numpy as np

from auricle.golden.contract.detections import Detection
from auricle.host import images
from auricle.host.errors import AuricleError
from auricle.host.gallery.export import write_private
from auricle.host.gallery.records import Records
from auricle.host.gallery.results import Candidate, Identification
from auricle.host.images import Photo, Picture
from auricle.host.recognition import matching, scoring
from auricle.host.recognition.layout import FULL
from auricle.host.recognition.recogniser import Probe, Recogniser
from auricle.host.recognition.scoring import Floats
from auricle.host.recognition.templates import Descriptor, Stack, joined

if TYPE_CHECKING:
    from matplotlib.figure import Figure

FORMATS = (".png", ".svg", ".pdf")
REACH = (0.48, 0.66)  # of an aligned ear, in ear heights from its centre: across, and down
_PER_EAR = 200  # pixels


class Likeness(NamedTuple):
    """A candidate's picture that is most like the probe."""

    candidate: Candidate
    number: int  # among their pictures, from 1
    aligned: Picture
    agreement: Floats  # at each of a template's blocks: 0 by chance, 1 if the same, and NaN outside the picture


@dataclass(frozen=True)
class Explanation:
    """`result` is what `identify` returns."""

    result: Identification
    photo: Photo
    pose: Floats | None  # 2 × 3, from ear coordinates to the photo's pixels
    aligned: Picture | None
    likenesses: list[Likeness]

    def figure(self) -> "Figure":
        """Draw it."""
        from auricle.host.gallery import drawing

        return drawing.draw(self)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write the figure as PNG, SVG or PDF. It shows enrolled pictures, so only its owner can read it."""
        path = Path(path)
        if path.suffix.lower() not in FORMATS:
            raise AuricleError(f"{path}: the picture's name must end in {' or '.join(FORMATS)}")
        self.figure().savefig(drawn := io.BytesIO(), format=path.suffix[1:].lower(), dpi=100)
        try:
            with tempfile.TemporaryDirectory(dir=path.parent, prefix=".auricle-") as scratch:
                write_private(whole := Path(scratch, path.name), drawn.getvalue())
                whole.replace(path)
        except OSError as error:
            raise AuricleError(f"cannot write {path}: {error.strerror}") from None


def explain(
    recogniser: Recogniser, records: Records, photo: Photo, probe: Probe, result: Identification
) -> Explanation:
    """Show the probe at the pose in which it is most like the best candidate."""
    if not probe.ears or probe.photo is None:
        return Explanation(result, photo, None, None, [])
    found = [_nearest(recogniser, records, probe, each) for each in result.candidates if each.score > scoring.LOWEST]
    ear = probe.ears[found[0][0] if found else 0]
    read, (left, top, width, height) = probe.photo
    pose = ear.matrix * [[width / read.shape[1]], [height / read.shape[0]]] + [[0, 0, left], [0, 0, top]]
    return Explanation(result, photo, pose, _aligned(read, ear), [likeness for _, likeness in found])


def _nearest(recogniser: Recogniser, records: Records, probe: Probe, candidate: Candidate) -> tuple[int, Likeness]:
    """Return the probe's best pose too."""
    numbers = records.pictures_of(candidate.id)
    pictures = [joined([records.templates(number)]) for number in numbers]
    places = [(picture, pose) for picture, templates in enumerate(pictures) for pose in range(len(templates))]
    stack = Stack(joined(pictures))
    table = np.array([recogniser.similarities([pose], stack)[scoring.LIKELY] for pose in probe.poses])
    own, best = divmod(int(table.argmax()), len(places))
    picture, pose = places[best]
    stored = images.whole(records.picture(numbers[picture]))
    theirs = recogniser.enrolment(stored)  # a template does not say which part of its picture was read
    aligned = _aligned((theirs.photo or stored).picture, theirs.ears[pose])
    agreement = _agreement(probe.poses[own], Stack(pictures[picture][pose : pose + 1]))
    return own, Likeness(candidate, picture + 1, aligned, agreement)


def _agreement(probe: Descriptor, template: Stack) -> Floats:
    """Give each block the agreement of the regions in which it lies."""
    seen, differing = template.seen[0], matching.distances(probe.bits, FULL, template.batches)[0, :, 0]
    chance = matching.CHANCE * (FULL.regions.astype(float) @ seen)
    weights = chance @ FULL.regions
    return np.where(seen & (weights > 0), (chance - differing) @ FULL.regions / np.maximum(weights, 1), np.nan)


def _aligned(picture: Picture, ear: Detection) -> Picture:
    """Resample as an upright right ear."""
    width, height = (round(2 * reach * _PER_EAR) for reach in REACH)
    to_ear = np.array([[1, 0, (1 - width) / 2], [0, 1, (1 - height) / 2], [0, 0, _PER_EAR]]) / _PER_EAR
    matrix = ear.matrix @ to_ear - [0, 0, 0.5]  # OpenCV puts a pixel's centre at a whole number
    flags = cv2.INTER_CUBIC | cv2.WARP_INVERSE_MAP
    return np.asarray(cv2.warpAffine(picture, matrix, (width, height), flags=flags), np.uint8)
