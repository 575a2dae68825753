import math
from types import SimpleNamespace

import pytest

from auricle.host import AuricleError
from auricle.host.recognition import decision

# Strangers' scores are exponential: one in e passes 1.
METHOD = SimpleNamespace(threshold=lambda model, rate: -math.log(rate))


def test_the_rate_is_shared_among_the_templates():
    assert 200 * math.exp(-decision.threshold(METHOD, {}, 200, 0.01)) == pytest.approx(0.01)


@pytest.mark.parametrize("rate", [0, 1, -0.1, math.nan])
def test_refuses_an_impossible_rate(rate):
    with pytest.raises(AuricleError, match="between 0 and 1"):
        decision.threshold(METHOD, {}, 1, rate)


def test_a_crowd_raises_the_threshold_by_its_excess():
    usual = [math.log(100 / rank) for rank in range(1, 11)]
    assert decision.crowding(METHOD, {}, 100, [score + 2 for score in usual]) == pytest.approx(2)
    assert decision.crowding(METHOD, {}, 100, [score - 1 for score in usual]) == 0


def test_one_person_under_two_names_is_no_crowd():
    assert decision.crowding(METHOD, {}, 100, [30, 28, 2, 2, 1, 1]) == 0
