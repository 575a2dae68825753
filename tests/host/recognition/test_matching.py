"""The integer kernels, against NumPy and SciPy."""

import cv2
import numpy as np
import pytest
from scipy import ndimage

from auricle import golden
from auricle.golden import Config
from auricle.host.recognition import GALLERY_METHODS, descriptor, matching, variation
from auricle.host.recognition.layout import BYTES, COLUMNS, FULL, ROWS, SKETCH
from auricle.host.recognition.methods import Method
from auricle.host.recognition.prior import shipped
from auricle.host.synthetic import ear

RANDOM = np.random.default_rng(0)
PROBE = RANDOM.integers(0, 256, (ROWS, COLUMNS, BYTES), np.uint8)


def distances(mesh, templates, seen):
    found = matching.distances(PROBE.reshape(-1, BYTES), mesh, matching.interleave(templates, seen))
    return found.swapaxes(1, 2).reshape(-1, len(mesh.regions))[: len(templates)]


@pytest.mark.parametrize("mesh", [FULL, SKETCH], ids=["full", "sketch"])
def test_the_match_is_a_minimum_over_each_regions_and_each_blocks_shifts(mesh):
    templates = RANDOM.integers(0, 256, (66, len(mesh.places), BYTES), np.uint8)
    templates[0], templates[1] = PROBE.reshape(-1, BYTES)[mesh.places], ~PROBE.reshape(-1, BYTES)[mesh.places]
    seen = RANDOM.random(templates.shape[:2]) > 0.2
    steps = np.arange(mesh.span) - mesh.span // 2
    under = PROBE.reshape(-1, BYTES)[mesh.places[:, None, None] + (steps[:, None] * COLUMNS + steps) * mesh.step]
    differing = np.bitwise_count(under ^ templates[:, :, None, None]).sum(axis=-1, dtype=int)
    costs = matching.BLOCK_COST * abs(np.indices((3, 3)) - 1).sum(axis=0)
    settled = ndimage.grey_erosion(differing, structure=-costs[None, None])[..., 1:-1, 1:-1] * seen[..., None, None]
    regions = np.einsum("rb,tbyx->tryx", mesh.regions, settled)
    expected = (regions + matching.REGION_COST * (steps[1:-1, None] ** 2 + steps[1:-1] ** 2)).min(axis=(2, 3))
    assert np.array_equal(distances(mesh, templates, seen), expected)


def test_a_shift_is_followed_within_reach_only():
    shifted = [np.roll(PROBE, shift, (0, 1)).reshape(-1, BYTES)[FULL.places] for shift in ((0, 0), (2, -5), (0, 7))]
    still, near, far = (
        distances(FULL, np.array(shifted), np.ones((3, len(FULL.places)), bool)).sum(axis=1) / FULL.regions.sum()
    )
    assert (still, round(near)) == (0, 1)
    assert far > 50


@pytest.mark.parametrize("name", GALLERY_METHODS)
def test_sign_bits_are_those_of_the_projection_in_floating_point(name):
    method, space = Method(name, Config(), {}), shipped(name).spaces[0]
    [cells, _], _ = method.cells(golden.read(ear(1), outputs=method.outputs).ears[0], 144, 192)
    bits = np.empty((ROWS * COLUMNS, 8), np.uint8)
    descriptor.sign_bits(cells, space, np.ones(len(bits), bool), bits)

    blocks = descriptor.blocks(cells).astype(float)
    white = blocks @ space.whitening - np.linalg.norm(blocks, axis=-1, keepdims=True) * space.centre / 256
    typical = space.typical.repeat(2, axis=0).repeat(2, axis=1) / 256
    rest = white - np.einsum("yxd,yxdv->yxv", np.einsum("yxv,yxdv->yxd", white, typical), typical)
    assert abs(white).max() < 2**15 / 2
    wrong = np.unpackbits(bits, axis=1, bitorder="little").reshape(rest.shape) != (rest > 0)
    assert wrong.mean() < 0.01
    assert abs(rest[wrong]).max() < 0.1 * rest.std()


@pytest.mark.parametrize("change", variation.CHANGES)
def test_a_variant_is_an_affine_warp_of_the_cells(change):
    cells = ndimage.gaussian_filter(RANDOM.uniform(-400, 650, (68, 52, 4)), (2, 2, 0)).astype(np.int16)
    matrix, centre = np.reshape(change, (2, 2)) / 128, np.array([25.5, 33.5])
    flags = cv2.INTER_LINEAR | cv2.WARP_INVERSE_MAP
    expected = cv2.warpAffine(
        cells.astype(np.float32),
        np.c_[matrix, centre - matrix @ centre],
        (52, 68),
        flags=flags,
        borderMode=cv2.BORDER_REPLICATE,
    )
    assert abs(variation.varied_cells(cells, change) - expected).max() < 2
