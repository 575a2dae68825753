"""Baselines for `evaluate`: both papers' methods with every step as printed, and principal components."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auricle.golden import Output
from auricle.host.engines import Engine
from auricle.host.evaluation.chainlets import pooled_chainlets
from auricle.host.evaluation.moments import printed_moments
from auricle.host.evaluation.views import frame_size, pose_grid, views, whole
from auricle.host.images import Picture
from auricle.host.recognition.locator import locate_as_printed
from auricle.host.recognition.pairwise import fit_pairwise_svm

Vectors = NDArray[np.float32]

_PIXELS, _MULTIPLE = 9000, 16  # of a frame, and of its sides


class Baseline(ABC):
    """One view of a picture gives one vector; by default the nearest template wins. Call `fit` first."""

    def __init__(self, engine: Engine, *, locate: bool) -> None:
        self.engine = engine
        self._box = locate_as_printed if locate else whole

    @abstractmethod
    def describe(self, frames: NDArray[np.uint8]) -> NDArray[np.generic]:
        """Describe each frame."""

    def learn(self, vectors: Vectors, same: NDArray[np.bool_]) -> None:  # noqa: B027  not all of them learn
        """Learn from the sample's vectors, where `same[i, j]` says that two are one person's."""

    def compare(self, probe: Vectors, templates: Vectors) -> NDArray[np.floating]:
        """Score one vector against many."""
        return -np.linalg.norm(templates - probe, axis=1)

    def fit(self, people: Sequence[Sequence[Picture]]) -> None:
        """Choose the frame, learn, and note the impostors' scores."""
        pictures = [picture for person in people for picture in person]
        owners = np.repeat(np.arange(len(people)), [len(person) for person in people])
        same = owners[:, None] == owners
        self._size = frame_size(list(map(self._box, pictures)), _PIXELS, _MULTIPLE)
        vectors = np.stack(list(map(self.vector, pictures)))
        self.learn(vectors, same)
        self._impostors = np.stack([self.compare(vector, vectors) for vector in vectors])[~same]

    def vector(self, picture: Picture) -> Vectors:
        return self.describe(views(picture, self._box(picture), self._size, pose_grid())).ravel().astype(np.float32)

    def threshold(self, pair_rate: float) -> float:
        """Read the threshold off the sample's impostors, as the papers do; it promises nothing about strangers."""
        return float(np.quantile(self._impostors, 1 - pair_rate)) if len(self._impostors) else np.inf


class PrintedCermb(Baseline):
    """Pooled chainlets and the direct-sum kernel, whose score is f(template) + g(probe): one ranking for all probes."""

    def describe(self, frames: NDArray[np.uint8]) -> Vectors:
        return pooled_chainlets(self.engine(frames, Output.CHAINCODE)[Output.CHAINCODE])

    def learn(self, vectors: Vectors, same: NDArray[np.bool_]) -> None:
        if same.all():
            self._weights, self._bias = np.zeros(2 * vectors.shape[1], np.float32), 0.0
            return
        # With a linear k, the kernel k(a, c) + k(b, d) is the linear kernel on the two vectors end to end.
        impostors = np.random.default_rng(0).permutation(np.argwhere(~same))[: 4 * len(vectors)]
        pairs = np.vstack([np.argwhere(same), impostors])
        self._weights, self._bias = fit_pairwise_svm(vectors[pairs].reshape(len(pairs), -1), same[tuple(pairs.T)])

    def compare(self, probe: Vectors, templates: Vectors) -> NDArray[np.floating]:
        of_template, of_probe = self._weights.reshape(2, -1).astype(np.float64)
        return (templates * of_template).sum(axis=1) + probe @ of_probe + self._bias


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

    def learn(self, vectors: Vectors, same: NDArray[np.bool_]) -> None:
        self._axes = np.linalg.svd(vectors - vectors.mean(axis=0), full_matrices=False).Vh[: self._components]

    def compare(self, probe: Vectors, templates: Vectors) -> NDArray[np.floating]:
        return -np.linalg.norm((templates - probe) @ self._axes.T, axis=1)


BASELINES: dict[str, type[Baseline]] = {"cermb-paper": PrintedCermb, "haar-paper": PrintedHaar, "pca": Eigenears}
