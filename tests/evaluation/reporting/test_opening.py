import json
import re

import pytest

from editwright.evaluation.reporting.figures import listed
from support.curator import editwright
from support.endpoint import says
from support.photos import photo


@pytest.fixture
def report(tmp_path):
    """Evaluates brought-in scores, given as a list for each model with a score for each photo."""

    def evaluated(languages=("en",), **scores):
        photos = len(next(iter(scores.values()))) // len(languages)
        for n in range(photos):
            photo(n).resize((80, 64)).save(tmp_path / f"{n}.png")
        samples = [
            {"id": f"{language}-{n}", "image": f"{n}.png", "instruction": "Edit it.", "language": language}
            for language in languages
            for n in range(photos)
        ]
        (tmp_path / "samples.jsonl").write_text("\n".join(map(json.dumps, samples)))
        rows = [
            f"{model},{sample['id']},{score}"
            for model, own in scores.items()
            for sample, score in zip(samples, own, strict=True)
        ]
        (tmp_path / "scores.csv").write_text("\n".join(["model,sample,score", *rows]))
        options = "--scores", "scores.csv", "--scale", "0:100", "--json"
        result = editwright("-C", tmp_path, "evaluate", "samples.jsonl", *options)
        assert result.code == 0, result.err
        return json.loads(result.out)["opening"]

    return evaluated


def test_a_clear_lead_is_called_real(report):
    assert report(a=[90] * 8, b=[50] * 8, c=[10] * 8) == (
        "a leads with a score of 90.0 against b's 50.0, and its gap to every other model is real (p = 0.023)."
    )


def test_too_few_photos_are_named_with_how_many_it_takes(report):
    assert report(a=[90] * 6, b=[50] * 6, c=[10] * 6) == (
        "a leads with a score of 90.0, but its lead over b and c could be chance. "
        "With 6 photos, no gap among 3 models can be real: even a clean sweep takes 7."
    )


def test_one_photo_gives_the_least_number_and_no_estimate(report):
    assert report(a=[90], b=[50]).endswith("With 1 photo, no gap can be real: even a clean sweep takes 6.")


def test_a_lead_that_may_be_chance_comes_with_the_photos_that_would_show_it(report):
    said = report(a=[90, 40] * 5, b=[50, 70] * 5)
    needed = re.search(r"about (\d+) photos, not 10, to show that a gap like the 5.0 to b is real", said)
    assert needed and 300 < int(needed[1]) < 600


def test_a_tie_has_no_leader(report):
    assert report(a=[90, 50] * 4, b=[50, 90] * 4, c=[0] * 8) == "a and b tie for the lead, with a score of 70.0."


def test_one_model_gets_its_interval(report):
    assert report(a=[90, 50] * 4).startswith("a is the only model ranked, with a score of 70.0 (95% interval ")


def test_each_language_has_its_own_leader(report):
    said = report(("de", "en", "fr", "zh"), a=[90] * 18 + [10] * 6, b=[50] * 24)
    assert said.startswith("In en, a leads with a score of 90.0 against b's 50.0, and the gap is real")
    assert said.endswith("In de and fr, a leads by a real gap. In zh, b leads by a real gap.")


def test_controls_never_lead_but_are_mentioned(consumer_of):
    (consumer := consumer_of("rubric")).add("good", 100)
    assert consumer.evaluate("--controls")["opening"].endswith("Its lead over the controls is real.")
    consumer.add("good", 0)
    said = consumer.evaluate("--controls")["opening"]
    assert said.startswith("good is the only model ranked") and "No model scores above " in said


def test_the_opening_comes_first_everywhere_and_the_columns_are_explained(consumer_of):
    (consumer := consumer_of("checklist")).add("good_<b>", 100)
    consumer.add("fair", 50, consumer.rows[:4])
    said = consumer.evaluate()["opening"]
    assert said.startswith("good_<b> leads with ") and said.endswith("Of 6 outputs, fair lacks 2.")
    assert consumer.attempt("report", consumer.out, "--out", "again").out.startswith(said)
    markdown = (consumer.out / "leaderboard.md").read_text()
    assert markdown.split("\n\n")[1].startswith(r"**good\_\<b\> leads with ")
    for words in ("| Effective |", "| Success |", "**Effective** is", "**Success** is", "**VQ** is visual quality"):
        assert words in markdown


def test_a_small_board_beside_a_large_one_is_warned_of(consumer_of):
    consumer = consumer_of("checklist", "rubric")
    for model, quality in (("a", 100), ("b", 50), ("c", 10)):
        consumer.add(model, quality)
    summary = consumer.evaluate()
    assert "can be real" not in summary["opening"]
    warning = "Too few photos for any gap to be real under checklist (6) and rubric (6): even a clean sweep takes 7."
    assert warning in summary["warnings"]


def test_nobody_leads_if_the_judge_gave_nothing(consumer, endpoint):
    consumer.add("good", 100)
    endpoint.script = lambda call: says("No idea.")
    assert consumer.evaluate()["opening"] == "No model has a score yet."


def test_long_lists_of_models_are_shortened():
    assert [listed("abcdefg"[:n]) for n in (1, 2, 4, 7)] == ["a", "a and b", "a, b, c and d", "a, b, c and 4 others"]
