"""The specification of Auricle's arithmetic, and its CPU path.

Importing this package loads neither numba nor numpy, so that a command's help can read the settings and the limits.
"""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from auricle.golden.config import Config
from auricle.golden.contract.limits import CELL

if TYPE_CHECKING:
    from auricle.golden.contract.streams import BINS, Features, Output, check_frames
    from auricle.golden.pipeline import extract
    from auricle.golden.reader import read
    from auricle.golden.stages import trace

__all__ = ["BINS", "CELL", "Config", "Features", "Output", "check_frames", "extract", "read", "trace"]

_HOMES = {
    **dict.fromkeys(("BINS", "Features", "Output", "check_frames"), "contract.streams"),
    "extract": "pipeline",
    "read": "reader",
    "trace": "stages",
}


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return globals().setdefault(name, getattr(import_module(f"{__name__}.{_HOMES[name]}"), name))
