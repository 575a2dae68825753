"""The reader's stages from cells to poses, against SciPy and NumPy in floating point."""

import itertools

import numba
import numpy as np
import pytest
from scipy import signal

from auricle.golden import reader, views
from auricle.golden.contract.detections import CONVINCING, PLAUSIBLE
from auricle.golden.contract.formats import CHANGE, EVIDENCE, FACTOR, FEATURE, HIDDEN, POSE, RECIPROCAL, SUM, WEIGHT
from auricle.golden.contract.limits import PICTURE_SIDE
from auricle.golden.filters import BIAS, FILTERS, REFINERS, SLIDER
from auricle.golden.stages import slide as sliding
from auricle.golden.stages.choose import (
    CANDIDATE,
    CLOSE_SECOND,
    FAINTEST,
    PRIOR,
    SCORE,
    SLOTS,
    choose,
    detect,
    ear_height,
    insert,
)
from auricle.golden.stages.correlate import correlate
from auricle.golden.stages.reduce import PER_AREA
from auricle.golden.stages.refine import refine

EXTREMES = list(itertools.product((-FEATURE.most, FEATURE.most), (WEIGHT.least, WEIGHT.most)))


def room(*shape):
    return np.zeros(shape, np.int32)


def signed(shape, most, seed=0):
    return np.random.default_rng(seed).integers(-most, most, shape, np.int16, endpoint=True)


def fits(values, declared):
    return declared.least <= np.min(values) and np.max(values) <= declared.most


def candidate(x=100, y=100, height=80, turn=0, side=1, score=0):
    cos, sin = height * np.cos(np.radians(turn)), height * np.sin(np.radians(turn))
    return np.rint([*np.multiply([side * cos, -sin, x, side * sin, cos, y], POSE.one), score, 0]).astype(np.int32)


@numba.njit
def correlated(inputs, weights):
    sums = np.ones(FILTERS, np.int32)
    correlate(inputs, len(inputs), weights.ravel(), sums)
    return sums - 1


def test_the_constants_fit_their_formats():
    assert all(fits(table, FACTOR) for table in (sliding.SIZES, sliding.TURNS, sliding.FRAMINGS))
    assert fits([*PER_AREA, *reader.ROUNDS[:, 0], reader.SLIDER_PITCH, sliding.CELL_SIZE], RECIPROCAL)


def test_correlate_is_a_matrix_product_and_the_longest_fits_a_sum():
    count = max(window.inputs for window in (SLIDER, *REFINERS))
    cases = [(np.full(count, a, np.int16), np.full((count, FILTERS), b, np.int16)) for a, b in EXTREMES]
    for inputs, weights in [*cases, (signed(count, 127), signed((count, FILTERS), 127, 1))]:
        sums = correlated(inputs, weights)
        assert np.array_equal(sums, inputs.astype(float) @ weights)
        assert fits(np.abs(sums) + max(BIAS * -WEIGHT.least, sliding.UPRIGHT << sliding.TO_EVIDENCE), SUM)


def slid(features, weights, scene, scale):
    ranked = room(SLOTS, CANDIDATE)
    return ranked[: sliding.slide(features, weights.ravel(), scene, scale, room(FILTERS), room(CANDIDATE), ranked, 0)]


@pytest.mark.parametrize(("rows", "columns", "most"), [(7, 7, 20), (9, 12, 20), (20, 31, 20), (20, 31, 1), (15, 9, 0)])
def test_slide_keeps_the_best_places_of_scipys_correlation(rows, columns, most):
    """Small values make many ties, which go to the first filter and the first place."""
    features, weights = signed((rows, columns, 8), most), signed((SLIDER.rows, SLIDER.columns, 8, FILTERS), most, 1)
    maps = [signal.correlate(features / 1, weights[..., lane], "valid", "direct")[..., 0] for lane in range(FILTERS)]
    evidence = np.stack(maps, -1) / SUM.one * EVIDENCE.one + sliding.TURN_PRIORS
    scores, handicap = np.floor(evidence.max(-1)), 3 * sliding.PER_SCALE
    order = np.argsort(-scores.ravel(), kind="stable")[:SLOTS]

    found = slid(features, weights, candidate(190, 140, 96), 3)
    assert np.array_equal(found[:, SCORE], scores.ravel()[order] - handicap)
    for ours, (row, column) in zip(found, np.transpose(np.unravel_index(order, scores.shape)), strict=True):
        lane, cell = evidence[row, column].argmax(), 96 * 8 / SLIDER.ear
        x, y = 190 + (column + (SLIDER.columns - columns) / 2) * cell, 140 + (row + (SLIDER.rows - rows) / 2) * cell
        expected = candidate(x, y, 96, lane * 22.5, 1 if lane < 16 else -1)
        assert np.abs(ours - expected)[:SCORE].max() <= POSE.one / 16
        assert ours[PRIOR] == sliding.TURN_PRIORS[lane] - handicap


@pytest.mark.parametrize(("feature", "weight"), EXTREMES)
def test_slides_evidence_saturates_below_a_framings(feature, weight):
    features, weights = np.full((7, 7, 8), feature, np.int16), np.full((SLIDER.inputs, FILTERS), weight, np.int16)
    for scale in (0, sliding.SCALES - 1):
        [found] = slid(features, weights, candidate(192, 192, PICTURE_SIDE), scale)
        assert found[SCORE] + scale * sliding.PER_SCALE == np.sign(feature * weight) * EVIDENCE.most // 2
        assert fits(found[SCORE], EVIDENCE)
        assert fits(found[:SCORE], POSE)


def test_every_scales_view_covers_the_picture_and_fits_the_room():
    for side, scale in itertools.product(range(reader.SHORTEST_SIDE, PICTURE_SIDE + 1), range(sliding.SCALES)):
        ear = sliding.scale_height.py_func(side, 1, scale)
        assert ear / POSE.one == pytest.approx(side * 2 ** (-scale / 3), abs=0.07)
        if ear >= reader.SHORTEST_EAR:
            cells = sliding.cells_over.py_func(side, ear)
            assert abs(cells - 3 - side * POSE.one / (ear * 8 / SLIDER.ear)) < 0.6
            assert cells <= views.MOST_CELLS


@pytest.mark.parametrize(("narrow", "count"), [(384, 0), (264, 0), (263, 4), (168, 4), (167, 8), (16, 8)])
def test_a_narrow_picture_suggests_poses_along_its_length(narrow, count):
    standing, lying = room(SLOTS, CANDIDATE), room(SLOTS, CANDIDATE)
    assert sliding.frame(narrow, 384, room(CANDIDATE), standing) == count
    assert sliding.frame(384, narrow, room(CANDIDATE), lying) == count
    assert np.array_equal(lying[:, [3, 4, 5, 0, 1, 2]], standing[:, :SCORE])
    assert fits(standing[:, :SCORE], POSE)
    assert len({(*np.sign(pose[[0, 4]]), index // 4) for index, pose in enumerate(standing[:count])}) == count
    assert np.allclose(np.abs(standing[:count, 4:6]) / POSE.one, [0.97 * 384, 192], atol=0.1)


@pytest.mark.parametrize("offered", [1, SLOTS, 200])
def test_insert_is_a_stable_sort_that_keeps_the_best(offered):
    candidates = signed((offered, CANDIDATE), 1000).astype(np.int32)
    candidates[:, SCORE] = np.random.default_rng(1).choice([EVIDENCE.least, *range(-9, 9), EVIDENCE.most], offered)
    ranked, count = room(SLOTS + 1, CANDIDATE), 0
    for each in candidates:
        count = insert(each, ranked, count)
    assert np.array_equal(ranked[:count], candidates[np.argsort(-candidates[:, SCORE], kind="stable")[:SLOTS]])
    assert not ranked[SLOTS].any()


def test_an_ears_height_is_at_most_an_eighth_too_large():
    for turn, height in itertools.product(range(360), (24, 2047)):
        assert 0.999 <= ear_height.py_func(candidate(height=height, turn=turn)) / POSE.one / height <= 1.12


def chosen(candidates, most=SLOTS):
    out = room(SLOTS, CANDIDATE)
    return out[: choose(np.array(candidates, np.int32), len(candidates), most, out)]


@pytest.mark.parametrize("height", [24, 1200])
def test_choose_drops_a_pose_that_moves_the_outline_by_a_sixth_and_keeps_one_that_moves_it_by_two_fifths(height):
    rng, angles, outcomes = np.random.default_rng(0), np.radians(range(360)), []
    outline = np.array([np.cos(angles) / 4, np.sin(angles) / 2, np.ones(360)])
    for _ in range(1000):
        first, change = candidate(height=height, turn=rng.uniform(0, 360)), rng.normal(0, rng.uniform(0, 0.25), (2, 3))
        second = first + np.append(change * height * POSE.one, [0, 0])
        moved, kept = np.abs(change @ outline).max(), len(chosen([first, second])) == 2
        assert moved > 1 / 6 if kept else moved < 2 / 5
        outcomes.append(kept)
    assert 0.2 < np.mean(outcomes) < 0.8


def test_choose_compares_with_those_taken_and_stops_when_it_has_enough():
    row = [candidate(x) for x in range(0, 100, 10)]
    assert (chosen(row)[:, 2] / POSE.one).tolist() == [0, 20, 40, 60, 80]
    assert len(chosen(row, 3)) == 3


@pytest.mark.parametrize(
    ("best", "second", "x", "count"),
    [
        (FAINTEST - 1, FAINTEST - 1, 100, 0),
        (FAINTEST, FAINTEST - 1, 100, 1),
        (CONVINCING - 1, FAINTEST, 100, 2),
        (CONVINCING, FAINTEST, 100, 1),
        (EVIDENCE.most, EVIDENCE.most - CLOSE_SECOND, 100, 2),
        (EVIDENCE.most, EVIDENCE.most - CLOSE_SECOND - 1, 100, 1),
        (EVIDENCE.most, PLAUSIBLE, 141, 2),
        (EVIDENCE.most, PLAUSIBLE, 140, 1),
        (EVIDENCE.most, PLAUSIBLE - 1, 141, 1),
    ],
)
def test_detect_describes_a_second_pose_only_if_it_is_a_rival_or_another_ear(best, second, x, count):
    pair, out = np.array([candidate(score=best), candidate(x, turn=180, score=second)]), room(2, CANDIDATE)
    assert np.array_equal(out[: detect(pair, 2, out)], pair[:count])


def check_refine(features, table, before, quarters):
    """Follow the network in floating point, with the hidden layer rounded down as its format says."""
    first, second = np.split(table / WEIGHT.one, [features.size + 1])
    hidden = np.append(features, BIAS) / FEATURE.one @ first
    hidden = np.floor(hidden * HIDDEN.one).clip(HIDDEN.least, HIDDEN.most)
    outputs = np.append(hidden, BIAS) / HIDDEN.one @ second
    evidence = np.clip(outputs[0] * EVIDENCE.one, -(EVIDENCE.most // 2), EVIDENCE.most // 2) + before[PRIOR]
    change = outputs[1:7].reshape(2, 3).clip(-CHANGE.most / CHANGE.one, CHANGE.most / CHANGE.one) / [4, 8, 16]
    pose = before[:SCORE].reshape(2, 3) @ np.vstack([np.eye(2, 3) + change, [0, 0, 1]])

    after = before.copy()
    refine(features, table.ravel(), np.int32(quarters), np.empty(FILTERS, np.int16), room(FILTERS), after)
    assert np.abs(after[:SCORE] - pose.ravel().clip(-POSE.most, POSE.most)).max() < 1
    assert abs(after[SCORE] - (quarters * before[SCORE] + (4 - quarters) * evidence) / 4) < 2
    assert after[PRIOR] == before[PRIOR]
    assert fits(after[SCORE], EVIDENCE)


@pytest.mark.parametrize("window", REFINERS)
def test_refine_is_a_two_layer_network_that_moves_the_pose_and_saturates(window):
    shape, rows = (window.rows, window.columns, 8), (window.inputs + FILTERS + 2, FILTERS)
    for seed, (most, quarters) in enumerate(itertools.product((3, 12, 40, 127), range(4))):
        before = candidate(turn=50 * seed, score=300)
        before[PRIOR] = -100
        check_refine(signed(shape, 60, seed), signed(rows, most, seed + 99), before, quarters)
    for (feature, weight), last, entry in itertools.product(EXTREMES, (-128, 127), (POSE.least, POSE.most)):
        table = np.full(rows, last, np.int16)
        table[: window.inputs + 1] = weight
        before = np.int32([entry] * SCORE + [EVIDENCE.most, sliding.UPRIGHT])
        check_refine(np.full(shape, feature, np.int16), table, before, 3)
