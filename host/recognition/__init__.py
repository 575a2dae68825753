"""One recogniser, whose methods are rows of a table. This module names them and their settings, and loads nothing."""

from typing import Any

from auricle.host.errors import AuricleError

DEFAULT_METHOD = "fused"
GALLERY_METHODS = ("fused", "cermb", "haar")
EVALUATION_METHODS = (*GALLERY_METHODS, "cermb-paper", "haar-paper", "pca")
DEFAULT_FALSE_MATCH_RATE = 0.005

# Each setting's default, least and most.
_HAAR_SETTINGS = {"levels": (3, 1, 4), "blocks": (9, 3, 16), "overlap": (0.2, 0.0, 1.0)}
_SETTINGS: dict[str, dict[str, Any]] = {
    "fused": {"chainlets": (0, 0, 1), "moments": (0, 0, 1)},
    "haar": _HAAR_SETTINGS,
    "haar-paper": _HAAR_SETTINGS,
    "pca": {"components": (64, 1, 256)},
}


def method_settings(name: str) -> dict[str, Any]:
    """Return a method's own settings with their defaults."""
    if name not in EVALUATION_METHODS:
        raise AuricleError(f"there is no method {name!r}: choose from {', '.join(EVALUATION_METHODS)}")
    return {key: default for key, (default, _, _) in _SETTINGS.get(name, {}).items()}


def engine_settings(name: str) -> dict[str, Any]:
    """Return the engine's settings that a method wants, where they differ from the engine's defaults."""
    printed = {"outside": "zero", "bridge": "printed", "seams": "remove", "low": 40, "high": 80}
    return printed if name == "cermb-paper" else {}


def check_settings(name: str, settings: dict[str, Any]) -> None:
    """Refuse a setting that the method lacks, or a value outside its range."""
    defaults = method_settings(name)
    for key, value in settings.items():
        if key not in defaults:
            raise AuricleError(f"{name} has no setting {key!r}; its own are: {', '.join(defaults) or 'none'}")
        default, least, most = _SETTINGS[name][key]
        if type(value) not in (int, type(default)) or not least <= value <= most:
            kind = "a whole number" if isinstance(default, int) else "a number"
            raise AuricleError(f"{key} must be {kind} from {least} to {most}, not {value!r}")
