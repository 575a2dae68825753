"""Learn a method's prior from synthetic ears."""

import dataclasses
import functools

import numpy as np
from numpy.typing import NDArray

from auricle import golden
from auricle.golden.contract.detections import Detection
from auricle.host import batch
from auricle.host.recognition.descriptor import CENTRE_BITS, DIRECTIONS, TYPICAL_BITS, VALUES, Space, blocks
from auricle.host.recognition.layout import COLUMNS, FULL, ROWS, ZONE, ZONES
from auricle.host.recognition.methods import Method
from auricle.host.recognition.pairwise import fit_pairwise_svm
from auricle.host.recognition.prior import Prior
from auricle.host.recognition.templates import Stack, joined
from auricle.host.synthetic.snapshots import SIDE, snapshot

_RIDGE = 0.05  # of the mean variance, added to each before whitening
_SPREAD = 2000  # of a whitened value, which leaves 16 bits room for sixteen times as much
_SVM_SAY = 0.25
_EVEN = 16  # a zone's weight, if all are alike


@functools.lru_cache(maxsize=4)
def learn_prior(method: Method, people: int = 64) -> Prior:
    """Learn from two pictures of each of so many synthetic people; the zones' weights and the rest from new people."""

    def found(number: int) -> Detection | None:
        return next(iter(golden.read(snapshot(*divmod(number, 2))[0], method.config, method.outputs).ears), None)

    ears = list(batch.in_parallel(found, range(2 * (people + people // 2))))
    cells = [method.cells(ear, SIDE, SIDE)[0] for ear in ears[: 2 * people] if ear]
    with batch.serial_blas:  # these products are small: on a busy machine, threads made them thirty times slower
        spaces = tuple(_learn_space(channel, seed) for seed, channel in enumerate(zip(*cells, strict=True)))
    prior = Prior(spaces, np.full(ZONES, _EVEN, np.int32), np.array([0.0, 1.0]), np.zeros(2))

    pairs = zip(ears[2 * people :: 2], ears[2 * people + 1 :: 2], strict=True)
    first, second = zip(
        *([prior.describe(method, ear, SIDE, SIDE) for ear in (one, other)] for one, other in pairs if one and other),
        strict=True,
    )
    stack, same = Stack(joined([each.template for each in first])), np.eye(len(first), dtype=bool).ravel()
    agreed, weights = [stack.regions(probe) for probe in second], prior.weights
    if method.uses_svm:
        in_zone = ZONE[:, None] == np.arange(ZONES)
        zones = np.concatenate([each @ in_zone / (stack.areas @ in_zone) for each in agreed])
        # Being more alike must never lower a score; and drawn ears are not real ones, so the SVM has a part of the say.
        learned = np.maximum(fit_pairwise_svm(zones, same)[0], 1e-6) / (stack.areas @ in_zone).mean(axis=0)
        weights = np.rint(_EVEN * (1 - _SVM_SAY + _SVM_SAY * learned / learned.mean())).astype(np.int32)
    strangers = np.concatenate([stack.agreement(each, weights) for each in agreed])[~same]
    spread = np.array([strangers.mean(), strangers.std()])
    return dataclasses.replace(
        prior, weights=weights, strangers=spread, blur=np.median(stack.templates["blur"], axis=0)
    )


def _unit(vectors: NDArray[np.generic]) -> NDArray[np.float32]:
    floats = vectors.astype(np.float32)
    return floats / np.sqrt(np.einsum("...i,...i->...", floats, floats) + 1e-9)[..., None]


def _learn_space(ears: tuple[NDArray[np.int16], ...], seed: int) -> Space:
    """Whiten along the principal axes, turned at random so that all bits weigh alike. Then find what ears share."""
    random = np.random.default_rng(seed)
    raw = np.concatenate([blocks(cells).reshape(ROWS * COLUMNS, -1)[FULL.places] for cells in ears])
    samples = _unit(raw)
    variances, axes = np.linalg.eigh(np.cov(samples.T))
    axes = (axes / np.sqrt(variances + _RIDGE * variances.mean()))[:, -VALUES:]
    axes = axes @ np.linalg.qr(random.normal(size=(VALUES, VALUES)))[0][: axes.shape[1]]
    lengths = np.linalg.norm(raw.astype(np.float32), axis=1, keepdims=True)
    whitening = np.rint(axes * _SPREAD / ((samples - samples.mean(axis=0)) * lengths @ axes).std()).astype(np.float32)
    centre = samples.mean(axis=0) @ whitening

    # Each square of four places shares its directions, which subspace iteration finds.
    white = np.stack([_unit(_unit(blocks(cells)) @ whitening - centre) for cells in ears], axis=2)
    white = (
        white.reshape(ROWS // 2, 2, COLUMNS // 2, -1, VALUES)
        .swapaxes(1, 2)
        .reshape(ROWS // 2, COLUMNS // 2, -1, VALUES)
    )
    moments, typical = white.swapaxes(2, 3) @ white, random.normal(size=(VALUES, DIRECTIONS)).astype(np.float32)
    for _ in range(12):
        typical = np.linalg.qr(moments @ typical)[0]
    return Space(
        whitening.astype(np.int16),
        np.rint(centre * (1 << CENTRE_BITS)).astype(np.int32),
        np.ascontiguousarray(np.clip(np.rint(typical.swapaxes(2, 3) * (1 << TYPICAL_BITS)), -127, 127), np.int8),
    )
