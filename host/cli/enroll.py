"""`auricle enroll`."""

import json
from typing import Any

import click

from auricle.host.cli import options, say
from auricle.host.recognition import DEFAULT_METHOD, GALLERY_METHODS


@click.command("enroll")
@options.gallery_argument
@options.photos_argument
@click.option("--id", "name", metavar="NAME", help="The one person whom all the pictures show.")
@options.pattern_option
@click.option("--skip-bad", is_flag=True, help="Report each unusable picture and enrol the rest.")
@options.crop_option
@options.json_option
@click.option("--method", type=click.Choice(GALLERY_METHODS), help=f"For a new gallery.  [default: {DEFAULT_METHOD}]")
@options.locate_option
@options.settings_options
@options.engine_option
def command(
    path: str,
    photos: tuple[str, ...],
    name: str | None,
    pattern: str | None,
    skip_bad: bool,
    crop: tuple[int, int, int, int] | None,
    as_json: bool,
    **choices: Any,
) -> None:
    """Add photos, or folders of them, to GALLERY: all of them or none.

    Without --id or --pattern, a photo belongs to the number that starts its name (001_2.bmp) when the files lie
    together, or to its folder when each person has one. The first enrolment makes the file, and fixes its method
    and settings.
    """
    from auricle.host import Gallery, PictureError
    from auricle.host.gallery.results import Duplicate
    from auricle.host.images import labels

    def skip(error: PictureError) -> None:
        say(f"skipped {error}")
        if as_json:
            click.echo(json.dumps({"error": str(error)}))

    gallery = Gallery(path, progress=True, **choices)
    on_bad = skip if skip_bad else None
    people = labels.label(photos, name, pattern, on_bad)
    pairs: list[Duplicate] = []
    guessed = name is None and pattern is None
    gained = gallery.enroll_many(people, crop=crop, guessed=guessed, on_bad=on_bad, on_duplicate=pairs.append)
    held = gallery.people()
    for person, count in gained.items():
        total = held.get(person, count)
        if as_json:
            resembles = [{"id": known, "score": score} for (known, new), score in pairs if new == person]
            click.echo(json.dumps({"id": person, "added": count, "images": total, "resembles": resembles}))
        else:
            click.echo(f"{person}: {options.pictures(count)} added{f' ({total} in all)' * (total != count)}")
