"""Which pictures are enrolled, and which are probes."""

from dataclasses import dataclass, replace
from pathlib import Path

import numpy as np

from auricle.host.errors import AuricleError
from auricle.host.evaluation.dataset import Dataset, People


@dataclass(frozen=True)
class Split:
    """The gallery in order of enrolment, and each probe with its owner. An owner who is not enrolled is a stranger."""

    enrolled: People
    probes: dict[Path, str]


@dataclass(frozen=True)
class Protocol:
    """Enrol `enroll` pictures of each person: the first ones, or random ones in each of `splits` repeats.

    The open-set test keeps the share `strangers` of the people out of a second gallery. `seed` decides every draw.
    `enroll` defaults to 2, or to all where the probes are given. `strangers` defaults to 0.5, or to the probes' own.
    """

    enroll: int | None = None
    splits: int | None = None
    strangers: float | None = None
    seed: int = 0

    def __post_init__(self) -> None:
        if self.enroll is not None and (type(self.enroll) is not int or self.enroll < 1):
            raise AuricleError(f"enroll must be a whole number from 1, not {self.enroll!r}")
        if self.splits is not None and self.splits < 1:
            raise AuricleError(f"splits must be at least 1, not {self.splits}")
        if self.strangers is not None and not 0 <= self.strangers < 1:
            raise AuricleError(f"the share of strangers must be at least 0 and below 1, not {self.strangers}")

    def settled(self, dataset: Dataset) -> "Protocol":
        """Fill in the defaults that the dataset does not decide."""
        enroll = 2 if self.enroll is None and dataset.probes is None else self.enroll
        strangers = 0.5 if self.strangers is None and not dataset.strangers else self.strangers
        return replace(self, enroll=enroll, strangers=strangers)

    def scores(self, dataset: Dataset) -> int:
        """Count the scores in the table of every probe against every person."""
        probes = self.settled(dataset)._cut(dataset.people, dataset.probes).probes
        return (self.splits or 1) * len(dataset.people) * len(probes)

    def closed(self, dataset: Dataset) -> list[Split]:
        """Return the splits in which everybody is enrolled. Someone with too few pictures has no probe."""
        return [
            Split(split.enrolled, {file: name for file, name in split.probes.items() if name in split.enrolled})
            for split in self._splits(dataset)
        ]

    def halves(self, dataset: Dataset) -> list[tuple[Split, Split]]:
        """Deal each split's people into two galleries. Both see every probe, which is a stranger's to at least one."""
        random, pairs = np.random.default_rng([self.seed, 3]), []
        for split in self._splits(dataset):
            sides = dict(zip(split.enrolled, random.permutation(len(split.enrolled)) % 2, strict=True))
            one, other = (
                Split({name: files for name, files in split.enrolled.items() if sides[name] == side}, split.probes)
                for side in range(2)
            )
            pairs.append((one, other))
        return pairs

    def open(self, dataset: Dataset) -> list[Split]:
        """Return each split without some of its people, all of whose pictures become probes."""
        share, random = self.settled(dataset).strangers, np.random.default_rng([self.seed, 1])
        if share is None:
            return self._splits(dataset)
        return [_without_strangers(split, share, random) for split in self._splits(dataset)] if share else []

    def _splits(self, dataset: Dataset) -> list[Split]:
        people, probes, protocol = dataset.people, dataset.probes, self.settled(dataset)
        if len(people) < 2:
            raise AuricleError(f"an evaluation needs at least two people, not {len(people)}")
        if probes is not None and not probes.keys() & people.keys():
            raise AuricleError(f"no probe is of a person in the gallery, such as '{next(iter(people))}'")
        if not protocol._cut(people, probes).probes:
            most = max(map(len, people.values()))
            cure = f"try --enroll {most - 1}" if most > 1 else "everybody has one picture"
            raise AuricleError(f"enrolling {protocol.enroll} of each person's pictures leaves no probe: {cure}")
        if self.splits is None:
            return [protocol._cut(people, probes)]
        random = np.random.default_rng(self.seed)
        return [protocol._cut(_shuffled(people, random), probes) for _ in range(self.splits)]

    def _cut(self, people: People, probes: People | None) -> Split:
        if probes is None:
            probes = {name: files[self.enroll :] for name, files in people.items()}
        owners = {file: name for name, files in probes.items() for file in files}
        return Split({name: files[: self.enroll] for name, files in people.items()}, owners)


def _without_strangers(split: Split, share: float, random: np.random.Generator) -> Split:
    names = list(split.enrolled)
    probed = [name for name in dict.fromkeys(split.probes.values()) if name in split.enrolled]
    names.remove(probed[random.integers(len(probed))])  # one person with a probe always stays
    count = min(max(1, round(share * len(split.enrolled))), len(names))
    strangers = {names[index] for index in random.permutation(len(names))[:count]}
    theirs = {file: name for name, files in split.enrolled.items() if name in strangers for file in files}
    return Split(
        {name: files for name, files in split.enrolled.items() if name not in strangers}, split.probes | theirs
    )


def _shuffled(people: People, random: np.random.Generator) -> People:
    """Shuffle the people too, because a gallery's model learns from the first of them."""
    entries = list(people.items())
    entries = [entries[index] for index in random.permutation(len(entries))]
    return {name: [files[index] for index in random.permutation(len(files))] for name, files in entries}
