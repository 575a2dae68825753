"""Learn `fused`'s model from a sample of people."""

from collections.abc import Sequence
from functools import cache

import numpy as np
from numpy.typing import NDArray

from auricle.host import batch
from auricle.host.recognition.fused import calibration, caution, embedding, prior
from auricle.host.recognition.fused.blocks import learn_space
from auricle.host.recognition.fused.channels import Channel
from auricle.host.recognition.fused.comparison import compare, stack
from auricle.host.recognition.fused.layouts import KINDS, STRIP, WHOLE, Layout
from auricle.host.recognition.fused.mean_ear import learn_mean_ear
from auricle.host.recognition.fused.reading import Glance, Reader, is_strip, kept_part
from auricle.host.recognition.fused.views import Pyramid, trimmed
from auricle.host.recognition.fused.weights import FEWEST_PAIRS, learn_weights, usual_weights
from auricle.host.recognition.method import Arrays, Picture, evenly

# The cohort is everybody in the sample. Each other part learns from at most this many, spread over the sample.
_MEAN_EAR_PICTURES = 48
_SPACE_PEOPLE = 96
_SVM_PEOPLE = 24


def fit(reader: Reader, people: Sequence[Sequence[Picture]]) -> Arrays:
    people = [[trimmed(picture) for picture in evenly(person, 2)] for person in people]
    whole = [picture for person in people for picture in person if not is_strip(picture.shape)]
    mean_ear = learn_mean_ear(reader.engine, [Pyramid(picture) for picture in evenly(whole, _MEAN_EAR_PICTURES)])
    glances = list(batch.in_parallel(lambda person: [reader.likeliest(mean_ear, each)[0] for each in person], people))

    parts = {"alignment": mean_ear}
    for layout in (WHOLE, STRIP):
        alike = [[glance for glance in person if KINDS[glance.kind] is layout] for person in glances]
        parts[layout.name] = _fit_layout(reader, layout, [person for person in alike if person])
    return {f"{prefix}.{name}": array for prefix, arrays in parts.items() for name, array in arrays.items()}


def _fit_layout(reader: Reader, layout: Layout, people: list[list[Glance]]) -> Arrays:
    channels = reader.channels
    lengths = [channel.length for channel in channels]
    weights, strangers = usual_weights(channels), calibration.strangers(layout, len(people))
    if not people:
        nobody = {"cohort.embedding": np.empty((0, embedding.LENGTH), np.float32)}
        return _unlearned(channels, layout) | nobody | {"weights": np.repeat(weights, lengths), "strangers": strangers}

    sights = [[glance.sight for glance in person] for person in evenly(people, _SPACE_PEOPLE)]
    space = learn_space(channels, prior.synthetic_sights(channels, layout), sights)
    cohort = [kept_part(person[0], reader.read(space, person[0])) for person in people]

    # Some people's last pictures meet their own first ones, and each other's.
    trial = evenly(list(zip(people, cohort, strict=True)), _SVM_PEOPLE)
    probes, templates = [reader.read(space, person[-1]) for person, _ in trial], stack([first for _, first in trial])

    def similarities(weights: NDArray[np.float32]) -> NDArray[np.float32]:
        return np.array([compare(probe, np.repeat(weights, lengths), templates, strangers[0]) for probe in probes])

    impostor = ~np.eye(len(trial), dtype=bool)
    genuine = np.diag([len(person) > 1 for person, _ in trial])
    if genuine.sum() >= FEWEST_PAIRS:
        alone = np.stack([similarities(only) for only in np.eye(len(channels), dtype=np.float32)], axis=-1)
        weights = learn_weights(channels, alone[genuine | impostor], genuine[genuine | impostor])
    if impostor.any():
        strangers = calibration.strangers(layout, len(people), similarities(weights)[impostor])
    members = {f"cohort.{name}": np.array([member[name] for member in cohort]) for name in cohort[0]}
    members |= caution.learn_texture(members["cohort.blocks"])
    return space | members | {"weights": np.repeat(weights, lengths), "strangers": strangers}


@cache
def _unlearned(channels: tuple[Channel, ...], layout: Layout) -> Arrays:
    return learn_space(channels, prior.synthetic_sights(channels, layout), [])
