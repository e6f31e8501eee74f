import csv
import json
from collections import defaultdict

import numpy as np
import pytest
from scipy.stats import spearmanr

from editwright.evaluation.validation.ratings import Rated
from editwright.evaluation.validation.validity import rating_agreement


def agreement_of(both):
    return rating_agreement([Rated("m", "photo", score, own, [""] * len(own)) for score, own in both])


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
