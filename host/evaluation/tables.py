"""An evaluation's figures as tables of text, for the terminal and for the report alike."""

from collections.abc import Sequence
from statistics import stdev
from typing import NamedTuple

from auricle.host.evaluation.figures import Figures
from auricle.host.evaluation.sweeps import point_name


class Table(NamedTuple):
    header: list[str]
    rows: list[list[str]]

    def __str__(self) -> str:
        widths = [max(map(len, column)) for column in zip(self.header, *self.rows, strict=True)]
        return "\n".join(
            "  ".join([row[0].ljust(widths[0]), *map(str.rjust, row[1:], widths[1:])]).rstrip()
            for row in (self.header, *self.rows)
        )


def headline(figures: Figures) -> str:
    protocol = figures["protocol"]
    enrolled = f"the first {protocol['enroll']} of each person's pictures enrolled"
    if protocol["enroll"] is None:
        enrolled = "all of the gallery's pictures enrolled"
    if protocol["splits"]:
        enrolled = (
            f"{protocol['enroll'] or 'all'} of each person's pictures enrolled in {protocol['splits']} random splits"
        )
    notes = [f", {figures[key]} {note}" for key, note in NOTES.items() if figures[key]]
    method = figures["method"] + " with the locator" * figures["locate"]
    return f"{method}: {figures['people']} people, {figures['probes']} probes, {enrolled}{''.join(notes)}"


NOTES = {"strangers": "more people only among the probes", "skipped": "skipped", "screened": "refused for a flaw"}


def of_one(figures: Figures) -> list[Table]:
    """Return the closed-set, verification, threshold and open-set tables."""
    tables = [_closed_set(figures), _verification(figures), _thresholds(figures)]
    return [*tables, _open_set(figures["open_set"])] if figures["open_set"] else tables


def of_sweep(points: Sequence[Figures]) -> Table:
    """Return one row for each point."""
    rows = []
    for figures in points:
        row = {"Sweep": point_name(figures["sweep"]), "rank-1 %": _number(figures["rank1"])}
        row["95% interval"] = _interval(figures, "rank1")
        row |= {"rank-5 %": _number(figures["rank5"]), "EER %": _number(figures["eer"])}
        if searches := figures["open_set"]:
            row |= {"FPIR %": _number(searches["fpir"]), "FNIR %": _number(searches["fnir"])}
        if "features" in figures:
            row |= {"energy": _number(figures["eigenvector_energy"]), "features": f"{figures['features']:.0f}"}
        rows.append(row)
    return Table(list(rows[0]), [list(row.values()) for row in rows])


def _closed_set(figures: Figures) -> Table:
    rows = _with_intervals(figures, {"rank1": "rank-1", "rank5": "rank-5"}) + _deviation(figures, "rank1", "rank-1")
    return Table(["Everybody enrolled", "%", "95% interval"], rows)


def _verification(figures: Figures) -> Table:
    rows = _with_intervals(figures, {"eer": "EER"}) + _deviation(figures, "eer", "EER")
    rows += _at_rates("FNMR at FMR", figures["fnmr_at_fmr"])
    rows.append(["EER if they are enrolled", _number(figures["closed_set_eer"]), ""])
    return Table(["Impostors never enrolled", "%", "95% interval"], rows)


def _deviation(figures: Figures, key: str, name: str) -> list[list[str]]:
    rates = [split[key] for split in figures["by_split"]]
    return [[f"{name}, deviation over splits", _number(stdev(rates)), ""]] if len(rates) > 1 else []


def _thresholds(figures: Figures) -> Table:
    rows = [
        [point["name"], "none" if point["threshold"] is None else f"{point['threshold']:.4g}"]
        + [_number(point[key]) for key in ("far", "frr", "accuracy", "balanced_accuracy")]
        for point in figures["operating_points"]
    ]
    return Table(["One to one, at", "threshold", "FAR %", "FRR %", "accuracy %", "balanced %"], rows)


def _open_set(figures: Figures) -> Table:
    names = {
        "fpir": f"strangers matched (FPIR), of {figures['stranger_searches']}",
        "fnir": f"enrolled not matched (FNIR), of {figures['mated_searches']}",
        "misidentified": "enrolled matched to someone else",
    }
    rows = _with_intervals(figures, names) + _at_rates("FNIR at FPIR", figures["fnir_at_fpir"])
    return Table(["With strangers", "%", "95% interval"], rows)


def _with_intervals(figures: Figures, names: dict[str, str]) -> list[list[str]]:
    return [[name, _number(figures[key]), _interval(figures, key)] for key, name in names.items()]


def _at_rates(name: str, rates: Figures) -> list[list[str]]:
    return [[f"{name} {rate}%", _number(value), ""] for rate, value in rates.items() if value is not None]


def _interval(figures: Figures, key: str) -> str:
    return " to ".join(map(_number, figures["intervals"][key]))


def _number(value: float) -> str:
    return f"{value:.3f}" if 0 < value < 0.1 else f"{value:.2f}"
