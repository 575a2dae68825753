"""What `cermb` and `haar` share: unit blocks, whitened, slid over several poses of the probe."""

from abc import ABC, abstractmethod
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auricle.host.engines import Engine
from auricle.host.recognition import locator, sliding
from auricle.host.recognition.chainlets import unit
from auricle.host.recognition.impostors import Tail, fit_tail, tail_threshold
from auricle.host.recognition.method import Arrays, Picture, Probe, evenly
from auricle.host.recognition.sliding import Blocks
from auricle.host.recognition.views import Poses, Size, frame_size, pose_grid, views, whole

RINGS = 4
EVEN_WEIGHTS = np.full(2 * RINGS, 1 / (2 * RINGS), np.float32)

_SCALES = (0.91, 1, 1.1)
_JITTER = pose_grid((-1.3, 0, 1.3), (-1.3, 0, 1.3))  # a template is the mean of these views
_PEOPLE = 64  # that a model learns from, spread over the sample: it compares every pair
_PICTURES = 2  # of each of them
_DEPTH = 16  # of a whitened block
_EMBEDDING = 32, 8  # spatial frequencies, and values of each
_FOCUS = 0.8  # the standard deviation of the blocks' weights, in half frames
_BORDER_LEAD = 0.05  # the most that an outer ring's similarity may exceed the inner rings'
_WARINESS = 2.5  # the score that a probe loses for each unit of likeness to the mean ear that it lacks
_MOST_HANDICAP = 0.28
_RARELY = 0.02  # of pairs
_COMMON = 0.6  # the share of the mean ear that a large sample takes off each block


class BlockMethod(ABC):
    """A method that compares pictures block by block. Subclasses say what a block is and how a pair is scored."""

    shortlist = 64
    pixels: int
    """In a frame, roughly."""
    multiple = 8
    """Of a frame's sides."""
    turns: tuple[float, ...]
    """At which a probe is seen, in degrees."""
    worst_tail: Tail
    """How alike strangers can look, for a gallery too small to tell."""
    familiar: float
    """The likeness to the mean ear below which a probe is handicapped."""

    def __init__(self, engine: Engine, *, locate: bool = False) -> None:
        self.engine = engine
        self._box = locator.locate if locate else whole

    @abstractmethod
    def blocks(self, frames: NDArray[np.uint8]) -> Blocks:
        """Describe frames as `[frames, rows, columns, depth]` blocks of 2×2 cells."""

    @abstractmethod
    def cell(self, size: Size) -> tuple[float, float]:
        """Return a cell's width and height in a frame of this size."""

    def weigh(self, similarities: Blocks, same: NDArray[np.bool_]) -> NDArray[np.float32]:
        """Choose weights, with a sum of 1, that turn a pair's similarities into its score, given the sample's pairs."""
        return EVEN_WEIGHTS

    def fit(self, people: Sequence[Sequence[Picture]]) -> Arrays:
        people = evenly(people, _PEOPLE)
        pictures = [picture for person in people for picture in person[:_PICTURES]]
        owners = np.array([number for number, person in enumerate(people) for _ in person[:_PICTURES]])
        size = frame_size([self._box(picture) for picture in pictures], self.pixels, self.multiple)
        jittered = np.stack([self._describe(picture, size, _JITTER) for picture in pictures])
        model: Arrays = {
            "size": np.array(size),
            "people": np.array(len(people)),
            **_fit_whitening(jittered, len(people)),
        }

        templates = np.stack([_template(model, blocks) for blocks in jittered])
        pairs = np.stack([_compare(self._field(model, picture), templates) for picture in pictures])
        same, distinct = owners[:, None] == owners, ~np.eye(len(owners), dtype=bool)
        model["weights"] = self.weigh(pairs[distinct], same[distinct])
        model["tail"] = np.array(fit_tail(pairs[~same] @ model["weights"], len(people), self.worst_tail))
        return model

    def template(self, model: Arrays, picture: Picture) -> Arrays:
        blocks = _template(model, self._describe(picture, tuple(model["size"].tolist()), _JITTER))
        return {"blocks": blocks, "embedding": _embed(blocks)[0]}

    def probe(self, model: Arrays, picture: Picture) -> Probe:
        field = self._field(model, picture)
        features = {"field": field, "handicap": self._handicap(model, field)}
        return Probe(_embed(sliding.windows(field)[:, 2:-2:2, 2:-2:2]), features)

    def score(self, model: Arrays, probe: Probe, templates: Sequence[Arrays]) -> NDArray[np.floating]:
        similarities = _compare(probe.features["field"], np.stack([template["blocks"] for template in templates]))
        scores = (similarities * model["weights"]).sum(axis=1)
        # The handicap takes only from what strangers rarely reach, and never all of it: the order stays.
        excess = np.maximum(scores - self.threshold(model, _RARELY), 0)
        return scores - np.minimum(probe.features["handicap"], 0.95 * excess)

    def threshold(self, model: Arrays, pair_rate: float) -> float:
        return tail_threshold(Tail(*model["tail"].tolist()), pair_rate)

    def _handicap(self, model: Arrays, field: Blocks) -> NDArray[np.float32]:
        """Return what a probe's high scores lose because it looks unlike the mean ear.

        Such pictures are from another camera. They resemble each other more than the sample's strangers do.
        """
        mean_ear = unit((model["mean"] - model["mean"].mean(axis=(0, 1))) @ model["whitening"])
        mean_ear *= _focus(_radii(*mean_ear.shape[:2]))[..., None]
        likeness = sliding.block_similarities(field, mean_ear[None])[0, 0].sum()
        handicap = np.clip(_WARINESS * (self.familiar - likeness), 0, _MOST_HANDICAP)
        # A gallery of a few keeps most of the worst case's threshold, and has no mean ear to speak of.
        return np.asarray(handicap * min((model["people"] - 1) / 4, 1), np.float32)

    def _describe(self, picture: Picture, size: Size, poses: Poses) -> Blocks:
        return self.blocks(views(picture, self._box(picture), size, poses))

    def _field(self, model: Arrays, picture: Picture) -> Blocks:
        size = tuple(model["size"].tolist())
        width, height = self.cell(size)
        poses = pose_grid((0, -width / 2), (0, -height / 2), self.turns, _SCALES)
        return sliding.interleave(_whiten(model, self._describe(picture, size, poses)))


def _radii(rows: int, columns: int) -> NDArray[np.float32]:
    """Return each block's distance from the frame's centre, where 1 is the middle of a side."""
    down, right = (np.linspace(-1, 1, count + 2, dtype=np.float32)[1:-1] for count in (rows, columns))
    return np.hypot(down[:, None], right)


def _focus(radii: NDArray[np.float32]) -> NDArray[np.float32]:
    """Return the blocks' weights, which sum to 1. They fall toward the border, where the background is."""
    weights = np.exp(-((radii / _FOCUS) ** 2) / 2)
    return weights / weights.sum()


def _template(model: Arrays, jittered: Blocks) -> Blocks:
    """Average a picture's views, and make each block as long as its weight. A mostly empty template weighs less."""
    blocks = _whiten(model, jittered.mean(axis=0))
    weights = _focus(_radii(*blocks.shape[:2])) * blocks.any(axis=-1)
    return blocks * (weights / max(weights.sum(), 0.5))[..., None]


def _embed(blocks: Blocks) -> Blocks:
    """Reduce each `[rows, columns, depth]` to the lowest spatial frequencies of its blocks' steadiest values."""
    rows, columns, _ = blocks.shape[-3:]
    frequencies, values = _EMBEDDING
    down, right = (np.arange(count) / count for count in (rows, columns))
    lowest = np.argsort(np.hypot(down[:, None], right), axis=None, kind="stable")[:frequencies]
    cosines = (unit(np.cos(np.pi * np.outer(axis, np.arange(len(axis)) + 0.5))) for axis in (down, right))
    spectra = np.kron(*cosines)[lowest] @ blocks[..., -values:].reshape(-1, rows * columns, values)
    return unit(spectra.reshape(len(spectra), -1))


def _compare(field: Blocks, templates: Blocks) -> Blocks:
    """Return `[templates, 2 * RINGS]`: similarity in rings of equal weight, inmost first; rigid, then elastic."""
    radii = _radii(*templates.shape[1:3]).ravel()
    outward = np.argsort(radii, kind="stable")
    ring = np.empty(len(radii), int)
    ring[outward] = np.minimum(RINGS * np.cumsum(_focus(radii)[outward]), RINGS - 1)
    similarities = sliding.block_similarities(field, templates)
    sums = [np.compress(ring == number, similarities, axis=-1).sum(axis=-1) for number in range(RINGS)]
    inner, outer = np.split(RINGS * np.stack(sums, axis=-1), 2, axis=-1)
    # A border more alike than the centre shows a shared background, not a shared ear.
    outer = np.minimum(outer, inner.mean(axis=-1, keepdims=True) + _BORDER_LEAD)
    return np.concatenate([inner, outer], axis=-1).reshape(len(templates), -1)


def _fit_whitening(jittered: Blocks, people: int) -> Arrays:
    """Learn, from `[pictures, views, rows, columns, depth]`, which mixes of a block's values survive a small shift."""
    depth = jittered.shape[-1]
    common = _COMMON * (people - 1) / (people + 3)
    mean_ear = jittered.mean(axis=(0, 1))
    mean = common * mean_ear + (1 - common) * mean_ear.mean(axis=(0, 1))

    def covariance(deviations: Blocks) -> NDArray[np.float64]:
        rows = deviations.reshape(-1, depth)
        return (rows.T @ rows / len(rows)).astype(np.float64) + 1e-6 * np.eye(depth)

    noise = covariance(jittered - jittered.mean(axis=1, keepdims=True))
    quieten = np.linalg.inv(np.linalg.cholesky(noise + 0.1 * np.trace(noise) / depth * np.eye(depth))).T
    strengths, directions = np.linalg.eigh(quieten.T @ covariance(jittered - mean) @ quieten)
    whitening = (quieten @ directions / strengths**0.25)[:, -_DEPTH:]
    return {"mean": mean, "whitening": whitening.astype(np.float32)}


def _whiten(model: Arrays, blocks: Blocks) -> Blocks:
    """Centre, whiten and normalise. An empty block stays zero: two blank areas are no evidence of one ear."""
    centred = (blocks - model["mean"]).reshape(-1, blocks.shape[-1])
    whitened = unit(centred @ model["whitening"]).reshape(*blocks.shape[:-1], -1)
    return whitened * (np.einsum("...i,...i->...", blocks, blocks) > 0)[..., None]
