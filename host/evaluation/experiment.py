"""One method with one set of settings, measured under one protocol."""

import dataclasses
from collections.abc import Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from auricle.host import engines, recognition
from auricle.host.evaluation import figures, trials
from auricle.host.evaluation.baseline_gallery import BaselineGallery
from auricle.host.evaluation.baselines import BASELINES
from auricle.host.evaluation.dataset import Dataset
from auricle.host.evaluation.protocols import Protocol
from auricle.host.gallery.gallery import Gallery
from auricle.host.gallery.recipe import Recipe, gather_choices
from auricle.host.recognition import DEFAULT_FALSE_MATCH_RATE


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

    def recipe(self) -> Recipe:
        """Complete the choices with the defaults, or refuse them."""
        choices = gather_choices(self.method, self.locate, self.settings, None)
        recipe = Recipe.from_choices(choices)
        recipe.confirm(choices, "the experiment")
        recognition.check_settings(recipe.method, recipe.settings)
        return recipe

    def new_gallery(self, engine: engines.Engine) -> Gallery | BaselineGallery:
        recipe = self.recipe()
        if recipe.method in BASELINES:
            settings = recognition.method_settings(recipe.method) | recipe.settings
            return BaselineGallery(BASELINES[recipe.method](engine, locate=recipe.locate, **settings))
        return Gallery(method=self.method, locate=self.locate, settings=self.settings, engine=engine, progress=True)

    def check(self, dataset: Dataset) -> None:
        """Raise now what `run` would raise about the choices."""
        self.protocol.closed(dataset)
        self.recipe()


@dataclass(frozen=True)
class Outcome:
    """An experiment's scores, and its figures as `auricle evaluate --json` prints them."""

    experiment: Experiment
    names: list[str]
    """The people, and then the strangers among the probes. The scores' columns and owners are positions here."""
    comparisons: trials.Comparisons
    """The closed-set test."""
    claims: trials.Comparisons
    """The verification test."""
    searches: trials.Searches | None
    """The open-set test."""
    left_out: dict[Path, str]
    """Why enrolment refused each picture that it did."""
    figures: figures.Figures


def run(dataset: Dataset, experiment: Experiment) -> Outcome:
    protocol, recipe, rate = experiment.protocol.settled(dataset), experiment.recipe(), experiment.false_match_rate
    closed, opened = protocol.closed(dataset), protocol.open(dataset)
    engine = engines.open_engine(experiment.engine, recipe.config)  # once: a board's port has one owner

    bench = trials.Bench(lambda: experiment.new_gallery(engine), dataset, rate)
    comparisons, claims = bench.compare(closed), bench.claim(protocol.halves(dataset))
    searches = bench.search(opened) if opened else None
    return Outcome(
        experiment,
        bench.names,
        comparisons,
        claims,
        searches,
        bench.left_out,
        {
            "method": recipe.method,
            "people": len(dataset.people),
            "probes": len(closed[0].probes),
            "strangers": len(dataset.strangers),
            **figures.closed_set_and_verification(comparisons, claims, protocol.seed),
            "open_set": searches and figures.open_set(searches, len(bench.names), protocol.seed),
            "skipped": dataset.skipped + len(bench.left_out),
            "locate": recipe.locate,
            "settings": dataclasses.asdict(recipe.config)
            | recognition.method_settings(recipe.method)
            | recipe.settings,
            "protocol": dataclasses.asdict(protocol),
            "false_match_rate": rate,
            "sweep": dict(experiment.swept),
        },
    )
