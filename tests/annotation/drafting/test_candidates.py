import json
import time

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.annotation.drafting.languages import language_fault
from editwright.core.samples.image_numbers import image_numbers
from editwright.core.samples.records import Question
from editwright.evaluation.protocols.reasoning import Reasoning
from support.curator import Curator, rows_of, task
from support.endpoint import CHECKLIST, candidate, says, usual_reply


def proposing(*texts, **changes):
    return says(json.dumps({"candidates": [candidate(instructions={"en": text}, **changes) for text in texts]}))


def instructions(curator):
    with curator.open() as project:
        return {
            s.id: project.ledger.current(s).content.instructions["en"] for s in project.ledger.samples() if s.revision
        }


def test_the_most_different_candidate_is_kept_whichever_reply_comes_first(tmp_path, tiny_embedder, endpoint):
    texts = ["Paint the shape green.", "Paint the shape green, please.", "Shrink the square.", "Add a dotted border."]
    found = []
    for slowest in (1, 6):
        curator = Curator(tmp_path / str(slowest), tiny_embedder, endpoint.url)
        curator.set(draft={"candidates": 4})
        endpoint.script = lambda call, s=slowest: (
            call.is_draft and (time.sleep(0.3 - 0.05 * abs(call.photo - s)) or proposing(*texts))
        )
        curator.draft()
        found.append(instructions(curator))
    assert found[0] == found[1] and set(found[0].values()) == {texts[0], *texts[2:]}


def test_a_near_duplicate_is_sent_back_and_then_replaced(curator, endpoint):
    curator.set_tasks(task(quota=2))
    curator.set(collect={"max_picks_factor": 2}, draft={"reasks": 1})
    endpoint.script = lambda call: call.is_draft and proposing("Paint the shape green" + "!" * call.photo)
    result = curator.draft()
    assert (result["drafted"], result["skipped"], sum(call.is_draft for call in endpoint.calls)) == (1, 3, 7)
    assert all("too like another sample's" in s.reason for s in curator.sample_statuses() if not s.live)


@pytest.mark.parametrize(("answer", "fault"), [("no", "image 1 does not show a unicorn"), ("yes", "already true")])
def test_a_candidate_that_the_image_contradicts_is_redrafted(curator, endpoint, answer, fault):
    def script(call):
        if call.is_draft and len(call.body["messages"]) == 1:
            return proposing("Remove the unicorn.", needs=[{"thing": "a unicorn"}])
        if call.kind == "verify" and "unicorn" in call.prompt:
            return says(json.dumps({"Q2": answer.title() + ".", "q1": answer == "yes"}))

    endpoint.script = script
    assert curator.draft()["drafted"] == 3 and "unicorn" not in str(instructions(curator))
    assert sum(fault in str(call.body["messages"][2:]) for call in endpoint.calls) == 3


def test_several_images_must_be_named_by_number(curator, endpoint):
    curator.set_tasks(task(quota=1, images=3))
    endpoint.script = lambda call: call.is_draft and proposing("Put the hat from image 2 on him.")
    curator.run("collect")
    assert "does not refer to image 3" in curator.error("draft")


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("Put the hat from image 3 on Image 1.", {1, 3}),
        ("Merge images 1, 2 and 4.", {1, 2, 4}),
        ("Set the cup from image 2, 3 cm to the left.", {2}),
        ("Enlarge the image 2x, or the picture 3 times.", set()),
        ("把图二的猫放进第一张图，参考图片3", {1, 2, 3}),
        ("让它和原图一样", set()),
    ],
)
def test_image_numbers_are_read(text, numbers):
    assert image_numbers(text) == numbers


def test_quoted_text_may_be_in_another_language():
    assert not language_fault(
        {"en": "Write “欢迎光临我们的商店” on the sign.", "zh": "在招牌上写“Welcome to our shop”。"}
    )
    assert language_fault({"de": "Remove the dog from the garden.", "en": "Remove the dog."})


@pytest.mark.parametrize(
    ("protocol", "checklist", "fault"),
    [
        ("checklist", CHECKLIST, "5 or more questions for IF and VC and VQ"),
        ("reasoning", CHECKLIST, "all of dimension R"),
        ("atomic", [*CHECKLIST, CHECKLIST[0] | {"question": "Is the big shape now green?"}], "overlap"),
        ("rubric", [*CHECKLIST[1:], CHECKLIST[0] | {"weight": 9}], "1, 2 or 3"),
        ("pairwise", [*CHECKLIST, {"dimension": "IF", "question": "Hm?"}], "`expected`"),
    ],
)
def test_a_checklist_that_does_not_suit_its_protocol_goes_back(curator, endpoint, protocol, checklist, fault):
    curator.set_tasks(task(quota=1, protocol=protocol))
    endpoint.script = lambda call: (
        call.kind == "checklist" and len(call.body["messages"]) == 1 and says(json.dumps({"checklist": checklist}))
    )
    assert curator.draft()["drafted"] == 1 and fault in endpoint.calls[-2].body["messages"][2]["content"]


@given(st.lists(st.floats(0.01, 100), min_size=2, max_size=12))
def test_reasoning_weights_add_up_to_one(weights):
    checklist = Reasoning.reweighted([Question(dimension="R", question="Right?", weight=w) for w in weights])
    assert sum(item.weight for item in checklist) == pytest.approx(1, abs=1e-9)
    assert not Reasoning.scoring_fault(checklist)


def test_two_images_two_languages_and_a_target_survive_review_and_loading(curator, endpoint, load):
    from support.photos import number_of, photo

    (curator.root / "photos/goals").mkdir()
    for number in range(1, 7):
        photo(number).save(curator.root / f"photos/goals/{number}.png")  # As like its source as a target can be.
    (curator.root / "photos/metadata.csv").write_text(
        "file_name,target\n" + "".join(f"photo-{n}.jpg,goals\\{n}.png\n" for n in range(1, 7))
    )
    curator.set(languages=["en", "zh"])
    curator.set_tasks(
        task("pair", 1, images=2, target="none"),
        task("think", 1, protocol="reasoning", implicit=True, target="required"),
    )
    assert curator.run("collect")["files"]["duplicate"] == 0
    curator.run("draft")
    assert [len(call.images) for call in endpoint.calls if "wanted result" in call.prompt] == [2, 2]
    curator.run("review")
    curator.fill(
        {"verdict": "fix", "instruction_zh": "把图2的形状放进图1。", "instruction_en": "Copy the shape in image 2."},
        {"verdict": "fix", "checklist": "R | 0.5 | yes | Right?"},
    )
    assert "must add up to 1" in curator.error("review", "--reviewer", "first")
    curator.fill({"checklist": "R | 1 | yes | Right?", "rationale": "Grass is green."}, {})
    curator.run("review", "--reviewer", "first")
    curator.accept_all("second")
    pair, think = load(curator.release())
    assert len(pair["source_images"]) == 2 and pair["target_image"] is None and not pair["explicit_instructions"]
    assert (
        pair["instructions"][1] == {"language": "zh", "text": "把图2的形状放进图1。"}
        and "image 2" in pair["instruction"]
    )
    assert number_of(think["target_image"]) == number_of(think["source_images"][0])
    assert (think["rationale"], think["consistency"], len(think["explicit_instructions"])) == (
        "Grass is green.",
        "local",
        2,
    )


def test_a_curator_can_override_any_prompt(curator, endpoint):
    curator.draft()
    assert all(path is None for path in curator.run("prompts")["prompts"].values())
    file = curator.root / curator.run("prompts", "checklist")["prompts"]["checklist"]
    assert curator.run("draft")["drafted"] == 0
    file.write_text(file.read_text() + "Mind the {{ colour }}.")
    assert "prompts/checklist.txt: 'colour' is undefined" in curator.error("draft")
    file.write_text(file.read_text().replace("colour", "task.id"))
    endpoint.script = lambda call: says(usual_reply(call).replace("smears", "streaks"))
    assert curator.run("draft")["model_calls"] == 3 and endpoint.calls[-1].prompt.endswith("Mind the recolour.")
    assert "streaks" in rows_of(curator.release("--preview"))[0]["checklist"][2]["question"]
    file.rename(file.with_stem("cheklist"))
    assert "Did you mean `checklist`?" in curator.error("draft")
