"""Keep a gallery's model and templates a pure function of its stored pictures and their order."""

import hashlib
import logging
from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from auricle.host import batch
from auricle.host.gallery.recipe import revision
from auricle.host.gallery.records import Records, digest
from auricle.host.recognition import screening
from auricle.host.recognition.method import Arrays, Method, Picture

# The model learns from the largest of these numbers of people that the gallery holds, so that growing a gallery
# one person at a time refits it 18 times in all.
SAMPLE_SIZES = (0, 1, 2, 3, 4, 5, 6, 7, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256)
SAMPLE_PICTURES = 4  # of each person

logger = logging.getLogger(__name__)


def learn(records: Records, open_method: Callable[[], Method], added: Sequence[int] = (), shown: bool = False) -> None:
    """Describe the `added` pictures; or, if the sample or the code has changed, refit and describe all of them."""
    first = records.first_pictures(SAMPLE_SIZES[-1], SAMPLE_PICTURES)
    sample = first[: max(size for size in SAMPLE_SIZES if size <= len(first))]
    fingerprint = hashlib.sha256(repr([[digest for _, digest in person] for person in sample]).encode()).hexdigest()

    state, new = records.state(), set(added)
    if (state.revision, state.sample) != (revision(), fingerprint):
        people = [[records.picture(number) for number, _ in person] for person in sample]
        records.put_model(open_method().fit(people) if people else {})
        state.revision, state.sample = revision(), fingerprint
        records.put_state(state)
        added = records.pictures()

    if added:
        method, model = open_method(), records.model()
        templates = batch.in_parallel(partial(_template, method, model), map(records.picture, added))
        for number, template in zip(added, batch.progress(templates, "describing", len(added), shown), strict=True):
            records.put_template(number, template)
            if number in new and template["doubtful"]:
                owner = records.owner(digest(records.picture(number)))
                logger.warning("a picture of %s hardly looks like an ear; it will match only pictures that do", owner)


def _template(method: Method, model: Arrays, picture: Picture) -> Arrays:
    template = method.template(model, picture)
    return template if "doubtful" in template else template | {"doubtful": np.array(not screening.shows_ear(picture))}
