"""The recognition methods, by name. A method's code is imported when it is first created."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from auricle.host.errors import AuricleError

if TYPE_CHECKING:
    from auricle.host.engines import Engine
    from auricle.host.recognition.method import Method

_CLASSES = {
    "fused": "recognition.fused.Fused",
    "cermb": "recognition.cermb.Cermb",
    "haar": "recognition.haar.Haar",
    "cermb-paper": "evaluation.baselines.PrintedCermb",
    "haar-paper": "evaluation.baselines.PrintedHaar",
    "pca": "evaluation.baselines.Eigenears",
}

DEFAULT_METHOD = "fused"
GALLERY_METHODS = ("fused", "cermb", "haar")
EVALUATION_METHODS = tuple(_CLASSES)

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
    if name not in _CLASSES:
        raise AuricleError(f"there is no method {name!r}: choose from {', '.join(_CLASSES)}")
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


def create(name: str, engine: "Engine", *, locate: bool = False, **settings: Any) -> "Method":
    """Make a method that extracts with `engine`. `locate` puts the Haar paper's locator in front of it."""
    check_settings(name, settings)
    if name == "fused" and locate:
        raise AuricleError("fused finds the ear by itself: leave out --locate, or choose the method haar or cermb")
    module, _, title = _CLASSES[name].rpartition(".")
    options = {} if name == "fused" else {"locate": locate}
    return getattr(import_module(f"auricle.host.{module}"), title)(
        engine, **options, **method_settings(name) | settings
    )
