import dataclasses

import pytest

from auricle import golden
from auricle.golden import Config, Output
from auricle.golden.contract import fingerprint, registers
from auricle.golden.contract.streams import FIELDS
from auricle.hw.config import CoreConfig


def test_registers_are_dense_and_fields_neither_overlap_nor_share_a_name():
    assert [register.index for register in registers.MAP] == list(range(len(registers.MAP)))
    assert registers.MAP[-1].offset < 1 << registers.ADDRESS_BITS
    for register in registers.MAP:
        assert register.mask.bit_count() == sum(field.bits for field in register.fields)
        assert register.mask < 1 << 32
    names = [field.name for register in registers.MAP for field in register.fields]
    assert len(names) == len(set(names))


def test_every_setting_that_changes_the_bits_is_in_a_register():
    named = {field.name for register in registers.MAP for field in register.fields}
    assert set(dataclasses.asdict(Config())) <= named


def test_the_largest_build_reads_back():
    config = Config(bands=10, outside="zero", bridge="printed", seams="remove", low=1023, high=1023)
    fields = registers.after_reset(config, CoreConfig(8, 4096, 1 << 22, "packet"))
    for register in registers.IDENTITY + registers.SETTINGS:
        assert register.unpack(register.pack(fields)).items() <= fields.items()


@pytest.mark.parametrize("outputs", [Output(value) for value in range(8)], ids=str)
def test_the_outputs_register_is_the_outputs_value(outputs):
    assert registers.OUTPUTS.pack(registers.settings(Config(), 8, 8, outputs)) == outputs.value


@pytest.mark.parametrize("output", Output.ALL, ids=str)
def test_a_core_from_before_a_change_of_one_bit_is_refused(output, monkeypatch):
    fields = registers.after_reset(Config(), CoreConfig())
    identity = registers.to_bytes(register.pack(fields) for register in registers.IDENTITY)
    assert registers.identify(identity)["arithmetic"] == fingerprint.arithmetic.__wrapped__()

    def changed(frames, config, extract=golden.extract):
        features = extract(frames, config)
        getattr(features, FIELDS[output]).flat[0] ^= config.bands == 7
        return features

    monkeypatch.setattr(golden, "extract", changed)
    monkeypatch.setattr(fingerprint, "arithmetic", fingerprint.arithmetic.__wrapped__)
    with pytest.raises(ValueError, match="other arithmetic"):
        registers.identify(identity)


def test_a_value_too_wide_is_refused():
    with pytest.raises(ValueError, match="height is 16 bits wide, and cannot hold 65536"):
        registers.SIZE.pack({"height": 65536})
