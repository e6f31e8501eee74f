"""Bias and scatter are told apart, on planted and on real ratings."""

import numpy as np
import polars as pl
import pytest

from editwright.evaluation.validation.calibration import calibrate
from editwright.evaluation.validation.ratings import Rated

PEOPLE = {"ann": 0.3, "bo": 0.0, "cy": -0.3}  # each one's bias
PERSON_NOISE = 0.4


def simulated(seed, biases, noise, *, photos=300, slope=1.0, copies=1):
    random = np.random.default_rng(seed)
    rated = []
    for photo in range(photos):
        for model, bias in biases.items():
            truth = random.normal(3, 1)
            score = 3 + slope * (truth - 3) + bias + random.normal(0, noise)
            ratings = [truth + own + random.normal(0, PERSON_NOISE) for own in PEOPLE.values()]
            rated += [Rated(model, f"photo{photo}", score, ratings, list(PEOPLE))] * copies
    return rated


def holds(figure, value):
    return figure.low <= value <= figure.high


def test_a_planted_bias_and_scatter_are_recovered():
    found = calibrate(simulated(0, {"a": 0.5, "b": 0.5, "c": 0.5, "pet": 1.3}, noise=0.8, photos=1000))
    assert found.bias.value == pytest.approx(0.7, abs=0.04)
    assert found.scatter.value == pytest.approx(np.sqrt(0.8**2 + PERSON_NOISE**2 / 3), abs=0.03)
    pet = next(model for model in found.models if model.model == "pet")
    assert holds(pet.bias, 1.3) and holds(pet.favour, 0.8) and pet.favour_is_real
    people = found.people
    assert people.person_scatter.value == pytest.approx(PERSON_NOISE * np.sqrt(1.5), abs=0.02)
    assert people.scatter_ratio.value == pytest.approx(np.sqrt(3), abs=0.08)
    assert people.rater_bias["ann"].value == pytest.approx(0.45, abs=0.03)
    assert people.slope.value == pytest.approx(1, abs=0.04)


def test_a_judge_that_squeezes_the_scale_is_found_out():
    assert holds(calibrate(simulated(1, {"a": 0}, noise=0.3, slope=0.5)).people.slope, 0.5)


def test_a_judge_that_is_like_a_person_is_seldom_accused():
    runs = [calibrate(simulated(seed, dict.fromkeys("abcd", 0), PERSON_NOISE, photos=40)) for seed in range(100)]
    assert sum(run.bias.differs_from(0) for run in runs) <= 10
    assert sum(run.people.scatter_ratio.differs_from(1) for run in runs) <= 10
    assert sum(run.people.slope.differs_from(1) for run in runs) <= 10
    assert sum(any(model.favour_is_real for model in run.models) for run in runs) <= 10


def test_more_outputs_of_the_same_photos_do_not_narrow_an_interval():
    once, often = (calibrate(simulated(2, {"a": 0.2}, 0.5, photos=30, copies=copies)).bias for copies in (1, 9))
    assert (often.low, often.high) == pytest.approx((once.low, once.high))


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("photos", [1, 2, 5])
def test_a_few_photos_get_no_interval_and_no_verdict(photos):
    found = calibrate(simulated(3, {"a": 0, "b": 2}, 0.1, photos=photos))
    assert found.bias.low is None and not any(model.favour_is_real for model in found.models)
    assert (found.scatter is None) == (photos == 1)


def test_gpt_4o_is_lenient_on_meaning_harsh_on_quality_and_noisier_than_a_person(imagenhub):
    found = imagenhub.validate("viescore", "--ratings", "people.csv", "--scale", "0:1")
    overall, semantic, quality = found["calibration"]
    assert (overall["outputs"], overall["photos"], quality["dimension"]) == (1426, 116, "quality")
    assert (overall["spearman"], overall["model_spearman"]) == pytest.approx((0.59, 0.90), abs=0.005)
    assert (semantic["bias"]["value"], quality["bias"]["value"]) == pytest.approx((0.10, -0.07), abs=0.005)

    # The same figures, worked out the long way.
    rows = pl.read_csv("people.csv").join(pl.read_csv("viescore.csv", infer_schema_length=None), on=["model", "sample"])
    others = (pl.col("rating").sum().over("model", "sample") - pl.col("rating")) / 2
    rows = rows.with_columns(person=pl.col("rating") - others, judge=pl.col("score") / 10 - others)
    person, judge = (
        rows.group_by("model", "rater").agg(pl.col(who).var())[who].mean() ** 0.5 for who in ("person", "judge")
    )
    assert overall["bias"]["value"] == pytest.approx(rows["judge"].mean())
    assert overall["people"]["scatter_ratio"]["value"] == pytest.approx(judge / person, abs=0.002)

    for words in ("too lenient by 0.08 (0.07 to 0.10)", "too harsh by 0.07", "noisier than a person", "scatters 1.20"):
        assert words in imagenhub.text
    assert "over the other models: Prompt2prompt by 0.09" in imagenhub.text
    assert "Left out 185 rated outputs" in imagenhub.said and "none by imagic" in imagenhub.said
