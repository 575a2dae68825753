"""`auricle enroll`."""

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
    **choices: Any,
) -> None:
    """Add photos, or folders of them, to GALLERY: all of them or none.

    Without --id or --pattern, a photo belongs to the number that starts its name (001_2.bmp) when the files lie
    together, or to its folder when each person has one. The first enrolment makes the file, and fixes its method
    and settings.
    """
    from auricle.host import Gallery
    from auricle.host.images import labels

    gallery = Gallery(path, progress=True, **choices)
    on_bad = (lambda error: say(f"skipped {error}")) if skip_bad else None
    people = labels.label(photos, name, pattern, on_bad)
    gained = gallery.enroll_many(people, crop=crop, on_bad=on_bad)
    held = gallery.people()
    for person, count in gained.items():
        total = f" ({held[person]} in all)" if held.get(person, count) != count else ""
        click.echo(f"{person}: {count} picture{'s' * (count != 1)} added{total}")
