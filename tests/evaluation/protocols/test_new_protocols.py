"""A protocol is one class. These two are known to no stage, and go from taxonomy.yaml to a leaderboard."""

import ast
import subprocess
import sys
from statistics import fmean

import pytest

from editwright.evaluation.protocols import PROTOCOLS
from editwright.evaluation.protocols.interface import REPLY_PROMPTS, ScoringProtocol
from editwright.evaluation.protocols.scores import Scale, Score
from editwright.evaluation.protocols.sheets import Choices, Item, Sheet
from support.curator import CHECKOUT, task
from support.scoring import Consumer, answering, coverage, quality_of


class Weakest(ScoringProtocol):
    name = "weakest"
    description = "the lower of two marks out of ten."
    prompt_names = ("judge-rubric", *REPLY_PROMPTS)
    scale = Scale(0, 10)
    checklist_guidance = ScoringProtocol.checklist_guidance + " Keep each one short."

    def items(self, case, task):
        return [Item("d1", "meaning", "It is as asked."), Item("d2", "looks", "It looks real.")]

    def sheets(self, case, items, output):
        return [Sheet(case, "judge-rubric", tuple(items), Choices.levels(0, 10), (output,))]

    def score_marks(self, marks):
        dimensions = self.dimension_scores(marks)
        return Score(min(dimensions.values()), dimensions)

    def extra_columns(self):
        return {"mean mark": lambda score: fmean(score.dimensions.values())}


class Measured(ScoringProtocol):
    name = "measured"
    description = "the quality that an output's corner shows."

    def items(self, case, task):
        return [Item("m1", "corner", "")]

    def sheets(self, case, items, output):
        return []

    def score_marks(self, marks):
        return Score(self.scale.at(marks[0].credit), {})

    def score(self, attempt):
        return Score(quality_of(attempt.open_image(attempt.output)), {})


@pytest.fixture
def consumer_under(curator, endpoint, tmp_path, monkeypatch):
    def release(protocol):
        monkeypatch.setitem(PROTOCOLS, protocol.name, protocol)
        curator.set_tasks(task(protocol=protocol.name))
        curator.draft()
        assert any(protocol.checklist_guidance in call.prompt for call in endpoint.calls)
        curator.accept_all()
        return Consumer(tmp_path / "consumer", curator.release(), endpoint)

    return release


def test_a_new_protocol_is_drafted_released_and_scored(consumer_under, endpoint):
    consumer = consumer_under(Weakest)
    assert "- `weakest`: the lower of two marks out of ten." in (consumer.release / "README.md").read_text()
    consumer.add("model", 100, consumer.rows[:2])
    endpoint.script = lambda call: answering(call, lambda id, text: 10 if id == "d1" else 6)
    (board,) = consumer.evaluate()["leaderboards"]
    assert (board["protocol"], board["scale"], board["models"][0]["score"]) == ("weakest", "0 to 10", 4)
    assert board["models"][0]["dimensions"] == pytest.approx({"meaning": 20 / 3, "looks": 4, "mean mark": 16 / 3})
    assert isinstance(consumer.results().plan.protocols["weakest"], Weakest)


def test_a_protocol_can_score_from_the_images_with_no_call(consumer_under):
    consumer = consumer_under(Measured)
    consumer.add("model", [90, 60], consumer.rows[:2])
    summary = consumer.evaluate()
    assert (summary["models"][0]["score"], summary["model_calls"]) == (pytest.approx(50, abs=1), 0)
    assert coverage(summary) == {"model": (2, 0, 1)}


def test_a_release_under_an_unknown_protocol_is_refused_by_name(consumer_under, monkeypatch, endpoint):
    consumer = consumer_under(Weakest)
    consumer.add("model", 100)
    monkeypatch.delitem(PROTOCOLS, "weakest")
    assert 'no protocol "weakest"' in consumer.error("evaluate", consumer.release, "--judge-url", endpoint.url)


def test_protocols_load_no_heavy_library():
    code = "import sys, editwright.evaluation.protocols; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-P", "-c", code], check=True, capture_output=True, text=True).stdout
    assert not {"numpy", "polars", "PIL", "scipy", "jinja2"} & set(loaded.split())


def test_scoring_and_releasing_never_compare_a_protocols_name():
    for package in ("annotation", "core", "curation", "evaluation", "release", "taxonomy", "training"):
        for path in (CHECKOUT / package).rglob("*.py"):
            for node in ast.walk(ast.parse(path.read_text())):
                if isinstance(node, ast.Compare) and "protocol" in ast.unparse(node):
                    words = {part.value for part in ast.walk(node) if isinstance(part, ast.Constant)}
                    assert not words & PROTOCOLS.keys(), f"{path}:{node.lineno}"
