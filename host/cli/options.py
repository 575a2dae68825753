"""Options and wording that several commands share."""

import functools
import json
import re
from collections.abc import Callable
from typing import Any

import click

from auricle.host.recognition import DEFAULT_FALSE_MATCH_RATE

Command = Callable[..., Any]


class Integers(click.ParamType):
    """A fixed number of whole numbers, written as `name` shows."""

    form: str

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> tuple[int, ...]:
        if isinstance(value, tuple):
            return value
        match = re.fullmatch(self.form, value.replace(" ", ""))
        if not match:
            self.fail(f"{value!r} is not {self.name} in whole pixels, with a width and height above 0", param, ctx)
        return tuple(map(int, match.groups()))

    def get_metavar(self, param: click.Parameter, ctx: click.Context) -> str:
        return self.name


class Size(Integers):
    name = "WxH"
    form = r"([1-9]\d*)[xX×]([1-9]\d*)"


class Box(Integers):
    name = "X,Y,W,H"
    form = r"(\d+),(\d+),([1-9]\d*),([1-9]\d*)"


def pictures(count: int) -> str:
    return f"{count} picture{'s' * (count != 1)}"


def parse_value(text: str) -> Any:
    """Read a setting's value: a number, `true`, `false`, or else a word."""
    try:
        return json.loads(text.lower())
    except ValueError:
        return text


def settings_options(command: Command) -> Command:
    """Add `--bands` and `--set`, which arrive as the one dictionary `settings`."""

    @click.option("--bands", type=int, metavar="N", help="Intensity bands, 1 to 10.  [default: 4]")
    @click.option("--set", "assignments", multiple=True, metavar="KEY=VALUE", help="Any other setting; repeatable.")
    @functools.wraps(command)
    def with_settings(*args: Any, bands: int | None, assignments: tuple[str, ...], **kwargs: Any) -> Any:
        settings = {} if bands is None else {"bands": bands}
        for assignment in assignments:
            key, _, text = (part.strip() for part in assignment.partition("="))
            if not (key and text):
                raise click.UsageError(f"--set takes KEY=VALUE, not {assignment!r}")
            if key in settings and settings[key] != parse_value(text):
                raise click.UsageError(f"{key} is set twice, to {settings[key]} and to {text}")
            settings[key] = parse_value(text)
        return command(*args, settings=settings, **kwargs)

    return with_settings


def config_options(command: Command) -> Command:
    """Add `--bands` and `--set` for a command that has no method; they arrive as the golden `config`."""

    @settings_options
    @functools.wraps(command)
    def with_config(*args: Any, settings: dict[str, Any], **kwargs: Any) -> Any:
        from auricle.host.gallery.recipe import CONFIG_KEYS, split_settings

        config, unknown = split_settings(settings)
        if unknown:
            raise click.UsageError(f"there is no setting {min(unknown)!r}: choose from {', '.join(CONFIG_KEYS)}")
        return command(*args, config=config, **kwargs)

    return with_config


gallery_argument = click.argument("path", metavar="GALLERY")
photos_argument = click.argument("photos", metavar="PATH...", nargs=-1, required=True)
engine_option = click.option(
    "--engine",
    default="golden",
    show_default=True,
    metavar="NAME",
    help="golden, rtl, serial:PORT or serial:exec:COMMAND.",
)
json_option = click.option("--json", "as_json", is_flag=True, help="Print one JSON object a line.")
crop_option = click.option("--crop", type=Box(), help="Use only this part of each upright photo, in its pixels.")
pattern_option = click.option(
    "--pattern", metavar="REGEX", help="Take the person from this expression's first group, in the file's name or path."
)
locate_option = click.option(
    "--locate", is_flag=True, default=None, help="Find the ear with the Haar paper's locator first."
)
false_match_rate_option = click.option(
    "--false-match-rate",
    type=click.FloatRange(0, 1, min_open=True, max_open=True),
    default=DEFAULT_FALSE_MATCH_RATE,
    metavar="RATE",
    help="The share of strangers that may be matched, such as 0.001.",
)


def query_options(command: Command) -> Command:
    """Add what `identify`, `verify` and `explain` share."""
    return false_match_rate_option(crop_option(json_option(settings_options(engine_option(command)))))
