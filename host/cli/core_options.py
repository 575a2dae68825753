"""The options that shape a core, shared by the commands that build one."""

import dataclasses
import functools
from collections.abc import Callable
from typing import Any

import click

from auricle.golden.contract.build import FRAMINGS
from auricle.hw.config import CoreConfig

Command = Callable[..., Any]

DEFAULT = CoreConfig()
OPTIONS: dict[str, dict[str, Any]] = {
    "pixels_per_clock": {"metavar": "1|2|4|8", "help": "Pixels in each beat."},
    "max_width": {"metavar": "N", "help": "Width of the widest frame; sizes the line buffers."},
    "max_pixels": {"metavar": "N", "help": "Pixels in the largest frame; sizes the frame store."},
    "framing": {
        "type": click.Choice(FRAMINGS),
        "help": "video: tuser starts a frame and tlast ends a line. packet: tlast ends a frame.",
    },
    "chainlets": {"help": "Build the chainlet lanes: most of the logic, and needed only for chain codes."},
    "name": {"metavar": "NAME", "help": "Name of the Verilog module."},
}


def core_options(command: Command) -> Command:
    """Add the core's options to a command, which receives them as one argument, `core: CoreConfig`."""

    @functools.wraps(command)
    def with_core(**arguments: Any) -> Any:
        core = dataclasses.replace(DEFAULT, **{key: arguments.pop(key) for key in OPTIONS})
        return command(core=core, **arguments)

    for key, option in reversed(OPTIONS.items()):
        flag = f"--{key}/--no-{key}" if isinstance(getattr(DEFAULT, key), bool) else "--" + key.replace("_", "-")
        click.option(flag, default=getattr(DEFAULT, key), show_default=True, **option)(with_core)
    return with_core
