"""Baselines for `evaluate`: both papers' methods with every step as printed, and principal components."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auricle.golden import Output
from auricle.host.engines import Engine
from auricle.host.evaluation.chainlets import pooled_chainlets
from auricle.host.recognition.locator import locate_as_printed
from auricle.host.recognition.method import Arrays, Picture, Probe
from auricle.host.evaluation.moments import printed_moments
from auricle.host.recognition.pairwise import fit_pairwise_svm
from auricle.host.evaluation.views import frame_size, pose_grid, views, whole

Vectors = NDArray[np.float32]


class Baseline(ABC):
    """One view of a picture gives one vector; by default the nearest template wins."""

    shortlist = 2**31  # everybody
    pixels = 9000
    multiple = 16

    def __init__(self, engine: Engine, *, locate: bool) -> None:
        self.engine = engine
        self._box = locate_as_printed if locate else whole

    @abstractmethod
    def describe(self, frames: NDArray[np.uint8]) -> NDArray[np.generic]:
        """Describe each frame."""

    def learn(self, vectors: Vectors, same: NDArray[np.bool_]) -> Arrays:
        """Learn from the sample's vectors, where `same[i, j]` says that two are one person's."""
        return {}

    def compare(self, model: Arrays, probe: Vectors, templates: Vectors) -> NDArray[np.floating]:
        """Score one vector against many."""
        return -np.linalg.norm(templates - probe, axis=1)

    def fit(self, people: Sequence[Sequence[Picture]]) -> Arrays:
        pictures = [picture for person in people for picture in person]
        owners = np.repeat(np.arange(len(people)), [len(person) for person in people])
        same = owners[:, None] == owners
        model: Arrays = {"size": np.array(frame_size(list(map(self._box, pictures)), self.pixels, self.multiple))}
        vectors = np.stack([self._vector(model, picture) for picture in pictures])
        model |= self.learn(vectors, same)
        scores = np.stack([self.compare(model, vector, vectors) for vector in vectors])
        return model | {"impostors": scores[~same]}

    def template(self, model: Arrays, picture: Picture) -> Arrays:
        return {"vector": self._vector(model, picture), "embedding": np.ones(1, np.float32)}

    def probe(self, model: Arrays, picture: Picture) -> Probe:
        return Probe(np.ones((1, 1), np.float32), {"vector": self._vector(model, picture)})

    def score(self, model: Arrays, probe: Probe, templates: Sequence[Arrays]) -> NDArray[np.floating]:
        return self.compare(model, probe.features["vector"], np.stack([template["vector"] for template in templates]))

    def threshold(self, model: Arrays, pair_rate: float) -> float:
        """Read the threshold off the sample's impostors, as the papers do; it promises nothing about strangers."""
        return float(np.quantile(model["impostors"], 1 - pair_rate)) if len(model["impostors"]) else np.inf

    def _vector(self, model: Arrays, picture: Picture) -> Vectors:
        frames = views(picture, self._box(picture), tuple(model["size"].tolist()), pose_grid())
        return self.describe(frames).ravel().astype(np.float32)


class PrintedCermb(Baseline):
    """Pooled chainlets and the direct-sum kernel, whose score is f(template) + g(probe): one ranking for all probes."""

    def describe(self, frames: NDArray[np.uint8]) -> Vectors:
        return pooled_chainlets(self.engine(frames, Output.CHAINCODE)[Output.CHAINCODE])

    def learn(self, vectors: Vectors, same: NDArray[np.bool_]) -> Arrays:
        if same.all():
            return {"weights": np.zeros((2, vectors.shape[1]), np.float32), "bias": np.array(0.0)}
        # With a linear k, the kernel k(a, c) + k(b, d) is the linear kernel on the two vectors end to end.
        impostors = np.random.default_rng(0).permutation(np.argwhere(~same))[: 4 * len(vectors)]
        pairs = np.vstack([np.argwhere(same), impostors])
        weights, bias = fit_pairwise_svm(vectors[pairs].reshape(len(pairs), -1), same[pairs[:, 0], pairs[:, 1]])
        return {"weights": weights.reshape(2, -1), "bias": np.array(bias)}

    def compare(self, model: Arrays, probe: Vectors, templates: Vectors) -> NDArray[np.floating]:
        of_template, of_probe = model["weights"].astype(np.float64)
        return (templates * of_template).sum(axis=1) + probe @ of_probe + model["bias"]


class PrintedHaar(Baseline):
    """Signed moments in one grid over the whole transform."""

    def __init__(self, engine: Engine, *, locate: bool, levels: int, blocks: int, overlap: float) -> None:
        super().__init__(engine, locate=locate)
        self._settings = levels, blocks, overlap

    def describe(self, frames: NDArray[np.uint8]) -> Vectors:
        return printed_moments(self.engine(frames, Output.EQUALIZED)[Output.EQUALIZED], *self._settings)


class Eigenears(Baseline):
    """The equalised pixels' principal components, as eigenfaces are for faces."""

    def __init__(self, engine: Engine, *, locate: bool, components: int) -> None:
        super().__init__(engine, locate=locate)
        self._components = components

    def describe(self, frames: NDArray[np.uint8]) -> NDArray[np.uint8]:
        return self.engine(frames, Output.EQUALIZED)[Output.EQUALIZED]

    def learn(self, vectors: Vectors, same: NDArray[np.bool_]) -> Arrays:
        return {"axes": np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False).Vh[: self._components]}

    def compare(self, model: Arrays, probe: Vectors, templates: Vectors) -> NDArray[np.floating]:
        return -np.linalg.norm((templates - probe) @ model["axes"].T, axis=1)
