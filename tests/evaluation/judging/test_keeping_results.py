"""Results that cannot be rebuilt are never replaced, and our own failures cost no model its score."""

import errno
import shutil
from pathlib import Path

import pytest
from PIL import PngImagePlugin

from editwright.evaluation.results import read_results
from support.endpoint import fails
from support.scoring import coverage


@pytest.mark.parametrize("protocol", ["atomic", "pairwise"])
def test_with_the_replies_lost_and_the_judge_down_the_scores_stay(consumer_of, endpoint, protocol):
    consumer = consumer_of(protocol)
    consumer.add("good", 90)
    consumer.add("poor", 20, consumer.rows[:5])
    before = consumer.evaluate()
    shutil.rmtree(consumer.out / "work")
    endpoint.script = lambda call: fails(400, "No such deployment")
    assert consumer.evaluate()["leaderboards"] == before["leaderboards"]
    assert "judgements are kept" in consumer.said and "HTTP 400" in consumer.said


def test_scores_of_outputs_that_are_gone_or_changed_are_moved_aside_each_time(consumer):
    consumer.add("tuned", 20)
    scores = [consumer.scores()["tuned"]]
    for quality in (50, 90):
        consumer.add("tuned", quality)
        scores.append(consumer.scores()["tuned"])
    kept = [read_results(folder).judged[0].score for folder in sorted((consumer.out / "earlier").iterdir())]
    assert kept == pytest.approx(scores[:2]) and scores[0] < scores[1] < scores[2]


def test_adding_a_model_moves_nothing_aside(consumer):
    consumer.add("first", 20)
    consumer.evaluate("--controls")
    consumer.add("second", 90)
    consumer.evaluate()
    assert not (consumer.out / "earlier").exists()


@pytest.mark.parametrize(
    "failure", [MemoryError(), OSError("out of memory when reading image file"), OSError(errno.EMFILE, "Too many")]
)
def test_a_failure_of_ours_in_decoding_stops_the_run_and_is_charged_to_nobody(consumer, monkeypatch, failure):
    consumer.add("good", 90)
    consumer.evaluate()
    consumer.add("new", 80)

    def load(image):
        raise failure

    with monkeypatch.context() as patch:
        patch.setattr(PngImagePlugin.PngImageFile, "load", load)
        assert "this machine's fault" in consumer.error(
            "evaluate", "release", "outputs", "--judge-url", consumer.endpoint.url
        )
    assert list(consumer.results().by_model) == ["good"]
    assert coverage(consumer.evaluate())["new"] == (6, 0, 0)


def test_an_output_that_we_may_not_read_is_not_counted_as_missing(consumer, monkeypatch):
    consumer.add("good", 90)
    read_bytes = Path.read_bytes

    def refuse_outputs(path):
        if "outputs" in path.parts:
            raise PermissionError(errno.EACCES, "Permission denied", str(path))
        return read_bytes(path)

    monkeypatch.setattr(Path, "read_bytes", refuse_outputs)
    assert "Permission denied" in consumer.error("evaluate", "release", "outputs", "--judge-url", consumer.endpoint.url)


def test_a_scorer_is_not_sent_to_a_curators_stages(consumer):
    consumer.add("good", 90)
    consumer.evaluate()
    for image in consumer.out.glob("work/images/*/*"):
        image.write_bytes(b"changed")
    said = consumer.error("evaluate", "release", "outputs", "--judge-url", consumer.endpoint.url)
    assert "run `editwright evaluate` again" in said and "collect" not in said


@pytest.mark.parametrize("protocol", ["checklist", "pairwise"])
def test_a_forecast_from_a_sample_is_the_true_number_of_calls(consumer_of, monkeypatch, protocol):
    monkeypatch.setattr("editwright.evaluation.judging.forecast._LOOKED_UP", 4)
    monkeypatch.setattr("editwright.evaluation.judging.forecast._LEAST_IN_A_SAMPLE", 2)
    consumer = consumer_of(protocol)
    consumer.add("first", 90)
    for model, quality in (("second", 50), ("third", 20)):
        consumer.add(model, quality)
        assert consumer.evaluate("--dry-run")["usage"]["calls"] == consumer.evaluate()["model_calls"] > 0
    assert consumer.evaluate("--dry-run")["usage"]["calls"] == 0
