"""A second judge is compared with the first on the same outputs, and on no others."""

from pathlib import Path

import pytest

from support.photos import photo
from support.scoring import answering, fair_judge

COMPARE = ("old", "--against", "new")


def scores(times=1, **levels):
    return [(model, f"s{n}", times * (level + n / 10)) for model, level in levels.items() for n in range(8)]


def test_an_offset_on_another_scale_keeps_the_order_and_the_gaps(desk):
    desk.judge("old", scores(a=6, b=3))
    desk.judge("new", scores(10, a=7, b=4), scale=(0, 100))
    found = desk.validate(*COMPARE)["second_judge"]
    (overall,) = found["scores"]
    assert (found["scale"], overall["bias"]["value"], overall["scatter"]["value"]) == ("0 to 10", 1, 0)
    assert found["order"]["kept"] == [["a", "b"]] and found["by_name"] == 16
    for words in ("scores higher by 1.00", "order of the 2 models is the same", "not shown to favour", "name alone"):
        assert words in desk.text


def test_gaps_that_are_lost_reversed_and_gained_are_named(desk):
    desk.judge("old", scores(a=8, b=6, c=2, d=2))
    desk.judge("new", scores(a=6, b=8, c=6, d=1))
    order = desk.validate(*COMPARE)["second_judge"]["order"]
    assert (order["reversed"], order["lost"], order["gained"]) == ([["a", "b"]], [["a", "c"]], [["c", "d"]])
    assert "survive: 3 of the first judge's 5" in desk.text and "Reversed by the second judge: a over b" in desk.text


def test_other_images_instructions_and_models_are_left_out_and_counted(desk):
    Path("outputs/a").mkdir(parents=True)
    for number in range(8):
        photo(number + 20, (64, 64)).save(f"outputs/a/s{number}.png")
    desk.judge("old", scores(a=5), outputs="outputs")
    photo(40, (64, 64)).save("outputs/a/s0.png")
    Path("other.csv").write_text(Path("samples.csv").read_text().replace("s1.png,Edit.", "s1.png,Erase."))
    changed = [("a", "s0", 0), ("a", "s1", 0), *scores(a=5, b=1)[2:]]
    desk.judge("new", changed, outputs="outputs", samples="other.csv")
    found = desk.validate(*COMPARE)["second_judge"]
    assert (found["outputs"], found["by_name"], sorted(found["left_out"].values())) == (6, 0, [1, 1, 8])
    assert found["scores"][0]["bias"]["value"] == 0 and "Left out 1 whose image differs" in desk.text


def test_results_that_share_no_output_are_refused(desk):
    desk.judge("old", scores(a=5))
    desk.judge("new", scores(b=5))
    assert "share no scored output: 16 that only one judge scored" in desk.refusal(*COMPARE)


@pytest.mark.parametrize("protocol", ["rubric", "pairwise"])
def test_two_judges_of_a_release_are_compared_without_its_controls(consumer_of, endpoint, protocol):
    consumer = consumer_of(protocol)
    consumer.add("good", 100)
    consumer.add("poor", 25)
    consumer.evaluate("--controls", "--out", "old")
    endpoint.script = fair_judge if protocol == "pairwise" else lambda call: answering(call, 5)
    consumer.evaluate("--controls", "--out", "new", "--judge-model", "successor")
    found = consumer.run("validate", *COMPARE)["second_judge"]
    assert found["same_rules"] and not found["left_out"] and found["order"]["first"] == ["good", "poor"]
    offsets = {entry["dimension"]: entry["bias"]["value"] for entry in found["scores"]}
    if protocol == "pairwise":
        assert not offsets and "no offset or scatter" in consumer.attempt("validate", *COMPARE).out
    else:
        assert len(offsets) > 1 and set(offsets.values()) == {1.5}


def test_averaging_gpt_4os_marks_lifts_the_editor_that_changes_least(imagenhub):
    found = imagenhub.validate("viescore", "--against", "mean")["second_judge"]
    order = found["order"]
    assert (order["first"].index("Text2Live"), order["second"].index("Text2Live")) == (7, 2)
    assert len(order["kept"]) == 17 and {worse for _, worse in order["reversed"]} == {"Text2Live"}
    assert found["scores"][0]["bias"]["value"] == pytest.approx(2.80, abs=0.005)
