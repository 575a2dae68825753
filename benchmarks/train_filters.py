"""Learn the reader's filters from synthetic pictures, and write `golden/filters.npy`. Takes about three minutes."""

from collections.abc import Iterator, Sequence

import click
import numpy as np
from numpy.typing import NDArray

from auricle.golden import filters, reader
from auricle.golden.contract.formats import FACTOR, FEATURE, HIDDEN, WEIGHT
from auricle.golden.contract.streams import BINS
from auricle.golden.filters import BIAS, FILTERS, REFINERS, SLIDER, STARTS, Window
from auricle.golden.stages.choose import SCORE, choose
from auricle.golden.stages.levels import levels
from auricle.golden.stages.refine import GAIN_SHIFTS, refine
from auricle.golden.stages.slide import LARGE_SCALES, TURNS, frame
from auricle.golden.stages.warp import pitch
from auricle.golden.views import look
from auricle.host.batch import in_parallel
from benchmarks.training_scenes import MIRROR, Poses, Scene, fixed, floating, moved, with_ear, without_ear

Array = NDArray[np.float32]
Random = np.random.Generator

# For each refiner: the spread of the poses that it corrects, as `moved` takes them, and the error of a find.
REACH = (
    ((0.075, 0.075, 0.2, 0.13, 0.16, 0.08), 0.3),
    ((0.05, 0.05, 0.13, 0.09, 0.13, 0.07), 0.24),
    ((0.035, 0.035, 0.09, 0.07, 0.11, 0.06), 0.2),
)
NEAR, FAR, PROPOSED = 20, 12, 16  # poses of each kind in a scene
EPOCHS, BATCH, RATE, DECAY, DROPPED = 12, 256, 3e-3, 0.15, 0.15
ANYWHERE = np.array([[160, 0, 144], [0, 160, 144], [0, 0, 1.0]])  # stands for the pose in a scene without an ear
OUTLINE = np.array([[0, 0, 0.28, -0.28], [0.5, -0.5, 0, 0], [1, 1, 1, 1]])
MIRRORED_BINS = [4, 3, 2, 1, 0, 7, 6, 5]


def stored(scenes: Sequence[Scene]) -> Iterator[Scene]:
    """Put each scene in the reader's store in turn."""
    for scene in scenes:
        levels(scene.picture, reader.own_room().store)
        yield scene


def features(scene: Scene, window: Window, poses: Poses) -> NDArray[np.int8]:
    out = np.empty((len(poses), window.rows, window.columns, BINS), np.int8)
    for candidate, each in zip(fixed(poses), out, strict=True):
        look(reader.own_room(), *scene.picture.shape[::-1], candidate, pitch(window.ear), each)
    return out


def errors(scene: Scene, poses: Poses) -> NDArray[np.float64]:
    """Measure, in ear heights, how far each pose puts the ear's outline from where it is."""
    if scene.pose is None:
        return np.full(len(poses), np.inf)
    return np.sqrt(((np.linalg.inv(scene.pose) @ poses @ OUTLINE - OUTLINE) ** 2).sum(axis=1).mean(axis=1))


def wrong_poses(scene: Scene, count: int, random: Random) -> Poses:
    """Draw poses at any turn and of either side, half of them near the ear's place and size."""
    changes = random.uniform([-0.6, -0.6, -np.pi, -1.1, -0.1, -0.1], [0.6, 0.6, np.pi, 1.1, 0.1, 0.1], (count, 6))
    changes[: count // 2] *= [0.25, 0.25, 1, 0.35, 1, 1]
    poses = (ANYWHERE if scene.pose is None else scene.pose) @ moved(changes)
    poses[::2] = poses[::2] @ MIRROR
    return poses


def learn_slider(scenes: Sequence[Scene], random: Random) -> Array:
    """Find the linear discriminant of an ear at each turn within a quarter. The other turns only permute it."""
    others, ears = [], []
    turns = np.tile(np.eye(3), (FILTERS // 8, 1, 1))
    turns[:, :2, :2] = TURNS[: len(turns)].reshape(-1, 2, 2) / FACTOR.one
    for scene in stored(scenes):
        poses = wrong_poses(scene, FAR, random)
        others.append(features(scene, SLIDER, poses[errors(scene, poses) > 0.35]))
        if scene.pose is not None:
            jitter = moved(random.uniform(-1, 1, (len(turns), 6)) * [0.08, 0.08, 0.2, 0.12, 0.22, 0.08])
            ears.append(features(scene, SLIDER, scene.pose @ jitter @ np.linalg.inv(turns)))
    background = np.concatenate(others).reshape(-1, SLIDER.inputs) / np.float32(FEATURE.one)
    covariance = np.cov(background.T, dtype=np.float32)
    means = np.mean(ears, axis=0).reshape(len(turns), -1) / FEATURE.one - background.mean(axis=0)
    found = np.linalg.solve(covariance + 0.3 * covariance.diagonal().mean() * np.eye(len(covariance)), means.T).T
    found /= np.sqrt(np.einsum("ij,jk,ik->i", found, covariance, found))[:, None]
    right = list(found.reshape(-1, SLIDER.rows, SLIDER.columns, BINS))
    while len(right) < FILTERS // 2:
        right.append(np.roll(np.rot90(right[-len(turns)], -1), 2, axis=2))
    left = [right[-turn][:, ::-1, MIRRORED_BINS] for turn in range(len(right))]
    return np.reshape(right + left, (FILTERS, -1)).T


def proposals(scene: Scene, table: NDArray[np.int8]) -> Poses:
    room, (height, width) = reader.own_room(), scene.picture.shape
    count = frame(width, height, room.lists[1, 0], room.lists[0])
    count = reader.propose(room, width, height, table.ravel(), 0, LARGE_SCALES, count)
    return floating(room.lists[1, : choose(room.lists[0], count, PROPOSED, room.lists[1])])


def refined(scene: Scene, table: NDArray[np.int8], which: int, poses: Poses, most: int) -> Poses:
    """Take one step with a refiner, and keep the poses with the most evidence."""
    room, candidates = reader.own_room(), fixed(poses)
    for seen, candidate in zip(features(scene, REFINERS[which], poses), candidates, strict=True):
        refine(seen, table[STARTS[which] :].ravel(), 0, room.hidden, room.sums, candidate)
    return floating(candidates[np.argsort(-candidates[:, SCORE], kind="stable")[:most]])


def examples(scene: Scene, which: int, poses: Poses) -> tuple[NDArray[np.int8], Array]:
    """Return the features at each pose, and what the refiner should say: whether it is an ear, and the change."""
    error, limit = errors(scene, poses), REACH[which][1]
    changes = np.linalg.inv(poses) @ (ANYWHERE if scene.pose is None else scene.pose) - np.eye(3)
    changes = np.where(error[:, None] < limit, (changes[:, :2] * 2.0**GAIN_SHIFTS).reshape(-1, 6), np.nan)
    wanted = np.c_[np.clip((limit + 0.05 - error) / 0.15, 0, 1), changes].astype(np.float32)
    return features(scene, REFINERS[which], poses).reshape(len(poses), -1), wanted


def learn_refiner(seen: NDArray[np.int8], wanted: Array, random: Random) -> Array:
    """Fit both layers by Adam, within the formats' ranges: logistic loss on the evidence, Huber's on a known change.

    Cells are dropped at random, which makes the filters bear hair and the differences between real and drawn ears.
    """
    inputs, outputs = seen.shape[1], wanted.shape[1]
    table = np.zeros((inputs + FILTERS + 2, FILTERS), np.float32)
    first, second = table[: inputs + 1], table[inputs + 1 :, :outputs]
    first[:-1], second[:-1] = (
        random.normal(0, inputs**-0.5, first[:-1].shape),
        random.normal(0, 0.05, second[:-1].shape),
    )
    slope, mean, square = (np.zeros_like(table) for _ in range(3))
    x = np.full((BATCH, inputs + 1), BIAS / FEATURE.one, np.float32)
    hidden = np.full((BATCH, FILTERS + 1), BIAS / HIDDEN.one, np.float32)
    usable = len(seen) // BATCH * BATCH
    batches = np.concatenate([random.permutation(len(seen))[:usable] for _ in range(EPOCHS)]).reshape(-1, BATCH)
    for step, batch in enumerate(batches, 1):
        kept = random.random((BATCH, inputs // BINS), np.float32) > DROPPED
        x[:, :-1] = (seen[batch].view(np.uint64) * kept).view(np.int8) * np.float32(1 / FEATURE.one / (1 - DROPPED))
        hidden[:, :-1] = np.clip(x @ first, 0, HIDDEN.most / HIDDEN.one)
        said = hidden @ second
        said[:, 0] = (1 + np.tanh(said[:, 0] / 2)) / 2
        error = np.nan_to_num(said - wanted[batch])
        error[:, 1:] = np.clip(error[:, 1:], -0.5, 0.5)
        slope[inputs + 1 :, :outputs] = hidden.T @ error
        slope[: inputs + 1] = x.T @ (error @ second[:-1].T * (hidden[:, :-1] > 0))
        mean += 0.1 * (slope - mean)
        square += 0.01 * (slope**2 - square)
        table -= RATE * min(step / 50, 1 - step / len(batches)) * (mean / (np.sqrt(square) + 1e-5) + DECAY * table)
        np.clip(table, -WEIGHT.most / WEIGHT.one, WEIGHT.most / WEIGHT.one, out=table)
    return table


def learn(scenes: Sequence[Scene], seed: int = 0) -> NDArray[np.int8]:
    """Each refiner learns twice: from what the stages before it propose, and then from its own mistakes as well."""
    random, table = np.random.default_rng(seed), np.zeros((filters.ROWS, FILTERS), np.int8)

    def put(start: int, weights: Array) -> None:
        table[start : start + len(weights)] = np.clip(np.rint(weights * WEIGHT.one), -WEIGHT.most, WEIGHT.most)

    put(0, learn_slider(scenes, random))
    proposed = [proposals(scene, table) for scene in stored(scenes)]
    for which, (spread, _) in enumerate(REACH):
        found = []
        for scene, poses in zip(stored(scenes), proposed, strict=True):
            tried = [poses, wrong_poses(scene, FAR, random)]
            if scene.pose is not None:
                tried.append(
                    scene.pose @ moved(random.normal(0, spread, (NEAR, 6)) * random.uniform(0.2, 1.4, (NEAR, 1)))
                )
            found.append(examples(scene, which, np.concatenate(tried)))
        put(STARTS[which], learn_refiner(*map(np.concatenate, zip(*found, strict=True)), random))
        if which:
            for scene, poses in zip(stored(scenes), proposed, strict=True):
                found.append(examples(scene, which, refined(scene, table, which, poses, 5)))
            put(STARTS[which], learn_refiner(*map(np.concatenate, zip(*found, strict=True)), random))
        proposed = [
            refined(scene, table, which, poses, 10) for scene, poses in zip(stored(scenes), proposed, strict=True)
        ]
    return table


@click.command(help=__doc__)
@click.option("--ears", default=8000, help="How many pictures with an ear; a third as many have none.")
def main(ears: int) -> None:
    scenes = [*in_parallel(with_ear, range(ears)), *in_parallel(without_ear, range(ears // 3))]
    np.save(filters.FILE, learn(scenes))


if __name__ == "__main__":
    main()
