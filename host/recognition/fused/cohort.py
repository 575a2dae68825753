"""Score a reading against templates, relative to the cohort's people who resemble it most."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from auricle.host.recognition.fused import calibration, caution
from auricle.host.recognition.fused.comparison import compare, stack
from auricle.host.recognition.fused.layouts import KINDS
from auricle.host.recognition.fused.reading import Reading
from auricle.host.recognition.method import Arrays, part

_NEIGHBOURS = 12
_PROBE_TRUST, _TEMPLATE_TRUST = 1.0, 0.55  # how much of each picture's commonness comes off a pair's score
_RIVALRY, _MOST_RIVALRY = 0.5, 2.0


def notes(space: Arrays, reading: Reading) -> Arrays:
    """Note how an enrolled picture stands to the cohort."""
    commonness = calibration.commonness(_standardised(space, reading, [])[0], len(space["cohort.embedding"]))
    oddness = caution.oddness(space, reading.blocks[KINDS[reading.kind].kept])
    return {"commonness": np.array(commonness), "oddness": np.array(oddness)}


def scores(space: Arrays, reading: Reading, templates: Sequence[Arrays]) -> NDArray[np.floating]:
    theirs, oddness, blandness = (
        np.array([template[name] for template in templates]) for name in ("commonness", "oddness", "blandness")
    )
    layout = KINDS[reading.kind]
    people, (mean, spread) = len(space["cohort.embedding"]), space["strangers"]
    neighbours, standard = _standardised(space, reading, templates)
    own = calibration.commonness(neighbours, people)
    # Blandness matters only until a cohort can show it.
    common = _PROBE_TRUST * own + _TEMPLATE_TRUST * theirs + blandness / spread / max(people, 1)
    # A probe that fits one of the cohort better than this template is less likely to be this template's person.
    rivalry = np.clip(_RIVALRY * (neighbours.max(initial=-np.inf) - standard), 0, _MOST_RIVALRY)

    lone_mean, lone_spread = calibration.strangers(layout, 1)
    unaided = (standard * spread + mean - lone_mean - blandness) / lone_spread
    return caution.tempered(layout, standard - common - rivalry, unaided, (own + theirs) / 2, oddness)


def _standardised(
    space: Arrays, reading: Reading, templates: Sequence[Arrays]
) -> tuple[NDArray[np.float32], NDArray[np.float32]]:
    """Match the nearest of the cohort and the templates in one pass; return each group's standardised similarities."""
    cohort = part(space, "cohort")
    likeness = (cohort["embedding"] @ reading.embeddings.T).max(axis=1)
    nearest = np.argsort(-likeness, kind="stable")[:_NEIGHBOURS]
    rivals = [{name: array[member] for name, array in cohort.items()} for member in nearest]
    wanted = [*rivals, *templates]
    if not wanted:
        return np.empty(0, np.float32), np.empty(0, np.float32)

    # The nearest of the cohort are mostly on the shortlist too.
    keys = [(template["embedding"].tobytes(), template["scene"].tobytes()) for template in wanted]
    unique = dict(zip(keys, wanted, strict=True))
    mean, spread = space["strangers"]
    found = dict(zip(unique, compare(reading, space["weights"], stack(list(unique.values())), mean), strict=True))
    standard = (np.array([found[key] for key in keys]) - mean) / spread
    return standard[: len(rivals)], standard[len(rivals) :]
