"""An edit that was not made earns nothing."""

import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.stats import spearmanr

import editwright
from editwright.core.settings import load_settings
from editwright.evaluation.protocols.scores import Mark
from support.drifting import rescaled
from support.photos import photo
from support.plans import current_rules
from support.scoring import answering, quality_of

DIMENSIONS = {
    "checklist": ("IF", "VC", "VQ"),
    "atomic": ("execution", "preservation", "quality"),
    "reasoning": ("reasoning", "consistency", "readability"),
    "rubric": ("instruction following", "consistency", "naturalness"),
    "imgedit": ("adherence", "detail", "naturalness"),
    "kris": ("instruction following", "visual consistency", "visual quality"),
    "rise": ("reasoning", "consistency", "plausibility"),
    "viescore": ("semantic consistency", "semantic consistency", "perceptual quality"),
}
CREDITS = st.floats(0, 1)


def effect_of(protocol, *credits):
    rules = current_rules(protocol)
    return rules.effect(rules.score_marks([*map(Mark, DIMENSIONS[protocol], credits)]))


@pytest.mark.parametrize("protocol", DIMENSIONS)
@given(made=CREDITS, kept=CREDITS, quality=CREDITS)
def test_no_edit_earns_nothing_a_perfect_one_all_and_more_of_the_edit_never_less(protocol, made, kept, quality):
    idle, perfect = effect_of(protocol, 0, kept, quality), effect_of(protocol, 1, 1, 1)
    assert (idle.effective, idle.passed, perfect.effective, perfect.passed) == (0, False, 100, True)
    assert effect_of(protocol, made, kept, quality).effective <= effect_of(protocol, 1, kept, quality).effective + 1e-6


def test_a_success_needs_every_instruction_question_and_little_damage():
    assert effect_of("checklist", 1, 0.8, 0.8).passed and effect_of("rubric", 0.75, 0.75, 0.75).passed
    assert not effect_of("checklist", 0.9, 1, 1).passed and not effect_of("checklist", 1, 0.2, 1).passed


def test_on_imagenhub_it_agrees_with_people_better_than_the_score_and_gives_no_ops_nothing(shared):
    ratings = {}
    for rater in sorted((shared / "oracles").glob("imagenhub-rater*.tsv")):
        header, *rows = (line.split("\t") for line in rater.read_text().splitlines())
        for uid, *cells in rows:
            for model, cell in zip(header[1:], cells, strict=True):
                ratings.setdefault((model, uid), []).append(np.prod(json.loads(cell)) ** 0.5)
    marks = {}
    for row in map(json.loads, (shared / "oracles/viescore-gpt4o-editing.jsonl").read_text().splitlines()):
        if not row.get("guessed"):  # VIEScore made those up.
            marks.setdefault((row["model"], row["uid"]), {})[row["dim"]] = np.array(row["score"]) / 10
    credits = {key: (*both["SC"], both["PQ"].min()) for key, both in marks.items() if len(both) == 2 and key in ratings}
    people = [np.mean(ratings[key]) for key in credits]
    scores = [0.4 * made + 0.4 * kept + 0.2 * quality for made, kept, quality in credits.values()]
    effective = {key: effect_of("checklist", *three).effective for key, three in credits.items()}
    idle = [effective[key] for key, (made, kept, _) in credits.items() if made == 0 and kept >= 0.9]
    assert spearmanr(scores, people).statistic == pytest.approx(0.52, abs=0.01)
    for protocol in DIMENSIONS:
        assert spearmanr([effect_of(protocol, *three).effective for three in credits.values()], people).statistic >= 0.6
    assert len(idle) == 311 and max(idle) == 0


@pytest.fixture
def desk(researcher):
    """`idle` returns its source rescaled, and the judge gives it 2 of 5 instruction questions and all others."""
    lines = [f"IF | 1 | yes | Is {word} done?" for word in ("one", "two", "three", "easy", "also easy")]
    lines += ["VC | 1 | yes | Is the rest kept?", "VQ | 1 | yes | Is it clean?"]
    rows = [
        {"id": n, "image": f"{n}.png", "instruction": "Add it.", "checklist": "\n".join(lines)} for n in range(1, 7)
    ]
    researcher.write("samples.json", rows)
    (researcher.outputs / "idle").mkdir(parents=True)
    for number in range(1, 7):
        researcher.image(f"{number}.png", number)
        researcher.image(f"outputs/rough/{number}.png", number, 50)
        rescaled(photo(number)).save(researcher.outputs / f"idle/{number}.png")

    def judge(call):
        edited = quality_of(call.images[-1]) is not None
        return answering(call, lambda id, text: "yes" if "easy" in text or ("done" in text) == edited else "no")

    researcher.endpoint.script = judge
    return researcher


def test_a_table_is_ranked_by_the_effective_score_and_a_flagged_no_op_earns_nothing(desk):
    summary = desk.score("samples.json")
    figures = [(m["model"], m["score"], m["effective"], m["success"], m["no_ops"]) for m in summary["models"]]
    assert figures == [("rough", 40, 40, 0, 0), ("idle", 76, 0, 0, 6)]
    (board,) = summary["leaderboards"]
    assert board["ranked_by"] == "effective" and board["comparisons"][0]["better"] == "rough"
    assert any("idle may score by editing too little" in warning for warning in summary["warnings"])


def test_a_missing_output_earns_nothing_and_an_unscored_one_has_no_figure(desk):
    (desk.outputs / "rough/1.png").unlink()
    rough = desk.score("samples.json")["models"][0]
    assert rough["effective"] == pytest.approx(40 * 5 / 6)
    desk.endpoint.script = lambda call: answering(call, "perhaps")
    failed = desk.score("samples.json", "--out", "other")["models"]
    assert {(model["effective"], model["success"]) for model in failed} == {(None, None)}


@pytest.mark.parametrize(("preset", "rank_by"), [("starter", "effective"), ("creval", "score"), ("grade", "score")])
def test_a_new_project_ranks_by_it_unless_it_follows_a_published_benchmark(tmp_path, preset, rank_by):
    editwright.Project.create(tmp_path / "new", preset=preset)
    assert load_settings(tmp_path / "new/editwright.toml").evaluate.rank_by == rank_by


@pytest.mark.parametrize("rank_by", ["score", "effective"])
def test_a_release_freezes_what_it_is_ranked_by(consumer_of, rank_by):
    consumer = consumer_of("checklist", rank_by=rank_by)
    consumer.add("m", 80)
    (board,) = consumer.evaluate()["leaderboards"]
    assert board["ranked_by"] == rank_by and board["models"][0]["effective"] == 100
    assert ("effective score" in (consumer.release / "README.md").read_text()) == (rank_by == "effective")
