"""Controls, the audit, and agreement with references."""

import csv
import json
from collections import defaultdict

import numpy as np
import pytest
from scipy.stats import spearmanr

from editwright.core.settings import EMBEDDED_VLM
from editwright.evaluation.reporting.cautions import judge_cautions
from editwright.evaluation.validation.validity import agreement_of, rank_agreement, read_reference
from support.curator import rows_of
from support.photos import number_of, photo
from support.scoring import Consumer, answering, edited, fair_judge, source_of


def test_a_model_that_changes_nothing_wins_on_consistency_and_is_warned_of(consumer_of):
    (consumer := consumer_of("checklist")).add("good", 100)
    consumer.add("lazy", 0, [])
    for row in consumer.rows:
        source_of(row).resize((640, 512)).save(consumer.outputs / "lazy" / f"{row['id']}.jpg", quality=90)
    summary = consumer.evaluate("--controls")
    lines = {line["model"]: line for line in summary["leaderboards"][0]["models"]}
    assert {name: line["score"] for name, line in lines.items()} == {
        "good": 100,
        "lazy": 60,
        "unchanged": 60,
        "unrelated": 20,
    }
    assert lines["lazy"]["dimensions"] == {"IF": 0, "VC": 100, "VQ": 100} and lines["unchanged"]["control"]
    warnings = " ".join(summary["warnings"])
    assert "lazy may score by editing too little: 100%" in warnings and "good may" not in warnings
    assert "making no edit scores at least as well as lazy." in warnings


def test_a_small_edit_is_suspect_only_if_it_leads_in_consistency_and_not_in_following(consumer_of, endpoint):
    consumer = consumer_of("checklist")
    consumer.add("timid", 10)
    consumer.add("exact", 100)
    for model in ("bold", "wild"):
        consumer.add(model, 100, [])
        for row in consumer.rows:
            edited(photo(200), 100).save(consumer.outputs / model / f"{row['id']}.png")
    warnings = " ".join(consumer.evaluate()["warnings"])
    assert "timid may score by editing too little: it leads" in warnings and "exact may" not in warnings


def test_the_audit_flags_what_measures_nothing_and_sends_it_back(curator, endpoint):
    curator.draft()
    curator.accept_all()
    consumer = Consumer(curator.root, curator.release(), endpoint)
    easy, loose, flat = consumer.rows
    consumer.add("good", 100)
    consumer.add("poor", [10, 10, 100])

    def judge(call):
        photo, own = call.photo, call.photo == number_of(call.images[-1])
        if photo == number_of(source_of(loose)) and not own:
            return answering(call, lambda id, text: 2 * ("green" in text))
        if photo == number_of(source_of(easy)) and call.images[0].tobytes() == call.images[1].tobytes():
            return answering(call, 0)
        return fair_judge(call)

    endpoint.script = judge
    curator.run("evaluate")
    flags = [(flag["sample"], flag["kind"], flag["question"]) for flag in curator.run("audit")["flags"]]
    assert flags == [
        (easy["id"], "already-true", "q1"),
        (loose["id"], "passes-unrelated", "q2"),
        (flat["id"], "separates-none", None),
    ]
    assert curator.states() == ["approved"] * 3 and curator.run("evaluate", "--controls")["model_calls"] == 0
    assert curator.run("audit", "--send-back", "--only", "already-true")["sent_back"] == [easy["id"]]
    assert curator.run("draft")["drafted"] == 0
    curator.run("review")
    (row,) = curator.sheet()
    assert row["id"] == easy["id"] and 'the untouched source passes "Is the shape green?"' in row["problem"]
    curator.accept_all()
    assert curator.run("audit", "--send-back", "--only", "already-true")["sent_back"] == []
    assert rows_of(curator.release()) == consumer.rows


def test_the_audit_asks_the_questions_that_a_rubric_does_not_score(consumer_of, endpoint):
    (consumer := consumer_of("rubric")).add("good", 100)
    consumer.evaluate("--controls")
    endpoint.script = lambda call: answering(call, "yes")
    assert [flag["kind"] for flag in consumer.run("audit")["flags"]] == ["already-true", "passes-unrelated"] * 6


@pytest.mark.parametrize(
    ("cells", "values"),
    [(["0,875", "0,9"], [0.875, 0.9]), (["1,251", "987"], [1251, 987]), (["4,125", "4"], [4.125, 4])],
)
def test_a_reference_may_have_commas_in_its_numbers(tmp_path, cells, values):
    (path := tmp_path / "reference.csv").write_text(f"model;score\na;{cells[0]}\nb;{cells[1]}")
    assert list(read_reference(path, None).values()) == values


def test_the_embedded_judges_measured_weaknesses_are_named():
    said = " ".join(judge_cautions([f"{EMBEDDED_VLM}@0123"], ["atomic", "rubric"]))
    assert "too weak for the rubric protocol" in said and "near chance" in said
    assert not list(judge_cautions(["a-large-model"], ["rubric"]))


def test_geditbenchs_agreement_with_the_arena_is_reproduced(shared):
    ours, arena = (
        read_reference(shared / "oracles/geditbench-v2-leaderboard.csv", name) for name in ("overall", "arena_elo")
    )
    assert rank_agreement(ours, arena).spearman == pytest.approx(0.9294, abs=5e-5)


def test_gpt_4o_is_measured_against_imagenhubs_raters(shared):
    people, judge = defaultdict(list), {}
    for rater in (1, 2, 3):
        for row in csv.DictReader((shared / f"oracles/imagenhub-rater{rater}.tsv").open(), delimiter="\t"):
            for model in list(row)[1:]:
                people[model, row["uid"]].append(1 + 4 * json.loads(row[model])[0])
    for entry in map(json.loads, (shared / "oracles/viescore-gpt4o-editing.jsonl").open()):
        if entry["dim"] == "SC" and not entry.get("guessed"):  # VIEScore made those up.
            judge[entry["model"], entry["uid"]] = 1 + 0.4 * min(entry["score"])
    both = [(score, people[key]) for key, score in judge.items()]
    found, means = agreement_of(both), [np.mean(own) for _, own in both]
    assert found.outputs > 1400 and found.spearman == pytest.approx(spearmanr(list(judge.values()), means).statistic)
    assert agreement_of([(3, own) for own in people.values()]).people_alpha == pytest.approx(0.7198, abs=5e-5)


def test_validate_compares_with_a_reference_and_with_ratings(consumer_of):
    consumer = consumer_of("rubric")
    for model, quality in (("a", 100), ("b", 75), ("c", 25), ("d", 0)):
        consumer.add(model, quality)
    consumer.evaluate("--controls")
    (consumer.root / "arena.csv").write_text("Model;Place\nA;1\nB;3\nC;2\nD;4\nE;5")
    rows = [f"{model},{consumer.rows[0]['id']},{rating}" for model, rating in (("a", 5), ("a", 4), ("c", 2), ("d", 2))]
    (consumer.root / "people.csv").write_text("\n".join(["model,sample,rating", *rows]))
    found = consumer.run("validate", "--reference", "arena.csv", "--ratings", "people.csv")
    assert found["variance"] == 2.5 and found["gaps"] == 6
    assert found["reference"] == {"models": 4, "spearman": pytest.approx(0.8), "rank_error": 0.5, "unmatched": []}
    assert (found["ratings"]["outputs"], found["ratings"]["error"]) == (3, 0.5)
    (consumer.root / "arena.csv").write_text("model,elo\na,1200\nb,high")
    assert "arena.csv:3" in consumer.error("validate", "--reference", "arena.csv")
