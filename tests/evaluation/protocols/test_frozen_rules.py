"""Scoring takes its wording and thresholds from the manifest, and a manifest without them means what it always did."""

import json

import pytest

from editwright.evaluation.protocols.reasoning import Reasoning
from editwright.evaluation.protocols.wording import Wording
from editwright.release.contents.manifest import hash_of
from support.curator import task
from support.endpoint import says
from support.scoring import answering, fair_judge


def edit_manifest(release, change):
    manifest = json.loads((release / "manifest.json").read_text())
    change(manifest)
    (release / "manifest.json").write_text(json.dumps(manifest | {"hash": hash_of(manifest)}))


def as_format_1(manifest):
    manifest["format"] = 1
    for key in ("wording", "questions", "strict_pass_above"):
        del manifest["protocols"]["reasoning"][key]


def test_an_edited_wording_is_what_the_judge_gets(consumer_of, endpoint):
    consumer = consumer_of("reasoning")

    def reword(manifest):
        rules = manifest["protocols"]["reasoning"]
        rules["questions"] |= {"readability": "Can a pupil read it?", "local_consistency": "Is the rest kept?"}
        rules["wording"] |= {"legend": "Picture $number: $role.", "only_source": "the original", "no_list": "no list"}

    edit_manifest(consumer.release, reword)
    consumer.add("model", 100, consumer.rows[:1])
    endpoint.script = lambda call: fair_judge(call) if "no list" in json.dumps(call.body) else says("{}")
    consumer.evaluate()
    sent = json.dumps([call.body for call in endpoint.calls])
    for words in ("r1: Can a pupil read it?", "c1: Is the rest kept?", "Picture 1: the original.", "no list"):
        assert words in sent
    assert "clear and readable" not in sent


def test_an_edited_hint_is_what_the_judge_gets(consumer_of, endpoint):
    consumer = consumer_of("rubric")
    edit_manifest(consumer.release, lambda m: m["protocols"]["rubric"]["wording"].update(hint="$expected to $question"))
    consumer.add("model", 100, consumer.rows[:1])
    consumer.evaluate()
    first = consumer.rows[0]["checklist"][0]
    assert f"- {first['expected']} to {first['question']}" in endpoint.calls[-1].prompt


def test_an_edited_threshold_decides_the_strict_pass(consumer_of, endpoint):
    consumer = consumer_of("reasoning")
    consumer.add("model", 100)
    endpoint.script = lambda call: answering(call, lambda id, text: {"c1": 2, "r1": 2, "q1": "no"}.get(id, "yes"))

    def strict_pass():
        return consumer.evaluate()["leaderboards"][0]["models"][0]["dimensions"]["strict pass"]

    assert strict_pass() == 0
    edit_manifest(consumer.release, lambda m: m["protocols"]["reasoning"].update(strict_pass_above=0.01))
    assert strict_pass() == 100


def test_a_manifest_of_format_1_asks_the_same_and_has_the_same_rules_hash(consumer_of):
    consumer = consumer_of("reasoning")
    consumer.add("model", 100)
    new = consumer.evaluate()
    edit_manifest(consumer.release, as_format_1)
    old = consumer.evaluate()
    assert (old["model_calls"], old["models"]) == (0, new["models"])
    assert old["conditions"]["rules"] == new["conditions"]["rules"]


def test_a_rule_that_the_protocol_does_not_know_is_refused(consumer, endpoint):
    consumer.add("model", 100)
    edit_manifest(consumer.release, lambda manifest: manifest["protocols"]["atomic"].update(bonus=1))
    assert "`bonus` is not a known key" in consumer.error("evaluate", consumer.release, "--judge-url", endpoint.url)


@pytest.mark.parametrize(
    ("reworded", "version", "scoring"), [(False, "v1.1.0", []), (True, "v2.0.0", ["the reasoning protocol"])]
)
def test_new_keys_are_a_scoring_change_only_if_their_values_are_new(curator, monkeypatch, reworded, version, scoring):
    curator.set(evaluate={"rank_by": "score"})
    curator.set_tasks(task(quota=2, protocol="reasoning"))
    curator.draft()
    curator.accept_all()
    edit_manifest(curator.release(), as_format_1)
    assert not curator.run("release")["written"]
    if reworded:
        current = Reasoning.current
        changed = {"wording": Wording(target="the answer")}
        monkeypatch.setattr(Reasoning, "current", lambda prompts: current(prompts).model_copy(update=changed))
    curator.set_tasks(task(quota=3, protocol="reasoning"))
    curator.draft()
    curator.accept_all()
    release = curator.release()
    # An Editwright that reads only format 1 would ignore the wording, so it must refuse the release.
    assert (release.name, json.loads((release / "manifest.json").read_text())["format"]) == (version, 2)
    assert curator.run("diff", "v1.0.0", version)["scoring"] == scoring
