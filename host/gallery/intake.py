"""Admit pictures to a gallery: each must decode, show one usable ear, and belong to one person only."""

import os
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np

from auricle.host import batch, images
from auricle.host.errors import PictureError
from auricle.host.gallery.learning import Lesson
from auricle.host.gallery.records import digest
from auricle.host.images import Crop, Picture, Source, labels
from auricle.host.recognition.recogniser import Probe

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
    lesson: Lesson, people: People, crop: Crop | None, on_bad: Callable[[PictureError], None] | None, shown: bool
) -> dict[str, int]:
    """Store the new pictures, and return how many each person gained."""

    def read(item: tuple[str, Source | PictureError]) -> tuple[str, str, tuple[Picture, Probe] | PictureError]:
        name, source = item
        if isinstance(source, PictureError):
            return name, "", source
        title = images.title(source, f"a picture of {name}")
        try:
            photo = images.read(source, crop)
        except PictureError as error:
            return name, title, error
        return name, title, (photo.picture, lesson.recogniser.probe(photo))

    if isinstance(people, str | os.PathLike):
        people = labels.label([people], on_bad=on_bad)
    pairs = people.items() if isinstance(people, Mapping) else people
    items = ((labels.normalise(name), source) for name, sources in pairs for source in each(sources))
    counts = [len(s) if isinstance(s, list) else 0 for s in people.values()] if isinstance(people, Mapping) else [0]
    total = sum(counts) if all(counts) else None

    gained: dict[str, int] = {}
    for name, title, found in batch.progress(batch.in_parallel(read, items), "reading", total, shown):
        try:
            if isinstance(found, PictureError):
                raise found
            picture, probe = found
            owner = lesson.records.owner(key := digest(picture))
            if owner not in (None, name):
                raise PictureError(f"{title}: this picture is already {owner}'s, so it cannot be {name}'s")
            if probe.flaw and owner is None:
                raise PictureError(f"{title}: cannot be enrolled, as {probe.flaw}")
        except PictureError as error:
            if on_bad is None:
                raise
            on_bad(error)
            continue
        gained[name] = gained.get(name, 0) + (owner is None)
        if owner is None:
            lesson.add(lesson.records.add_picture(name, picture, key), probe)
    return gained
