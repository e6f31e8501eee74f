import pytest

from editwright.core.errors import EditwrightError
from editwright.evaluation.validation.reference import rank_agreement, read_reference


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["0,875", "0,9"], [0.875, 0.9]),
        (["1,251", "987"], [1251, 987]),
        (["4,125", "4"], [4.125, 4]),
        (["1.251,5", "1.010"], [1251.5, 1010]),
        (["1\u202f251,5", "９８７"], [1251.5, 987]),
        (["4.125", "3.875"], [4.125, 3.875]),
    ],
)
def test_a_reference_may_have_commas_in_its_numbers(tmp_path, cells, values):
    (path := tmp_path / "reference.csv").write_text(f"model;score\na;{cells[0]}\nb;{cells[1]}")
    assert list(read_reference(path, None).values()) == values


def test_a_point_that_may_separate_thousands_is_not_guessed_at(tmp_path):
    (path := tmp_path / "reference.csv").write_text("model;elo\na;987\nb;1.010")
    with pytest.raises(EditwrightError, match=r"reference\.csv:3: .* thousands or decimals"):
        read_reference(path, None)


def test_geditbenchs_agreement_with_the_arena_is_reproduced(shared):
    ours, arena = (
        read_reference(shared / "oracles/geditbench-v2-leaderboard.csv", name) for name in ("overall", "arena_elo")
    )
    assert rank_agreement(ours, arena).spearman == pytest.approx(0.9294, abs=5e-5)
