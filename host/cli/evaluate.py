"""`auricle evaluate`."""

import json
import os
from pathlib import Path
from typing import Any

import click

from auricle.host.cli import options
from auricle.host.recognition import DEFAULT_METHOD, EVALUATION_METHODS


def read_axes(context: click.Context, option: click.Parameter, sweeps: tuple[str, ...]) -> dict[str, list[Any]]:
    axes: dict[str, list[Any]] = {}
    for sweep in sweeps:
        key, _, text = (part.strip() for part in sweep.partition("="))
        values = [value.strip() for value in text.split(",")]
        if not key or not all(values):
            raise click.UsageError(f"--sweep takes KEY=A,B,..., not {sweep!r}")
        if key in axes:
            raise click.UsageError(f"{key} is swept twice")
        axes[key] = [options.parse_value(value) for value in dict.fromkeys(values)]
    return axes


def check_destination(context: click.Context, option: click.Parameter, path: Path | None) -> Path | None:
    """Refuse now, and not after minutes of scoring."""
    if path and not path.exists() and not (path.parent.is_dir() and os.access(path.parent, os.W_OK)):
        raise click.BadParameter(f"{path.parent} is no folder that can be written to")
    return path


def check_outputs(outputs: dict[str, Path | None], points: list[str], inputs: list[str]) -> None:
    """No output may overwrite a photo, a gallery, a list of pictures or another output."""
    taken = {Path(path).resolve() for path in inputs}
    for option, path in outputs.items():
        if path is None:
            continue
        suffixes = (".html", ".htm") if option == "--report" else (".csv",)
        if path.suffix.lower() not in suffixes:
            raise click.UsageError(f"{option} needs a name that ends in {suffixes[0]}, not {path}")
        written = {at_point(path, point).resolve() for point in points}
        if written & taken:
            raise click.UsageError(f"{option} would overwrite {min(written & taken).name}: name another file")
        taken |= written


def at_point(path: Path, point: str) -> Path:
    return path.with_stem(f"{path.stem}-{point}") if point else path


DESTINATION: dict[str, Any] = {
    "type": click.Path(dir_okay=False, writable=True, readable=False, path_type=Path),
    "callback": check_destination,
}


@click.command("evaluate")
@click.argument("source", metavar="FOLDER|LIST.csv")
@click.option("--probes", metavar="FOLDER|LIST.csv", help="Take the probes from here, and enrol all of the others.")
@click.option("--method", type=click.Choice(EVALUATION_METHODS), help=f"[default: {DEFAULT_METHOD}]")
@options.locate_option
@click.option("--enroll", type=click.IntRange(1), metavar="N", help="Pictures enrolled of each person.  [default: 2]")
@click.option("--splits", type=click.IntRange(1), metavar="K", help="Enrol random pictures, K times, not the first.")
@click.option(
    "--strangers",
    type=click.FloatRange(0, 1, max_open=True),
    metavar="SHARE",
    help="The share of people left out of the open-set test's gallery; 0 skips that test.  [default: 0.5]",
)
@click.option("--seed", type=click.IntRange(0), metavar="N", help="Decides every random draw.  [default: 0]")
@click.option(
    "--sweep",
    "axes",
    multiple=True,
    metavar="KEY=A,B,...",
    callback=read_axes,
    help="Try each value of a setting, or of method, locate or enroll; repeat for a grid.",
)
@click.option("--report", metavar="FILE.html", help="Write a self-contained page with plots.", **DESTINATION)
@click.option("--error-pictures", is_flag=True, help="Put pictures of the errors, which are biometrics, in the page.")
@click.option("--scores", metavar="FILE.csv", help="Write the closed-set scores, in bob's format.", **DESTINATION)
@click.option("--verification-scores", metavar="FILE.csv", help="Likewise, the scores behind the EER.", **DESTINATION)
@click.option("--skip-bad", is_flag=True, help="Leave out the files that could not be enrolled, and go on.")
@options.pattern_option
@options.false_match_rate_option
@options.json_option
@options.settings_options
@options.engine_option
def command(
    source: str,
    probes: str | None,
    axes: dict[str, list[Any]],
    report: Path | None,
    error_pictures: bool,
    scores: Path | None,
    verification_scores: Path | None,
    skip_bad: bool,
    pattern: str | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Measure a method on pictures that are named or filed by person as for `enroll`, or listed as file,person.

    Each person's first pictures are enrolled in a gallery in memory, and the others are probes.
    """
    from auricle.host import batch
    from auricle.host.evaluation import dataset, score_file, sweeps, tables
    from auricle.host.evaluation.experiment import Experiment
    from auricle.host.evaluation.protocols import Protocol

    given = {key: value for key in ("enroll", "splits", "strangers", "seed") if (value := choices.pop(key)) is not None}
    if error_pictures and not report:
        raise click.UsageError("--error-pictures needs --report")
    if "enroll" in given and "enroll" in axes:
        raise click.UsageError("enroll is both set and swept")
    outputs = {"--report": report, "--scores": scores, "--verification-scores": verification_scores}
    experiments = sweeps.grid(Experiment(protocol=Protocol(**given), **choices), axes)
    points = [sweeps.point_name(experiment.swept) for experiment in experiments]
    check_outputs(outputs, points, [source, probes or source])

    pictures = dataset.read(source, pattern, skip_bad, probes=probes)
    outcomes = []
    for outcome in batch.progress(sweeps.sweep(pictures, experiments), "sweeping", len(experiments), bool(axes)):
        outcomes.append(outcome)
        if as_json:
            click.echo(json.dumps(outcome.figures))
        for path, table in ((scores, outcome.comparisons), (verification_scores, outcome.claims)):
            if path:
                score_file.write(at_point(path, sweeps.point_name(outcome.experiment.swept)), pictures, table)

    if not as_json:
        best = sweeps.best(outcomes).figures
        if axes:
            click.echo(tables.of_sweep([outcome.figures for outcome in outcomes]))
            click.echo(f"\nBest by rank-1, then EER: {sweeps.point_name(best['sweep'])}")
        click.echo("\n\n".join(map(str, [tables.headline(best), *tables.of_one(best)])))
    if report:
        from auricle.host.evaluation.report import write

        write(report, pictures, outcomes, error_pictures)
