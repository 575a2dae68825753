"""`fused`, as a gallery sees it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auricle.host.engines import Engine
from auricle.host.recognition.fused import calibration, cohort
from auricle.host.recognition.fused.channels import CHAINLETS, CREASES, FOLDS, MOMENTS
from auricle.host.recognition.fused.layouts import KINDS
from auricle.host.recognition.fused.reading import Reader, Reading, kept_part
from auricle.host.recognition.method import Arrays, Picture, Probe, part

_UNLIKE = -6.0  # the least score, which a left ear has against a right ear


class Fused:
    """Orientation at two scales, and on request chainlets and Haar moments, combined by the pairwise SVM."""

    shortlist = 20

    def __init__(self, engine: Engine, *, chainlets: int = 0, moments: int = 0) -> None:
        self._reader = Reader(engine, (FOLDS, CREASES, *[CHAINLETS] * chainlets, *[MOMENTS] * moments))

    def fit(self, people: Sequence[Sequence[Picture]]) -> Arrays:
        from auricle.host.recognition.fused.fitting import fit

        return fit(self._reader, people)

    def template(self, model: Arrays, picture: Picture) -> Arrays:
        glance, appearance = self._reader.likeliest(part(model, "alignment"), picture)
        space = _space(model, glance.kind)
        reading = self._reader.read(space, glance)
        notes = {"kind": glance.kind, "blandness": appearance.blandness, "doubtful": appearance.doubtful}
        return kept_part(glance, reading) | cohort.notes(space, reading) | {key: np.array(notes[key]) for key in notes}

    def probe(self, model: Arrays, picture: Picture) -> Probe:
        glances = self._reader.glances(part(model, "alignment"), picture, len(model["strip.cohort.embedding"]) > 0)
        readings = [self._reader.read(_space(model, glance.kind), glance) for glance in glances]
        features = {f"blocks{index}": reading.blocks for index, reading in enumerate(readings)}
        features |= {"kinds": np.array([reading.kind for reading in readings]), "scene": readings[0].scene}
        return Probe(np.concatenate([reading.embeddings for reading in readings]), features)

    def score(self, model: Arrays, probe: Probe, templates: Sequence[Arrays]) -> NDArray[np.float32]:
        scores = np.full(len(templates), _UNLIKE, np.float32)
        kinds = probe.features["kinds"].tolist()
        for index, (kind, embeddings) in enumerate(zip(kinds, np.split(probe.embeddings, len(kinds)), strict=True)):
            alike = [at for at, template in enumerate(templates) if int(template["kind"]) == kind]
            if alike:
                reading = Reading(kind, probe.features[f"blocks{index}"], probe.features["scene"], embeddings)
                found = cohort.scores(_space(model, kind), reading, [templates[at] for at in alike])
                scores[alike] = np.maximum(scores[alike], found)
        return scores

    def threshold(self, model: Arrays, pair_rate: float) -> float:
        return calibration.threshold(pair_rate)


def _space(model: Arrays, kind: int) -> Arrays:
    return part(model, KINDS[kind].name)
