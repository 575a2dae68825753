"""Learn the mean ear that alignment looks for: from synthetic ears at first, then from the gallery's own."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from auricle.golden import BINS
from auricle.host.engines import Engine
from auricle.host.recognition.fused.alignment import RIGHT_EARS, STEPS, WINDOWS, align
from auricle.host.recognition.fused.contours import MIRRORED_BINS, Window
from auricle.host.recognition.fused.poses import Poses, moved, pinna
from auricle.host.recognition.fused.prior import ENGINE, scenery, synthetic_ears
from auricle.host.recognition.fused.views import Pyramid
from auricle.host.recognition.method import Arrays

_PRIOR_PICTURES = 4  # the synthetic mean counts as this many of the gallery's pictures
_ROUNDS = 2
_PINNA = (0.36, 0.58)
_REACH = {"coarse": 1.3 * STEPS, "fine": 0.8 * STEPS}
_STIFFNESS = np.array([0, 0, 0, 0, 0.15, 0.3])  # width and shear follow the evidence less readily
_UNSLID = np.linalg.inv(RIGHT_EARS)


def learn_mean_ear(engine: Engine, pyramids: Sequence[Pyramid]) -> Arrays:
    """Align the pictures and average them, in turns. Without pictures, the synthetic mean serves."""
    prior = _synthetic_means()
    mean_ear = _filters(prior)
    share = len(pyramids) / (len(pyramids) + _PRIOR_PICTURES)
    for _ in range(_ROUNDS if pyramids else 0):
        means = _means(engine, [(pyramid, align(engine, mean_ear, pyramid)[0]) for pyramid in pyramids])
        mean_ear = _filters({name: share * means[name] + (1 - share) * prior[name] for name in prior})
    return mean_ear


@cache
def _synthetic_means() -> Arrays:
    return _means(ENGINE, synthetic_ears())


def _means(engine: Engine, ears: Sequence[tuple[Pyramid, Poses]]) -> Arrays:
    """Average the ears' contours: at each slid pose, and a step to either side along each parameter."""
    looks = {"slider": (WINDOWS["coarse"], _UNSLID)}
    for name, window in WINDOWS.items():
        looks[name] = (window, moved(np.vstack([np.zeros(6), np.diag(_REACH[name]), -np.diag(_REACH[name])])))
    return {
        name: np.mean([window.contours(engine, pyramid, pose @ changes) for pyramid, pose in ears], axis=0)
        for name, (window, changes) in looks.items()
    }


def _filters(means: Arrays) -> Arrays:
    """Turn means into matrices that multiply a window's contours."""
    coarse = WINDOWS["coarse"]
    right = _discriminants(coarse, means["slider"], pinna(_UNSLID @ coarse.centres, *_PINNA))
    left = right.reshape(means["slider"].shape)[:, :, ::-1, MIRRORED_BINS].reshape(right.shape)
    filters = {"slider": np.vstack([right, left])}
    for name, window in WINDOWS.items():
        covariance = _background(window)[1]
        ear, *nearby = _discriminants(window, means[name], pinna(window.centres, *_PINNA)[None])
        slopes = (np.array(nearby[:6]) - nearby[6:]) / 2
        slopes -= np.outer(slopes @ covariance @ ear, ear)
        curvature = slopes @ covariance @ slopes.T
        curvature += np.diag(_STIFFNESS * np.trace(curvature) / 6 + 0.05 * np.diag(curvature))
        filters[name] = np.vstack([ear, np.linalg.solve(curvature, slopes) * _REACH[name][:, None]])
    return {name: np.ascontiguousarray(rows.T, np.float32) for name, rows in filters.items()}


def _discriminants(window: Window, means: NDArray[np.float32], masks: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return, for each mean, the linear discriminant against scenery, scaled to answer scenery with unit spread."""
    centre, covariance, precision = _background(window)
    weights = (means - centre).reshape(len(means), -1) @ precision * np.repeat(masks, BINS, axis=1)
    return weights / np.sqrt(np.einsum("ij,ij->i", weights @ covariance, weights))[:, None]


@cache
def _background(window: Window) -> tuple[NDArray[np.float64], NDArray[np.float64], NDArray[np.float64]]:
    """Return the mean cell of scenery, and a window's covariance and its inverse, taken as the same everywhere."""
    centre, lagged = _autocovariance()
    y, x = np.indices((window.rows, window.columns)).reshape(2, -1)
    covariance = lagged[y - y[:, None], x - x[:, None]].transpose(0, 2, 1, 3).reshape(len(y) * BINS, -1)
    covariance += 0.1 * covariance.diagonal().mean() * np.eye(len(covariance))
    return centre, covariance, np.linalg.inv(covariance)


@cache
def _autocovariance() -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    window, padded = Window(88, 16, 16), (32, 32)
    contours = np.concatenate([window.contours(ENGINE, pyramid, poses) for pyramid, poses in scenery()])
    known = contours[..., :1] != 0
    centre = contours[known[..., 0]].mean(axis=0, dtype=np.float64)
    spectra = np.fft.rfft2((contours - centre) * known, padded, axes=(1, 2)).transpose(1, 2, 0, 3)
    return centre, np.fft.irfft2(spectra.conj().swapaxes(2, 3) @ spectra, padded, axes=(0, 1)) / known.sum()
