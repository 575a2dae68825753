"""What a gallery fixes when it is made: the method, the locator and the settings."""

import dataclasses
import functools
import hashlib
from collections.abc import Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from auricle import golden
from auricle.golden import Config
from auricle.host.errors import AuricleError
from auricle.host.recognition import DEFAULT_METHOD, engine_settings, method_settings

CONFIG_KEYS = tuple(field.name for field in dataclasses.fields(Config))

# The code that can change a model or a template, as patterns within each package. Both are made from stored pixels,
# so how a photo is decoded does not count.
_GOLDEN_SOURCES = (
    "*.py",
    "*.npy",
    "stages/*.py",
    *(f"contract/{name}.py" for name in ("limits", "streams", "formats", "detections")),
)
_HOST_SOURCES = (
    "recognition/**/*.py",
    "recognition/*.json",
    "recognition/priors/*",
    "synthetic/*.py",
    "gallery/learning.py",
)


def split_settings(settings: Mapping[str, Any]) -> tuple[Config, dict[str, Any]]:
    """Separate the engine's settings from the method's."""
    try:
        config = Config(**{key: value for key, value in settings.items() if key in CONFIG_KEYS})
    except ValueError as error:
        raise AuricleError(str(error)) from None
    return config, {key: value for key, value in settings.items() if key not in CONFIG_KEYS}


def gather_choices(
    method: str | None, locate: bool | None, settings: Mapping[str, Any], engine_config: Config | None
) -> dict[str, Any]:
    """Flatten what a caller has chosen, leaving out what they have not."""
    fixed = dataclasses.asdict(engine_config) if engine_config else {}
    for key, value in settings.items():
        if key in ("method", "locate"):
            raise AuricleError(f"{key} is an option of its own, not a setting")
        if fixed.get(key, value) != value:
            raise AuricleError(f"the engine has {key}={fixed[key]}, not {value}")
    chosen = {"method": method, "locate": locate, **fixed, **settings}
    return {key: np.asarray(value).tolist() for key, value in chosen.items() if value is not None}


@dataclass(frozen=True)
class Recipe:
    """How a gallery turns pictures into templates. `settings` are the method's own."""

    method: str
    locate: bool
    config: Config
    settings: dict[str, Any]

    @classmethod
    def from_choices(cls, choices: Mapping[str, Any]) -> "Recipe":
        """Complete a flat mapping, such as `choices` returns, with the defaults."""
        rest = dict(choices)
        method, locate = rest.pop("method", DEFAULT_METHOD), rest.pop("locate", False)
        return cls(method, locate, *split_settings(engine_settings(method) | rest))

    def choices(self) -> dict[str, Any]:
        """Flatten into the mapping that a gallery stores."""
        return {"method": self.method, "locate": self.locate, **dataclasses.asdict(self.config), **self.settings}

    def confirm(self, choices: Mapping[str, Any], gallery: str) -> None:
        """Refuse `choices` that are unknown, or that differ from this recipe."""
        fixed = {**method_settings(self.method), **self.choices()}
        known = (*CONFIG_KEYS, *method_settings(self.method))
        for key, value in choices.items():
            if key not in ("method", "locate", *known):
                raise AuricleError(f"{self.method} has no setting {key!r}: choose from {', '.join(known)}")
            if fixed[key] != value:
                raise AuricleError(f"{gallery} was made with {key}={fixed[key]}, not {value}: that needs a new gallery")


@functools.cache
def revision() -> str:
    """Hash the code that makes models and templates, so that no release can misread another's."""
    model, host = Path(golden.__file__).parent, Path(__file__).parents[1]
    sources = _matching(model, _GOLDEN_SOURCES) | _matching(host, _HOST_SOURCES)
    return hashlib.sha256(b"".join(source.read_bytes() for source in sorted(sources))).hexdigest()[:16]


def _matching(package: Path, patterns: tuple[str, ...]) -> set[Path]:
    return {path for pattern in patterns for path in package.glob(pattern)}
