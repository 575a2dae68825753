import dataclasses
import json

import pytest

from auricle.golden import Config


def test_a_config_survives_json():
    config = Config(7, "zero", "printed", "remove", 0, 1023)
    assert Config(**json.loads(json.dumps(dataclasses.asdict(config)))) == config


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"bands": 0}, "bands must be a whole number from 1 to 10, not 0"),
        ({"bands": 11}, "not 11"),
        ({"bands": True}, "not True"),
        ({"bands": 4.0}, "not 4.0"),
        ({"low": -1}, "low must be"),
        ({"high": 1024}, "high must be a whole number from 0 to 1023"),
        ({"low": 301, "high": 300}, r"low \(301\) must not be above high \(300\)"),
        ({"outside": "wrap"}, "outside must be clamp or zero, not 'wrap'"),
        ({"bridge": None}, "bridge must be unconnected or printed"),
        ({"seams": ["keep"]}, "seams must be keep or remove"),
    ],
)
def test_a_bad_setting_is_named(settings, cause):
    with pytest.raises(ValueError, match=cause):
        Config(**settings)


@pytest.mark.parametrize("bands", range(1, 11))
def test_top_is_the_largest_value_inside_any_band(bands):
    assert Config(bands=bands).top == max(level * bands % 256 for level in range(256))


@pytest.mark.parametrize(("bands", "low", "high"), [(1, 38, 75), (2, 75, 150), (4, 150, 300), (10, 150, 300)])
def test_default_thresholds_follow_few_bands(bands, low, high):
    assert Config(bands=bands) == Config(bands=bands, low=low, high=high)
    assert Config(bands=bands, high=400).high == 400


@pytest.mark.parametrize(("before", "after"), [(4, 2), (1, 4), (3, 1)])
def test_a_copy_keeps_chosen_thresholds_and_lets_defaults_follow(before, after):
    assert dataclasses.replace(Config(bands=before), bands=after) == Config(bands=after)
    assert dataclasses.replace(Config(bands=before, high=300), bands=after) == Config(bands=after, high=300)
    assert dataclasses.replace(Config(bands=before), bands=after, high=300).high == 300
