"""Compare two photos, with no gallery."""

from collections.abc import Mapping
from typing import Any

from auricle.host import engines, images
from auricle.host.errors import FlawError
from auricle.host.gallery.gallery import Gallery
from auricle.host.gallery.results import Comparison
from auricle.host.images import Crop, Source
from auricle.host.recognition import DEFAULT_FALSE_MATCH_RATE, scoring


def compare(
    first: Source,
    second: Source,
    *,
    false_match_rate: float = DEFAULT_FALSE_MATCH_RATE,
    crop_first: Crop | None = None,
    crop_second: Crop | None = None,
    method: str | None = None,
    locate: bool | None = None,
    settings: Mapping[str, Any] | None = None,
    engine: str | engines.Engine = "golden",
) -> Comparison:
    """Say whether two photos show one person's ear: `verify` the second in a gallery that holds only the first."""
    gallery = Gallery(method=method, locate=locate, settings=settings, engine=engine)
    threshold = scoring.threshold(scoring.calibration(gallery.recipe.method), false_match_rate)
    one, other = images.read(first, crop_first), images.read(second, crop_second)
    try:
        gallery.enroll("first", one)
    except FlawError as error:
        return Comparison(False, scoring.LOWEST, threshold, _of("first", error.flaw))
    result = gallery.verify("first", other, false_match_rate=false_match_rate)
    return Comparison(result.match, result.score, threshold, result.flaw and _of("second", result.flaw))


def _of(which: str, flaw: str) -> str:
    return f"the {which} picture: {flaw.replace('--crop', f'--crop-{which}')}"
