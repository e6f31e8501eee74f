import json

import pytest

import editwright
from editwright.core.errors import EditwrightError
from editwright.evaluation.benchmarks.published import LAYOUTS
from editwright.evaluation.judging.dimensions import as_whole_judgements
from editwright.evaluation.judging.selection import choose_judges, departures
from editwright.evaluation.protocols.sheets import Answer
from support.batch_api import BatchApi
from support.endpoint import fails
from support.scoring import answering, fair_judge

OPTIONS = 'reasoning_effort = "low"\nimage_detail = "high"\nextra_body = { top_k = 20 }\n'
HEADERS = 'headers = { X-Team = "written-out-secret", X-Key = "Bearer ${GATEWAY}" }\n'


def judges_command(consumer, **blocks):
    """`blocks` has each model's further settings."""
    file = consumer.root / "judges.toml"
    url = consumer.endpoint.url
    file.write_text("".join(f'[[judges]]\nurl = "{url}"\nmodel = "{name}"\n{more}\n' for name, more in blocks.items()))
    return "evaluate", consumer.release, consumer.outputs, "--judges", file


def test_options_are_sent_asked_anew_and_shown_as_departures(consumer, endpoint):
    consumer.add("model", 100)
    plain = consumer.evaluate()
    assert set(plain["conditions"]["judges"][0]) == {"name", "brief", "temperature", "max_tokens"}
    assert set(endpoint.calls[-1].body) == {"model", "messages"}
    command = judges_command(consumer, **{"stand-in": OPTIONS})
    summary = consumer.run(*command)
    body = endpoint.calls[-1].body
    assert (summary["model_calls"], body["reasoning_effort"], body["top_k"]) == (6, "low", 20)
    assert {part["image_url"]["detail"] for part in body["messages"][0]["content"] if "image_url" in part} == {"high"}
    assert len(summary["overrides"]) == 3 and "`reasoning_effort` at low" in summary["overrides"][0]
    assert consumer.results().conditions.judges[0].options["extra_body"] == {"top_k": 20}
    assert consumer.run(*command)["model_calls"] == 0


def test_a_batch_carries_the_options(consumer, endpoint):
    consumer.add("model", 100)
    api = BatchApi(endpoint)
    sent = []
    serve = endpoint.other
    endpoint.other = lambda *request: sent.append(request) or serve(*request)
    (consumer.root / ".env").write_text("GATEWAY=from-env-secret")
    assert consumer.run(*judges_command(consumer, judge=OPTIONS + HEADERS), "--batch")["in_batches"] == 6, api
    _, _, headers, upload = sent[0]
    assert (headers["X-Team"], headers["X-Key"]) == ("written-out-secret", "Bearer from-env-secret")
    assert b'"top_k": 20' in upload and b'"detail": "high"' in upload and b"extra_body" not in upload


def test_headers_change_no_key_and_are_never_stored(consumer, endpoint):
    consumer.add("model", 100)
    consumer.evaluate()
    command = judges_command(consumer, **{"stand-in": HEADERS})
    assert "needs GATEWAY" in consumer.error(*command)
    (consumer.root / ".env").write_text("GATEWAY=from-env-secret")
    assert consumer.run(*command)["model_calls"] == 0
    consumer.add("other", 50)
    endpoint.script = lambda call: fails(400, "Bad: written-out-secret, from-env-secret")
    assert "Bad: [header], [header]" in json.dumps(consumer.run(*command))
    assert not [path for path in consumer.out.rglob("*") if path.is_file() and b"-secret" in path.read_bytes()]
    assert "HEADER_X_TEAM" in consumer.error("audit", consumer.out)


@pytest.mark.parametrize(
    "wrong", [{"extra_body": {"model": "x"}}, {"headers": {"X": "a\nsecret"}}, {"dimensions": "IF"}]
)
def test_wrong_settings_are_refused_without_quoting_a_header(wrong):
    with pytest.raises(EditwrightError) as error:
        editwright.Judge(model="m", **wrong)
    assert "secret" not in str(error.value)


def test_a_release_freezes_only_what_is_set(curator):
    curator.set(evaluate={"rank_by": "score"})
    curator.draft()
    before = json.loads((curator.release("--preview") / "manifest.json").read_text())
    assert set(before["judging"]["judges"][0]) == {"model", "hosted", "brief", "max_tokens", "temperature"}
    with (curator.root / "editwright.toml").open("a") as file:
        file.write(f'\n[[judges]]\nurl = "http://127.0.0.1:1/v1"\nmodel = "stand-in"\n{OPTIONS}{HEADERS}')
    text = (curator.release("--preview") / "manifest.json").read_text()
    after = json.loads(text)
    assert (before["format"], after["format"], after["judging"]["judges"][0]["image_detail"]) == (2, 3, "high")
    assert "X-Team" not in text


def test_marks_of_two_judges_make_one_score(consumer, endpoint):
    consumer.add("model", 100)
    endpoint.script = lambda call: answering(call, 2) if call.body["model"] == "harsh" else fair_judge(call)
    command = judges_command(
        consumer, fair='dimensions = ["execution", "preservation"]', harsh='dimensions = ["quality"]'
    )
    assert consumer.run(*command, "--dry-run")["usage"]["calls"] == 12
    summary = consumer.run(*command)
    assert summary["models"][0]["score"] == pytest.approx((0.7 * 5 + 0.15 * 1) / 0.85)
    assert all(("smears" in call.prompt) == (call.body["model"] == "harsh") for call in endpoint.calls[-12:])
    assert consumer.run(*command, "--dry-run")["usage"]["calls"] == 0


def test_each_dimension_is_compared_by_its_own_judge(consumer, endpoint):
    consumer.add("good", 100)
    consumer.add("bad", 20, consumer.rows[1:])
    general = 'dimensions = ["instruction following", "visual quality"]'
    command = (
        *judges_command(consumer, general=general, pvc='dimensions = ["visual consistency"]'),
        "--protocol",
        "pairwise",
    )
    assert consumer.run(*command, "--dry-run")["usage"]["calls"] == consumer.run(*command)["model_calls"] == 30
    votes = consumer.results().votes
    assert len(votes) == 36 and all((vote.judge == "pvc") == (vote.dimension == "visual consistency") for vote in votes)
    assert consumer.attempt("audit", consumer.out).code == 0
    narrowed = consumer.run(*command, "--dimension", "visual consistency")
    assert [judge["name"] for judge in narrowed["conditions"]["judges"]] == ["pvc"]


def test_an_uncovered_or_unknown_dimension_is_an_error_before_any_call(consumer, endpoint):
    consumer.add("model", 100)
    endpoint.calls.clear()
    assert 'covers "preservation", "quality"' in consumer.error(
        *judges_command(consumer, a='dimensions = ["execution"]')
    )
    assert "no dimension here" in consumer.error(*judges_command(consumer, a="", b='dimensions = ["qualty"]'))
    assert not endpoint.calls


def test_a_dimension_with_two_judges_counts_each_alike():
    def answer(judge, dimension):
        return Answer(judge, dimension, dimension, "?", "yes", 1, "yes", 1, judge)

    teams = {}
    for one in as_whole_judgements([answer("a", "IF"), answer("a", "VC"), answer("b", "VC")]):
        teams.setdefault(one.judge, []).append(one.evidence)
    assert list(teams.values()) == [["a", "a"], ["a", "b"]]


def test_one_url_gives_every_dimension_to_the_first_official_judge():
    intended = next(layout.judges for layout in LAYOUTS.values() if len(layout.judges) == 2)
    (alone,) = choose_judges(intended, (), ["http://127.0.0.1:1"])
    assert (alone.model, alone.dimensions) == ("gpt-4o", ())
    assert "gpt-4o on every dimension" in departures(intended, [alone])[0]
    both = choose_judges(intended, (), ["http://127.0.0.1:1", "http://127.0.0.1:2"])
    assert both[1].dimensions == ("visual consistency",) and not departures(intended, both)
