"""One method with one set of settings, measured under one protocol."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any

from auricle.host import engines, recognition
from auricle.host.evaluation import figures, trials
from auricle.host.evaluation.dataset import Dataset
from auricle.host.evaluation.protocols import Protocol
from auricle.host.gallery.gallery import Gallery
from auricle.host.recognition.decision import DEFAULT_FALSE_MATCH_RATE


@dataclass(frozen=True)
class Experiment:
    """`method`, `locate`, `settings` and `engine` are as for a `Gallery`. `swept` is this point's place in a sweep."""

    method: str | None = None
    locate: bool | None = None
    settings: Mapping[str, Any] = field(default_factory=dict)
    engine: str = "golden"
    false_match_rate: float = DEFAULT_FALSE_MATCH_RATE
    protocol: Protocol = field(default_factory=Protocol)
    swept: Mapping[str, Any] = field(default_factory=dict)

    def new_gallery(self, engine: str | engines.Engine = "golden") -> Gallery:
        return Gallery(method=self.method, locate=self.locate, settings=self.settings, engine=engine, progress=True)

    def check(self, dataset: Dataset) -> None:
        """Raise now what `run` would raise about the choices."""
        self.protocol.closed(dataset.people)
        self.new_gallery().method  # noqa: B018


@dataclass(frozen=True)
class Outcome:
    """An experiment's scores, and its figures as `auricle evaluate --json` prints them."""

    experiment: Experiment
    comparisons: trials.Comparisons
    searches: trials.Searches | None
    figures: figures.Figures


def run(dataset: Dataset, experiment: Experiment) -> Outcome:
    protocol, names, rate = experiment.protocol, list(dataset.people), experiment.false_match_rate
    closed, opened = protocol.closed(dataset.people), protocol.open(dataset.people)
    recipe = experiment.new_gallery().recipe
    engine = engines.open_engine(experiment.engine, recipe.config)  # once: a board's port has one owner

    comparisons = trials.compare(lambda: experiment.new_gallery(engine), closed, names, rate)
    searches = trials.search(lambda: experiment.new_gallery(engine), opened, names, rate) if opened else None
    return Outcome(
        experiment,
        comparisons,
        searches,
        {
            "method": recipe.method,
            "people": len(names),
            "probes": len(closed[0].probes),
            **figures.closed_set(comparisons, protocol.seed),
            "open_set": searches and figures.open_set(searches, len(names), protocol.seed),
            "skipped": dataset.skipped,
            "locate": recipe.locate,
            "settings": dataclasses.asdict(recipe.config)
            | recognition.method_settings(recipe.method)
            | recipe.settings,
            "protocol": dataclasses.asdict(protocol),
            "false_match_rate": rate,
            "sweep": dict(experiment.swept),
        },
    )
