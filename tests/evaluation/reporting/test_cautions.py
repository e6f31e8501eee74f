from editwright.core.settings import EMBEDDED_VLM
from editwright.evaluation.reporting.cautions import judge_cautions
from support.photos import photo
from support.scoring import edited, source_of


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


def test_the_embedded_judges_measured_weaknesses_are_named():
    said = " ".join(judge_cautions([f"{EMBEDDED_VLM}@0123"], ["atomic", "rubric"]))
    assert "too weak for the rubric protocol" in said and "near chance" in said
    assert not list(judge_cautions(["a-large-model"], ["rubric"]))
