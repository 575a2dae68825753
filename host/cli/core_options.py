"""The options that shape a core or a reader, shared by the commands that build one."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import click

from auricle.golden.contract.build import FRAMINGS, PIXEL_FORMATS
from auricle.hw.config import CoreConfig, ReaderConfig

Command = Callable[..., Any]

TOPS: dict[str, CoreConfig | ReaderConfig] = {"core": CoreConfig(), "reader": ReaderConfig()}
OPTIONS: dict[str, dict[str, Any]] = {
    "pixels_per_clock": {"type": int, "metavar": "1|2|4|8", "help": "Pixels in each beat; 1 or 2 for the reader."},
    "max_width": {"type": int, "metavar": "N", "help": "Width of the core's widest frame; sizes the line buffers."},
    "max_pixels": {"type": int, "metavar": "N", "help": "Pixels in the core's largest frame; sizes the frame store."},
    "framing": {
        "type": click.Choice(FRAMINGS),
        "help": "video: tuser starts a frame and tlast ends a line. packet: tlast ends a frame.",
    },
    "pixel_format": {"type": click.Choice(PIXEL_FORMATS), "help": "The reader's input pixels."},
    "chainlets": {"help": "Build the chainlet lanes, which only the chain codes need."},
    "name": {"metavar": "NAME", "help": "Name of the Verilog module."},
}


def build_for(top: str, given: dict[str, Any]) -> CoreConfig | ReaderConfig:
    """Return a top's build, from the options that were given."""
    for key in given.keys() - vars(TOPS[top]).keys():
        raise click.UsageError(f"{_flag(key)} is not an option of --top {top}")
    return dataclasses.replace(TOPS[top], **given)


def top_options(command: Command) -> Command:
    """Add the options to a command, which receives `top`, or None, and `given`, those others that were."""

    @functools.wraps(command)
    def with_given(**arguments: Any) -> Any:
        values = {key: arguments.pop(key) for key in OPTIONS}
        return command(given={key: value for key, value in values.items() if value is not None}, **arguments)

    for key, option in reversed(OPTIONS.items()):
        flag = f"--{key}/--no-{key}" if key == "chainlets" else _flag(key)
        defaults = dict.fromkeys(getattr(build, key) for build in TOPS.values() if hasattr(build, key))
        shown = key if key == "chainlets" else "; reader: ".join(map(str, defaults))
        described: dict[str, Any] = option | {"help": f"{option['help']}  [default: {shown}]"}
        click.option(flag, default=None, **described)(with_given)
    meaning = "The core alone, or the reader, which finds the ear too.  [default: core]"
    return click.option("--top", type=click.Choice(list(TOPS)), help=meaning)(with_given)


def core_options(command: Command) -> Command:
    """Add the options to a command, which receives them as one argument, `core: CoreConfig | ReaderConfig`."""

    @functools.wraps(command)
    def with_build(top: str | None, given: dict[str, Any], **arguments: Any) -> Any:
        return command(core=build_for(top or "core", given), **arguments)

    return top_options(with_build)


def _flag(key: str) -> str:
    return "--" + key.replace("_", "-")
