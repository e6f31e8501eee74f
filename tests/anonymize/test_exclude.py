import pytest

from editwright.core.models import Reply
from support.curator import rows_of, task
from support.endpoint import fails, says


@pytest.mark.parametrize(
    ("response", "reason"),
    [
        (says("Yes, a man."), "held back: the model sees a person"),
        (says("Hard to say"), "cannot rule out a person"),
        (says("No idea."), "cannot rule out a person"),
        (says(None, refusal="policy"), "cannot rule out a person"),
        (fails(500), "anonymize: failed: HTTP 500"),
    ],
)
def test_only_a_clear_no_lets_an_image_out(curator, endpoint, response, reason):
    curator.set_tasks(task(quota=3, images=2))
    curator.draft()
    curator.run("anonymize")
    curator.set(vlm={"model": "sharper-eyes"})
    assert "3 not through stage 5" in curator.error("release", "--preview")
    endpoint.script = lambda call: response if call.photo == 4 else None
    rows = rows_of(curator.release("--preview"))
    history = curator.why("photo-4.jpg")
    assert reason in history and len(rows) == 2 and not any(row["id"] in history for row in rows)


def test_stage_5_reuses_the_answers_that_drafting_got(curator):
    curator.draft()
    result = curator.run("anonymize")
    assert (result["passed"], result["model_calls"]) == (3, 0)


def test_a_hesitant_no_is_not_a_no():
    assert [Reply("No.", p_yes=odds).yes_or_no() for odds in (0.02, 0.4)] == ["no", None]
