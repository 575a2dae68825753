"""An evaluation as one HTML page that needs nothing else."""

import base64
import functools
import io
import os
from collections.abc import Sequence
from pathlib import Path

import jinja2
from PIL import Image

from auricle.host import images
from auricle.host.evaluation import mistakes, plots, sweeps, tables
from auricle.host.evaluation.dataset import Dataset
from auricle.host.evaluation.experiment import Outcome

ERRORS_SHOWN = 30  # of each kind
THUMBNAIL = 160  # pixels, the longer side


def write(path: Path, dataset: Dataset, outcomes: Sequence[Outcome], pictures: bool = False) -> None:
    """Write the page; of a sweep, it details the best point. With `pictures`, only its owner may read the file."""
    page = render(dataset, outcomes, pictures).encode(errors="backslashreplace")
    with path.open("wb") as file:
        if pictures and path.is_file():
            os.fchmod(file.fileno(), 0o600)
        file.write(page)


def render(dataset: Dataset, outcomes: Sequence[Outcome], pictures: bool = False) -> str:
    best, points = sweeps.best(outcomes), [outcome.figures for outcome in outcomes]
    environment = jinja2.Environment(autoescape=True, undefined=jinja2.StrictUndefined, trim_blocks=True)
    environment.filters["base64"] = lambda data: base64.b64encode(data).decode()
    environment.filters["file_name"] = dataset.title
    environment.filters["thumbnail"] = functools.cache(_thumbnail)
    mated = [answer.mated for answer in mistakes.answers(best)]
    return environment.from_string(Path(__file__).with_name("report.html.j2").read_text("utf-8")).render(
        name=dataset.name,
        figures=best.figures,
        headline=tables.headline(best.figures),
        point=sweeps.point_name(best.experiment.swept),
        sweep=(tables.of_sweep(points), list(plots.of_sweep(points))) if best.experiment.swept else None,
        tables=tables.of_one(best.figures),
        plots=plots.of_one(best),
        matched=mistakes.strangers_matched(best),
        stranger_searches=mated.count(False),
        refused=mistakes.people_refused(best),
        mated_searches=mated.count(True),
        misses=mistakes.rank_misses(best),
        left_out=list(best.left_out.items()),
        shown=ERRORS_SHOWN,
        pictures=pictures,
    )


def _thumbnail(file: Path) -> bytes:
    jpeg = io.BytesIO()
    Image.fromarray(images.load(file, longest=THUMBNAIL)).save(jpeg, "JPEG", quality=85)
    return jpeg.getvalue()
