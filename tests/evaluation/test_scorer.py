"""Scoring images in memory."""

import pytest

import editwright
from editwright import EditwrightError, Judge, Scorer
from support.endpoint import Response, says
from support.photos import photo
from support.scoring import edited, source_of


@pytest.fixture
def scorer_of(researcher, endpoint):
    rows = [f"{number},{number}.png,{number}-right.png,Edit {number}." for number in range(1, 7)]
    table = researcher.write("samples.csv", "\n".join(["id,image,target,instruction", *rows]))
    for number in range(1, 7):
        researcher.image(f"{number}.png", number)
        researcher.image(f"{number}-right.png", number, 100)
    researcher.judge_by(lambda quality, text: (quality or 0) // 10)
    judges = [Judge(url=endpoint.url, model="m")]
    return lambda **options: Scorer(table, judges=judges, project=researcher.root, **options)


@pytest.mark.parametrize("protocol", ["checklist", "rubric", "reasoning", "atomic"])
def test_it_gives_the_scores_of_evaluate_and_shares_its_replies(consumer_of, endpoint, protocol):
    consumer = consumer_of(protocol)
    consumer.add("m", 50)
    consumer.evaluate()
    calls = len(endpoint.calls)
    judge = Judge(url=endpoint.url, model=consumer.results().conditions.judges[0].name)
    with Scorer(consumer.release, out=consumer.out, judges=[judge]) as scorer:
        results = scorer.score_batch(
            [row["id"] for row in consumer.rows], [edited(source_of(row), 50) for row in consumer.rows]
        )
    rows = consumer.results().by_model["m"]
    assert [(one.score, one.effective) for one in results] == [
        (rows[one.sample].score, rows[one.sample].effect.effective) for one in results
    ]
    assert len(endpoint.calls) == calls and all(consumer.results().image(row.output) for row in rows.values())


def test_a_batch_keeps_its_order_may_repeat_a_sample_and_leaves_no_image_behind(scorer_of, researcher):
    with scorer_of() as scorer:
        before = set(researcher.out.rglob("*.jpg"))
        images = [edited(photo(2), 30), edited(photo(1), 100).convert("RGBA"), edited(photo(2), 80), photo(2)]
        results = scorer.score_batch(["2", 1, "2", "2"], images)
        assert [one.score for one in results] == pytest.approx([3, 10, 8, 0]) and results[3].flag == "no-op"
        calls = scorer.usage.calls
        assert scorer.score("2", images[2]) == results[2] and scorer.usage.calls == calls > 0
        assert set(researcher.out.rglob("*.jpg")) == before and scorer.score_batch([], []) == []


def test_a_failed_judge_gives_no_number_and_is_asked_again_on_the_next_call(scorer_of, endpoint):
    working, endpoint.script = endpoint.script, lambda call: says("Lovely.")
    ids = [number for number in range(1, 7) for _ in range(3)]
    images = [edited(photo(id), 10 * (place % 3) + 50) for place, id in enumerate(ids)]
    with scorer_of() as scorer:
        failed = scorer.score_batch(ids, images)
        assert {(one.score, one.effective, one.passed) for one in failed} == {(None, None, None)}
        assert all(one.reason for one in failed)
        endpoint.script = working
        assert [one.score for one in scorer.score_batch(ids, images)] == pytest.approx([5, 6, 7] * 6)


def test_after_an_error_the_next_call_is_sent(scorer_of, endpoint):
    working, endpoint.script = endpoint.script, lambda call: Response("{}", 401)
    with scorer_of() as scorer:
        with pytest.raises(EditwrightError):
            scorer.score(1, edited(photo(1), 50))
        endpoint.script = working
        assert scorer.score(1, edited(photo(1), 50)).score == pytest.approx(5)


def test_a_budget_holds_over_all_calls(scorer_of, endpoint):
    with scorer_of(budget=2) as scorer:
        assert scorer.score(1, edited(photo(1), 50)).score == pytest.approx(5)
        late = scorer.score(2, edited(photo(2), 50))
    assert late.score is None and "budget" in late.reason and len(endpoint.calls) == 2


def test_under_exact_no_judge_is_asked(scorer_of, endpoint):
    with scorer_of(protocol="exact") as scorer:
        sample = next(scorer.samples())
        assert scorer.score(sample.id, edited(sample.source_images[0], 100)).passed
        assert scorer.score(sample.id, sample.source_images[0]).effective == 0
    assert sample.instruction == "Edit 1." and not endpoint.calls


def test_misuse_is_named(scorer_of):
    with pytest.raises(EditwrightError, match='protocol="rubric"'):
        scorer_of(protocol="pairwise")
    with scorer_of() as scorer:
        with pytest.raises(EditwrightError, match='no sample "77"'):
            scorer.score(77, photo(1))
        with pytest.raises(EditwrightError, match="2 ids and 1 images"):
            scorer.score_batch([1, 2], [photo(1)])
        with pytest.raises(EditwrightError, match="`image` takes"):
            scorer.score(1, "1.png")
    with pytest.raises(EditwrightError, match="closed"):
        scorer.score(1, photo(1))
    assert "Scorer" in dir(editwright)
