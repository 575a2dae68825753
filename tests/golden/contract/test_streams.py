import numpy as np
import pytest

from auricle.golden import Output
from auricle.golden.contract import streams


def test_cells_are_in_raster_order_with_bin_0_and_the_low_byte_first():
    orientation = np.zeros((1, 2, 3, 8), np.uint16)
    orientation[0, 1, 0, 2] = 0x1234
    assert streams.encode(Output.ORIENTATION, orientation) == bytes(3 * 16 + 4) + b"\x34\x12" + bytes(10 + 2 * 16)


@pytest.mark.parametrize(
    ("output", "size"), [(Output.CHAINCODE, 48), (Output.ORIENTATION, 96), (Output.EQUALIZED, 384)]
)
def test_whole_frames_survive_decoding(output, size):
    data = np.random.default_rng(1).bytes(3 * size)
    frames = streams.decode(output, data, 16, 24)
    assert streams.frame_bytes(output, 16, 24) == size
    assert len(frames) == 3
    assert streams.encode(output, frames) == data
    with pytest.raises(ValueError, match=f"{3 * size - 1} bytes, but each 24x16 frame makes {size}"):
        streams.decode(output, data[1:], 16, 24)


def test_streams_must_agree_on_the_number_of_frames():
    features = streams.decode_features({Output.CHAINCODE: bytes(16), Output.ORIENTATION: bytes(32)}, 8, 8)
    assert (features.chaincode.shape, features.orientation.dtype, features.equalized) == ((2, 1, 1, 8), np.uint16, None)
    with pytest.raises(ValueError, match="chaincode 2, orientation 1"):
        streams.decode_features({Output.CHAINCODE: bytes(16), Output.ORIENTATION: bytes(16)}, 8, 8)


def test_encoding_never_wraps_a_value():
    with pytest.raises(TypeError):
        streams.encode(Output.CHAINCODE, np.full((1, 1, 8), 256, np.uint16))
