from support.curator import rows_of
from support.photos import number_of
from support.scoring import Consumer, answering, fair_judge, source_of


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
