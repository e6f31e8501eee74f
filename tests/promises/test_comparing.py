import pytest
from promises.comparing import differences

RECORDED = {"models": [{"model": "good", "score": 0.5, "low": None}], "next": "Run it."}


def test_new_keys_rounding_and_reworded_advice_are_allowed():
    present = {"models": [{"model": "good", "score": 0.500001, "low": None, "new": 1}], "next": "Go on.", "more": 2}
    assert not list(differences(RECORDED, present))


@pytest.mark.parametrize(
    "present",
    [
        {"models": RECORDED["models"]},
        RECORDED | {"models": []},
        RECORDED | {"models": [{"model": "good", "score": 0.5}]},
        RECORDED | {"models": [{"model": "good", "score": 0.51, "low": None}]},
        RECORDED | {"models": [{"model": "good", "score": None, "low": None}]},
    ],
)
def test_a_lost_key_or_a_changed_value_is_a_difference(present):
    assert len(list(differences(RECORDED, present))) == 1
