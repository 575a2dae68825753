"""The report's plots, as SVG."""

import io
from collections.abc import Iterator, Sequence

import numpy as np
from matplotlib import rc_context
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator
from scipy.special import ndtri

from auricle.host.evaluation import metrics
from auricle.host.evaluation.experiment import Outcome
from auricle.host.evaluation.figures import Figures
from auricle.host.evaluation.metrics import Curve
from auricle.host.evaluation.sweeps import point_name

BLUE, ORANGE = "#0072b2", "#d55e00"
CMC_RANKS = 20
DET_TICKS = np.array([0.001, 0.01, 0.1, 1, 5, 20, 50, 80, 95])  # percent

Plots = Iterator[tuple[str, bytes]]


def of_one(outcome: Outcome) -> Plots:
    """Yield the title and picture of each plot of one experiment."""
    curve = Curve.of(outcome.claims.scores, outcome.claims.genuine)
    yield _svg(_cmc(outcome.figures["cmc"]))
    yield _svg(_distributions(outcome))
    yield _svg(_det(curve, outcome.figures))
    yield _svg(_roc(curve, "ROC", "false matches, FMR %", "genuine accepted %"))
    if searches := outcome.searches:
        curve = metrics.open_set_curve(searches.best, searches.mated, searches.correct)
        yield _svg(_roc(curve, "Open-set ROC", "strangers matched, FPIR %", "enrolled identified %"))


def of_sweep(points: Sequence[Figures]) -> Plots:
    """Yield the plots that compare a sweep's points."""
    yield _svg(_across(points, "rank1", "Rank-1, with 95% intervals", "rank-1 %"))
    yield _svg(_across(points, "eer", "EER, with 95% intervals", "EER %"))
    if "features" in points[0]:
        yield _svg(_edge_statistics(points))


def _cmc(cmc: list[float]) -> Axes:
    axes = _axes("CMC", "rank", "identified %")
    shown = cmc[:CMC_RANKS]
    axes.plot(range(1, len(shown) + 1), shown, "o-", color=BLUE, markersize=4, clip_on=False)
    axes.set_ylim(max(0, min(shown[0] - 2, axes.get_ylim()[0])), 100)
    axes.xaxis.set_major_locator(MaxNLocator(integer=True, steps=[1, 2, 5, 10]))
    return axes


def _distributions(outcome: Outcome) -> Axes:
    axes = _axes("Score distributions", "score", "share of its kind %")
    claims, scores = outcome.claims, outcome.claims.scores
    edges = np.histogram_bin_edges(scores[scores > claims.lowest], 50)  # refusals would squeeze the rest into a corner
    for name, kind, colour in [("impostor", claims.impostor, ORANGE), ("genuine", claims.genuine, BLUE)]:
        shares = 100 * np.histogram(scores[kind], edges)[0] / kind.sum()
        axes.stairs(shares, edges, fill=True, alpha=0.6, color=colour, label=f"{name} ({kind.sum():,})")
    if (threshold := outcome.figures["operating_points"][-1]["threshold"]) is not None:
        axes.axvline(threshold, color="black", linestyle="--", linewidth=1, label="threshold")
    axes.set_ylim(top=1.35 * axes.get_ylim()[1])  # room for the legend
    axes.legend(loc="upper left", edgecolor="none", framealpha=1)
    return axes


def _det(curve: Curve, figures: Figures) -> Axes:
    axes = _axes("DET", "false matches, FMR %", "false non-matches, FNMR %")
    # A rate of zero lies at infinity on these scales: draw it on the axis, half an error below the first one.
    least = [min(0.01, 0.5 / figures[count]) for count in ("impostor_scores", "genuine_scores")]
    most = 0.6 if curve.eer < 0.2 else 0.99

    def place(*rates: np.ndarray | float) -> list[np.ndarray]:
        return [ndtri(np.clip(rate, floor, 0.999)) for rate, floor in zip(rates, least, strict=True)]

    axes.plot(*place(curve.fmr, curve.fnmr), color=BLUE, linewidth=2)
    axes.plot(*place(curve.eer, curve.eer), "o", color=ORANGE, clip_on=False, label=f"EER {figures['eer']:.2f}%")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_ticks(ndtri(DET_TICKS / 100), [f"{tick:g}" for tick in DET_TICKS])
    axes.set(xlim=ndtri([least[0], most]), ylim=ndtri([least[1], most]))
    axes.legend(frameon=False, loc="upper right")
    return axes


def _roc(curve: Curve, title: str, false: str, true: str) -> Axes:
    axes = _axes(title, false, true)
    first = 100 * np.min(curve.fmr[curve.fmr > 0], initial=0.1)
    axes.step(100 * curve.fmr, 100 * (1 - curve.fnmr), where="post", color=BLUE, clip_on=False)
    axes.set_xscale("symlog", linthresh=10 ** np.floor(np.log10(first)), linscale=0.4)
    axes.set(xlim=(0, 100), ylim=(0, 100))
    axes.xaxis.set_major_formatter("{x:g}")
    return axes


def _across(points: Sequence[Figures], key: str, title: str, label: str) -> Axes:
    axes = _sweep_axes(points, title, label)
    axes.vlines(range(len(points)), *np.transpose([point["intervals"][key] for point in points]), color=BLUE, alpha=0.5)
    axes.plot([point[key] for point in points], "o", color=BLUE)
    return axes


def _edge_statistics(points: Sequence[Figures]) -> Axes:
    axes = _sweep_axes(points, "Eigenvector energy and feature count", "")
    for scale, key, colour in [(axes, "eigenvector_energy", BLUE), (axes.twinx(), "features", ORANGE)]:
        scale.plot([point[key] for point in points], "o-", color=colour)
        scale.set_ylabel(key.replace("_", " "), color=colour)
        scale.spines["top"].set_visible(False)
    return axes


def _sweep_axes(points: Sequence[Figures], title: str, label: str) -> Axes:
    axes = _axes(title, ", ".join(points[0]["sweep"]), label)
    names = [point_name(point["sweep"], keys=False) for point in points]
    axes.set_xticks(range(len(points)), names, rotation=90 if sum(map(len, names)) > 32 else 0)
    axes.set_xlim(-0.5, len(points) - 0.5)
    return axes


def _axes(title: str, x: str, y: str) -> Axes:
    axes = Figure(figsize=(4.8, 3.6), layout="constrained").add_subplot(title=title, xlabel=x, ylabel=y, axisbelow=True)
    axes.grid(color="#e4e4e4")
    axes.spines[["top", "right"]].set_visible(False)
    return axes


def _svg(axes: Axes) -> tuple[str, bytes]:
    picture, figure = io.BytesIO(), axes.get_figure(root=True)
    assert figure is not None
    with rc_context({"svg.hashsalt": "auricle"}):  # the same figures give the same bytes
        figure.savefig(picture, format="svg", metadata={"Date": None})
    return axes.get_title(), picture.getvalue()
