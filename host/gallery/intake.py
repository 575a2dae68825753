"""Admit pictures to a gallery: each must decode, show one usable ear, and belong to one person only."""

import functools
import os
import shlex
from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import cast

import numpy as np

from auricle.golden.contract.detections import Detections
from auricle.host import batch, images
from auricle.host.errors import FlawError, PictureError
from auricle.host.gallery.duplicates import Newcomers
from auricle.host.gallery.learning import Lesson
from auricle.host.gallery.namesakes import Namesake
from auricle.host.gallery.records import digest
from auricle.host.images import Crop, Photo, Picture, Source, labels
from auricle.host.recognition.recogniser import Probe

Single = Source | Photo | Detections
"""A photo, one that is already decoded, or what a reader has found in one."""

Sources = Single | Iterable[Single]
"""One picture, a folder of them, or any number of either. An array `[n, height, width]` is n pictures."""

Named = Mapping[str, Sources] | Iterable[tuple[str, Sources]]
People = Named | str | os.PathLike[str]
"""Pictures by name, or a folder to which the labelling rules apply."""


def each(sources: Sources) -> Iterator[Single | PictureError]:
    """Flatten to single pictures that are safe to read later, with its error in the place of one that is not."""
    if isinstance(sources, Photo | Detections):
        yield sources
    elif isinstance(sources, str | os.PathLike):
        yield from images.find([sources]) if images.is_folder(sources) else [sources]
    elif isinstance(sources, np.ndarray) and (sources.ndim == 4 or (sources.ndim == 3 and sources.shape[2] > 4)):
        yield from map(images.detach, sources)
    elif images.is_single(sources) or not isinstance(sources, Iterable):
        try:
            yield images.detach(sources)
        except PictureError as error:
            yield error
    else:
        for source in cast(Iterable[Single], sources):
            yield from each(source)


def admit(
    lesson: Lesson,
    people: Named,
    crop: Crop | None,
    guessed: bool,
    newcomers: Newcomers,
    on_bad: Callable[[PictureError], None] | None,
    shown: bool,
) -> dict[str, int]:
    """Store the new pictures, and return how many each person gained."""

    def read(item: tuple[str, Single | PictureError]) -> tuple[str, str, tuple[Picture, Probe] | PictureError]:
        name, source = item
        if isinstance(source, PictureError):
            return name, "", source
        title = f"a picture of {name}"
        if isinstance(source, Detections):
            return name, title, PictureError(f"{title}: detections cannot be enrolled, as a gallery keeps the picture")
        if isinstance(source, Photo):
            return name, title, (source.picture, lesson.recogniser.enrolment(source))
        title = images.title(source, title)
        try:
            photo = images.read(source, crop)
        except PictureError as error:
            return name, title, error
        return name, title, (photo.picture, lesson.recogniser.enrolment(photo))

    pairs = people.items() if isinstance(people, Mapping) else people
    items = ((labels.normalise(name), source) for name, sources in pairs for source in each(sources))
    counts = [len(s) if isinstance(s, list) else 0 for s in people.values()] if isinstance(people, Mapping) else [0]
    total = sum(counts) if all(counts) else None

    gained: dict[str, int] = {}
    before: dict[str, list[int]] = {}  # each name's pictures, as this change found them
    namesake = functools.lru_cache(16)(lambda name: Namesake.load(lesson.recogniser, lesson.records, before[name]))
    for name, title, found in batch.progress(batch.in_parallel(read, items), "reading", total, shown):
        try:
            if isinstance(found, PictureError):
                raise found
            picture, probe = found
            if name not in before:
                before[name] = lesson.records.pictures_of(name)
            owner = lesson.records.owner(key := digest(picture))
            if owner not in (None, name):
                raise PictureError(f"{title}: this picture is already {owner}'s, so it cannot be {name}'s")
            if probe.flaw and owner is None:
                raise FlawError(f"{title}: cannot be enrolled, as {probe.flaw}", probe.flaw)
            if guessed and owner is None and before[name] and namesake(name).is_not(probe, picture.shape):
                raise PictureError(
                    f"{title}: this does not look like the ear of the {name} who is enrolled: "
                    f"give --id with a new name, or --id {shlex.quote(name)} if it is the same person"
                )
        except PictureError as error:
            if on_bad is None:
                raise
            on_bad(error)
            continue
        earlier = gained.setdefault(name, 0)
        if owner is None:
            gained[name] += 1
            if not before[name]:
                newcomers.add(name, earlier, probe)
            lesson.add(lesson.records.add_picture(name, picture, key), probe)
    return gained
