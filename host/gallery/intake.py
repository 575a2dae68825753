"""Admit pictures to a gallery: each must decode, look like an ear, and belong to one person only."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from auricle.host import batch, images
from auricle.host.errors import PictureError
from auricle.host.gallery.records import Records, digest
from auricle.host.images import Crop, Source, labels
from auricle.host.recognition import screening
from auricle.host.recognition.method import Picture

Sources = Source | Iterable[Source]
"""One picture, a folder of them, or any number of either. An array `[n, height, width]` is n pictures."""

People = Mapping[str, Sources] | Iterable[tuple[str, Sources]] | str | os.PathLike[str]
"""Pictures by name, or a folder to which the labelling rules apply."""


def each(sources: Sources) -> Iterator[Source | PictureError]:
    """Flatten to single pictures that are safe to read later, with its error in the place of one that is not."""
    if isinstance(sources, str | os.PathLike):
        yield from images.find([sources]) if images.is_folder(sources) else [sources]
    elif isinstance(sources, np.ndarray) and (sources.ndim == 4 or (sources.ndim == 3 and sources.shape[2] > 4)):
        yield from map(images.detach, sources)
    elif images.is_single(sources) or not isinstance(sources, Iterable):
        try:
            yield images.detach(sources)
        except PictureError as error:
            yield error
    else:
        for source in sources:
            yield from each(source)


def admit(
    records: Records, people: People, crop: Crop | None, on_bad: Callable[[PictureError], None] | None, shown: bool
) -> tuple[dict[str, int], list[int]]:
    """Store the new pictures. Return how many each person gained, and their numbers."""

    def read(item: tuple[str, Source | PictureError]) -> tuple[str, str, Picture | PictureError]:
        name, source = item
        if isinstance(source, PictureError):
            return name, "", source
        title = images.title(source, f"a picture of {name}")
        try:
            picture = images.load(source, crop)
        except PictureError as error:
            return name, title, error
        flaw = screening.flaw(picture)
        return name, title, PictureError(f"{title}: cannot be an ear, as {flaw}") if flaw else picture

    if isinstance(people, str | os.PathLike):
        people = labels.label([people], on_bad=on_bad)
    pairs = people.items() if isinstance(people, Mapping) else people
    items = ((labels.normalise(name), source) for name, sources in pairs for source in each(sources))
    counts = [len(s) if isinstance(s, list) else 0 for s in people.values()] if isinstance(people, Mapping) else [0]
    total = sum(counts) if all(counts) else None

    gained: dict[str, int] = {}
    added = []
    for name, title, picture in batch.progress(batch.in_parallel(read, items), "reading", total, shown):
        try:
            if isinstance(picture, PictureError):
                raise picture
            owner = records.owner(key := digest(picture))
            if owner not in (None, name):
                raise PictureError(f"{title}: this picture is already {owner}'s, so it cannot be {name}'s")
        except PictureError as error:
            if on_bad is None:
                raise
            on_bad(error)
            continue
        gained[name] = gained.get(name, 0) + (owner is None)
        if owner is None:
            added.append(records.add_picture(name, picture, key))
    return gained, added
