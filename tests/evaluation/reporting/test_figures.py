import pytest

from editwright.evaluation.reporting.figures import span


@pytest.mark.parametrize(("low", "written"), [(-0.0, "0.0"), (-1e-14, "0.0"), (-0.04, "0.0"), (-0.06, "-0.1")])
def test_an_end_that_rounds_to_zero_has_no_sign(low, written):
    assert span(low, 12.5, "0 to 100") == f"{written} to 12.5"
