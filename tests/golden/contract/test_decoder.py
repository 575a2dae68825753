"""The output streams' decoder, given bytes that a faulty link or DMA has damaged."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from auricle.golden import Output
from auricle.golden.contract.streams import FIELDS, decode, decode_features, encode, frame_bytes, frame_shape

seeded = settings(derandomize=True, max_examples=60, deadline=None, database=None)
outputs = st.sampled_from(list(Output.ALL))
sides = st.integers(1, 5).map(lambda cells: 8 * cells)


def stream(output, count, height, width):
    return np.random.default_rng(count).bytes(count * frame_bytes(output, height, width))


@seeded
@given(outputs, st.integers(0, 3), sides, sides)
def test_any_whole_frames_decode_and_encode_to_the_same_bytes(output, count, height, width):
    data = stream(output, count, height, width)
    array = decode(output, data, height, width)
    assert array.shape == (count, *frame_shape(output, height, width))
    assert encode(output, array) == data


@seeded
@given(outputs, sides, sides, st.booleans(), st.data())
def test_lost_or_added_bytes_are_refused(output, height, width, lost, draws):
    data = stream(output, 2, height, width)
    length = draws.draw(st.integers(1, len(data) // 2 - 1))
    at = draws.draw(st.integers(0, len(data) - length))
    damaged = data[:at] + data[at + length :] if lost else data[: at + length] + data[at:]
    with pytest.raises(ValueError, match=f"{FIELDS[output]} stream has {len(damaged)} bytes"):
        decode(output, damaged, height, width)


@seeded
@given(outputs, sides, sides, st.data())
def test_a_flipped_bit_changes_the_one_value_that_the_layout_says(output, height, width, draws):
    data = stream(output, 2, height, width)
    bit = draws.draw(st.integers(0, 8 * len(data) - 1))
    damaged = (int.from_bytes(data, "little") ^ 1 << bit).to_bytes(len(data), "little")
    change = (decode(output, data, height, width) ^ decode(output, damaged, height, width)).ravel()
    index, place = divmod(bit, 8 * change.itemsize)
    assert np.flatnonzero(change).tolist() == [index]
    assert change[index] == 1 << place


@seeded
@given(outputs, st.integers(0, 2), sides, sides)
def test_a_frame_lost_from_one_stream_is_refused(short, count, height, width):
    streams = {output: stream(output, count if output is short else 3, height, width) for output in Output.ALL}
    with pytest.raises(ValueError, match="different numbers of frames"):
        decode_features(streams, height, width)


@seeded
@given(outputs, st.binary(max_size=200), st.integers(-9, 25) | sides, st.integers(-9, 25) | sides)
def test_any_bytes_at_any_size_are_decoded_whole_or_refused(output, data, height, width):
    try:
        array = decode(output, data, height, width)
    except ValueError:
        assert min(height, width) <= 0 or height % 8 or width % 8 or len(data) % frame_bytes(output, height, width)
    else:
        assert array.tobytes() == data
