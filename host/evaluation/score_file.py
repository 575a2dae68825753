"""Scores as the CSV that `bob bio` reads."""

import csv
import math
from pathlib import Path

from auricle.host.evaluation.dataset import Dataset
from auricle.host.evaluation.trials import Comparisons

# bob.bio.base 8.0 tells probes apart by `probe_key`, and 8.1 by `probe_template_id`.
HEADER = "probe_template_id,probe_subject_id,bio_ref_subject_id,score,probe_key\n"


def write(path: Path, dataset: Dataset, comparisons: Comparisons) -> None:
    """Write one row for each score. With several splits, a probe's id starts with its split's number."""
    names = [_as_text(name) for name in (*dataset.people, *dataset.strangers)]
    with path.open("w", encoding="utf-8", errors="backslashreplace", newline="") as file:
        file.write(HEADER)
        writer = csv.writer(file, quoting=csv.QUOTE_NONNUMERIC, lineterminator="\n")
        for row, scores in enumerate(comparisons.scores):
            split = f"split{comparisons.splits[row] + 1}/" if comparisons.splits[-1] else ""
            probe, owner = _as_text(split + dataset.title(comparisons.files[row])), names[comparisons.owners[row]]
            pairs = zip(names, scores.tolist(), strict=False)
            writer.writerows((probe, owner, name, score, probe) for name, score in pairs if not math.isnan(score))


def _as_text(name: str) -> str:
    """Put an apostrophe before what a spreadsheet would run, and before an apostrophe, so that no two names merge."""
    return f"'{name}" if name.lstrip().startswith(("=", "+", "-", "@", "'")) else name
