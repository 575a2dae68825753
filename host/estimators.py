"""The descriptors and the pairwise SVM as scikit-learn estimators.

Descriptors take an iterable of pictures (files or arrays, of any sizes) and give one row a picture.
`PairSimilarities` takes pairs of pictures and gives the rows that `PairwiseSVM` classifies.
"""

from collections.abc import Iterable, Iterator
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, TransformerMixin, clone
from sklearn.utils import Tags
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from auricle.golden import CELL, Config, Output
from auricle.host import engines, images, recognition
from auricle.host.evaluation.chainlets import chainlets, unit
from auricle.host.evaluation.moments import haar_moments
from auricle.host.evaluation.views import frame_size, whole
from auricle.host.images import Source
from auricle.host.recognition.pairwise import fit_pairwise_svm

Rows = NDArray[np.float32]
Pair = tuple[Source, Source]

_PIXELS = 9000  # in a frame whose size `fit` chooses
_DEFAULT = Config()


class _OnPictures(TransformerMixin, BaseEstimator):
    """Tells scikit-learn that the input is no table of numbers."""

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.input_tags.two_d_array = False
        tags.input_tags.three_d_array = tags.input_tags.string = True
        tags.transformer_tags.preserves_dtype = ["float32"]
        return tags


class _Descriptor(_OnPictures):
    """Resamples pictures to `size_`, and describes one of the engine's outputs in blocks."""

    size: tuple[int, int] | None
    engine: str
    _output: Output

    def fit(self, X: Iterable[Source], y: Any = None) -> Self:
        """Fix `size_`: `size`, or else a frame with the pictures' median aspect."""
        self._config()
        boxes = [] if self.size else [whole(picture) for picture in _pictures(X)]
        width, height = self.size or frame_size(boxes, _PIXELS, 2 * CELL)
        if width % CELL or height % CELL or min(width, height) < 2 * CELL:
            raise ValueError(f"size must be a width and height in multiples of 8, from 16, not {self.size}")
        self.size_ = width, height
        return self

    def fit_transform(self, X: Iterable[Source], y: Any = None) -> Rows:
        """Read each picture once, so that `X` may be a generator."""
        pictures = X if self.size else list(_pictures(X))
        return self.fit(pictures).transform(pictures)

    def describe(self, X: Iterable[Source]) -> Rows:
        """Describe the pictures as `[pictures, blocks, depth]`."""
        check_is_fitted(self)
        frames = np.stack([images.resize(picture, *self.size_) for picture in _pictures(X)])
        blocks = self._blocks(engines.open_engine(self.engine, self._config())(frames, self._output)[self._output])
        return blocks.reshape(len(frames), -1, blocks.shape[-1])

    def transform(self, X: Iterable[Source]) -> Rows:
        """Describe each picture as one row: its blocks, end to end."""
        blocks = self.describe(X)
        return blocks.reshape(len(blocks), -1)

    def _config(self) -> Config:
        return _DEFAULT

    def _blocks(self, features: NDArray[Any]) -> Rows:
        return chainlets(features)


class Chainlets(_Descriptor):
    """Unit blocks of 2×2 chain-code histograms. All but `size` and `engine` are the golden config's settings.

    A threshold of None is the config's default for `bands`.
    """

    _output = Output.CHAINCODE

    def __init__(
        self,
        *,
        size: tuple[int, int] | None = None,
        bands: int = _DEFAULT.bands,
        outside: str = _DEFAULT.outside,
        bridge: str = _DEFAULT.bridge,
        seams: str = _DEFAULT.seams,
        low: int | None = None,
        high: int | None = None,
        engine: str = "golden",
    ) -> None:
        self.size, self.engine = size, engine
        self.bands, self.low, self.high = bands, low, high
        self.outside, self.bridge, self.seams = outside, bridge, seams

    def _config(self) -> Config:
        settings = _plain({name: getattr(self, name) for name in vars(_DEFAULT)})
        return Config(**{name: value for name, value in settings.items() if value is not None})


class Orientations(_Descriptor):
    """Unit blocks of the square roots of 2×2 orientation histograms."""

    _output = Output.ORIENTATION

    def __init__(self, *, size: tuple[int, int] | None = None, engine: str = "golden") -> None:
        self.size, self.engine = size, engine

    def _blocks(self, features: NDArray[Any]) -> Rows:
        return chainlets(np.sqrt(features))


class HaarMoments(_Descriptor):
    """The moment of each of `3 * levels + 1` sub-bands, in a grid of `blocks` by `blocks`."""

    _output = Output.EQUALIZED

    def __init__(
        self,
        *,
        size: tuple[int, int] | None = None,
        levels: int = 3,
        blocks: int = 9,
        overlap: float = 0.2,
        engine: str = "golden",
    ) -> None:
        self.size, self.engine = size, engine
        self.levels, self.blocks, self.overlap = levels, blocks, overlap

    def _blocks(self, features: NDArray[Any]) -> Rows:
        settings = _plain({name: getattr(self, name) for name in recognition.method_settings("haar")})
        recognition.check_settings("haar", settings)
        return np.moveaxis(haar_moments(features, **settings), 1, -1)


class PairSimilarities(_OnPictures):
    """Turns each pair of pictures into the cosines between their blocks, under `descriptor` (default `Chainlets()`)."""

    def __init__(self, descriptor: _Descriptor | None = None) -> None:
        self.descriptor = descriptor

    def fit(self, X: Iterable[Pair], y: Any = None) -> Self:
        self.descriptor_ = clone(self.descriptor or Chainlets()).fit(first for first, _ in X)
        return self

    def fit_transform(self, X: Iterable[Pair], y: Any = None) -> Rows:
        """Go through `X` once, so that it may be a generator."""
        pairs = [(images.detach(first), images.detach(second)) for first, second in X]
        return self.fit(pairs).transform(pairs)

    def transform(self, X: Iterable[Pair]) -> Rows:
        check_is_fitted(self)
        blocks = unit(self.descriptor_.describe(picture for first, second in X for picture in (first, second)))
        return (blocks[::2] * blocks[1::2]).sum(axis=-1)


class PairwiseSVM(ClassifierMixin, BaseEstimator):
    """A linear SVM on pairs' similarities; the greater of the two labels means "one person".

    The two classes weigh the same, and `C` applies to the mean loss.
    """

    def __init__(self, C: float = 1.0) -> None:
        self.C = C

    def fit(self, X: ArrayLike, y: ArrayLike) -> Self:
        similarities, labels = validate_data(self, X, y)
        check_classification_targets(labels)
        self.classes_ = np.unique(labels)
        if len(self.classes_) != 2:
            raise ValueError(
                f"Only binary classification is supported: genuine and impostor pairs, not {len(self.classes_)} classes"
            )
        self.coef_, self.intercept_ = fit_pairwise_svm(similarities, labels == self.classes_[1], self.C)
        return self

    def decision_function(self, X: ArrayLike) -> NDArray[np.floating]:
        """Score each pair, above 0 for one person."""
        check_is_fitted(self)
        return validate_data(self, X, reset=False) @ self.coef_ + self.intercept_

    def predict(self, X: ArrayLike) -> NDArray[Any]:
        genuine = self.decision_function(X) > 0
        return self.classes_[genuine.astype(int)]

    def __sklearn_tags__(self) -> Tags:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags


def _pictures(X: Iterable[Source]) -> Iterator[NDArray[np.uint8]]:
    if images.is_single(X) and not (isinstance(X, np.ndarray) and X.ndim != 2):
        raise ValueError("expected several pictures, not one: put it in a list")
    picture = None
    for source in X:
        yield (picture := images.load(source))
    if picture is None:
        raise ValueError("expected at least one picture; a generator gives its pictures only once")


def _plain(settings: dict[str, Any]) -> dict[str, Any]:
    """Unwrap the NumPy scalars that a parameter grid may hold."""
    return {name: np.asarray(value).item() for name, value in settings.items()}
