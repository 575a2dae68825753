"""Draw an explanation."""

import re
import textwrap
from typing import TYPE_CHECKING, Any

import numpy as np
from matplotlib import font_manager
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from auricle.host.gallery.explanation import REACH
from auricle.host.images import Picture
from auricle.host.recognition.layout import CENTRES, FULL, UNIT
from auricle.host.text import printable

if TYPE_CHECKING:
    from auricle.host.gallery.explanation import Explanation, Likeness

_GREEN, _RED, _GREY, _FOUND = "#1a7f37", "#b42318", "#667085", "#ffd400"
_AGREEMENT = (0.1, 0.45)  # strangers' usual, and a clear match's
_OUTLINE = (0.34, 0.54)  # radii, in ear heights
_FONT = "DejaVu Sans"


def draw(explanation: "Explanation") -> Figure:
    """Lay out the photo, its aligned ear above the scores, and each candidate's ear above where it agrees."""
    result, likenesses = explanation.result, explanation.likenesses
    columns = len(likenesses) + (explanation.aligned is not None)
    figure = Figure((max(5 + 2.3 * columns, 8), 7), layout="constrained")
    grid = figure.add_gridspec(2, 1 + columns, width_ratios=[2.1] + [1] * columns)
    title = _text(result.verdict(), round(8 * figure.get_figwidth()), 5)
    figure.suptitle(**title, color=_GREEN if result else _RED, fontsize=13)
    _photo(figure.add_subplot(grid[:, 0]), explanation)
    if explanation.aligned is not None:
        _ear(
            figure.add_subplot(grid[0, 1]), explanation.aligned, "the best guess" if result.flaw else "its ear, aligned"
        )
    for rank, likeness in enumerate(likenesses, 1):
        name = f"{rank}. {likeness.candidate.id}"
        _ear(figure.add_subplot(grid[0, 1 + rank]), likeness.aligned, name, f"\npicture {likeness.number}")
        _agreement(figure.add_subplot(grid[1, 1 + rank]), likeness, rank == len(likenesses))
    if likenesses:
        _scores(figure.add_subplot(grid[1, 1]), explanation)
    return figure


def _photo(panel: Axes, explanation: "Explanation") -> None:
    """Its axes are in the photo's own pixels, as `--crop` is."""
    picture, (left, top, width, height) = explanation.photo
    flaw = explanation.result.flaw or ""
    panel.imshow(picture, cmap="gray", vmin=0, vmax=255, extent=(left, left + width, top + height, top))
    panel.set_autoscale_on(False)
    panel.tick_params(labelsize=8)
    if explanation.pose is not None:
        angles = np.linspace(-np.pi / 2, 3 * np.pi / 2, 65)
        x, y = explanation.pose @ [_OUTLINE[0] * np.cos(angles), _OUTLINE[1] * np.sin(angles), np.ones_like(angles)]
        panel.plot(x, y, ":o" if flaw else "-o", color=_FOUND, markevery=[0])  # the dot is the ear's top
    for crop in re.findall(r"--crop ([\d,]+)", flaw):
        left, top, width, height = map(int, crop.split(","))
        panel.add_patch(Rectangle((left, top), width, height, fill=False, color=_FOUND, linewidth=2))
        panel.text(left, top, crop, va="top", fontsize=9, bbox={"color": _FOUND, "pad": 1})


def _ear(panel: Axes, aligned: Picture, title: str, below: str = "") -> None:
    panel.imshow(aligned, cmap="gray", extent=(-REACH[0], REACH[0], REACH[1], -REACH[1]))
    text = _text(title, 22, 2)
    panel.set_title(text.pop("t") + below, fontsize=10, **text)
    panel.set_axis_off()


def _agreement(panel: Axes, likeness: "Likeness", with_key: bool) -> None:
    _ear(panel, likeness.aligned, "where they agree")
    x, y = CENTRES[:2, FULL.places] / UNIT
    share = np.clip((likeness.agreement - _AGREEMENT[0]) / np.ptp(_AGREEMENT), 0, 1)
    dots = panel.scatter(x, y, 6 + 40 * share, share, cmap="RdYlGn", vmin=0, vmax=1, linewidths=0)
    if with_key:
        key = panel.figure.colorbar(dots, panel.inset_axes((0.15, -0.07, 0.7, 0.03)), orientation="horizontal")
        key.set_ticks([0, 1], labels=["as strangers", "closely"], fontsize=8)


def _scores(panel: Axes, explanation: "Explanation") -> None:
    result = explanation.result
    names, scores = zip(*(likeness.candidate for likeness in explanation.likenesses), strict=True)
    ranks = range(1, len(scores) + 1)
    bars = panel.bar(ranks, scores, 0.6, color=[_GREEN if name == result.match else _GREY for name in names])
    panel.bar_label(bars, fmt="%.1f", fontsize=8)
    panel.axhline(result.threshold, color=_RED, linestyle="--")
    panel.set_title(f"scores; threshold {result.threshold:.1f}", fontsize=10)
    panel.set_xticks(ranks)
    panel.use_sticky_edges = False
    panel.margins(y=0.15)
    panel.tick_params(labelsize=8)


def _text(text: str, width: int, lines: int) -> dict[str, Any]:
    """Show users' text as it is, in whichever installed fonts have its characters, or else as escapes."""
    families, shown = [_FONT], ""
    for character in printable(text):
        family = _FONT if character.isascii() else _family(character)
        if family and family not in families:
            families.append(family)
        shown += character if family else ascii(character)[1:-1]
    wrapped = textwrap.fill(shown, width, max_lines=lines, placeholder="…", break_on_hyphens=False)
    return {"t": wrapped, "fontfamily": families, "parse_math": False}


def _family(character: str) -> str | None:
    upright = (font for font in font_manager.fontManager.ttflist if (font.style, font.weight) == ("normal", 400))
    for font in sorted(upright, key=lambda font: font.name != _FONT):
        if "Last Resort" not in font.name and font_manager.get_font(font.fname).get_char_index(ord(character)):
            return font.name
    return None
