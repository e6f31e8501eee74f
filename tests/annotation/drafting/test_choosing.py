import json
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.annotation.drafting.choosing import Contender, merit
from editwright.annotation.drafting.coverage import shortfalls
from editwright.core.samples.records import DIFFICULTIES, Challenge, Proposal
from editwright.core.samples.tasks import Task
from support.curator import task
from support.endpoint import CHECKLIST, candidate, questions_in, rating, says
from support.photos import write_photos

VERBS = ["Remove", "Mirror", "Stack"]


def drafts(curator):
    with curator.open() as project:
        return [project.ledger.current(sample) for sample in project.ledger.samples() if sample.revision]


def rating_them(*changes):
    """Three candidates for each photo, and the critic's word on each."""

    def script(call):
        if call.is_draft:
            texts = [candidate(call.photo)["instructions"]["en"].replace("Paint", verb) for verb in VERBS]
            return says(json.dumps({"candidates": [candidate(instructions={"en": text}) for text in texts]}))
        if call.kind == "critic":
            return says(json.dumps([rating(number, **change) for number, change in enumerate(changes, 1)]))

    return script


def verbs(proposals):
    return [proposal.instruction.split()[0] for proposal in proposals]


def test_the_best_rated_is_kept_with_its_challenge_and_the_others_in_order(curator, endpoint):
    best = {"difficulty": "Hard", "why": "Two are hidden.", "skills": "Counting, magic, occlusion"}
    endpoint.script = rating_them({"unambiguous": 3}, {"fits": 4, "difficulty": "hard"}, best)
    curator.draft()
    for draft in drafts(curator):
        assert verbs([draft.content, *draft.alternatives]) == ["Stack", "Mirror", "Remove"]
        assert draft.content.challenge == Challenge(
            difficulty="hard", why="Two are hidden.", skills=("counting", "occlusion")
        )
    assert all(len(call.images) == 1 for call in endpoint.calls)
    assert Counter(call.kind for call in endpoint.calls if call.photo == endpoint.calls[0].photo) == {
        "short": 2,
        "propose": 1,
        "verify": 1,
        "critic": 1,
        "checklist": 1,
        "untouched": 1,
    }


@pytest.mark.parametrize(
    ("mix", "expected"),
    [({}, {"easy": 2, "medium": 4, "hard": 4}), ({"easy": 0, "medium": 1, "hard": 4}, {"medium": 2, "hard": 8})],
)
def test_a_task_reaches_its_mix_of_difficulties(curator, endpoint, mix, expected):
    write_photos(curator.root / "photos", range(7, 13))
    curator.set_tasks(task(quota=10, difficulty=mix))
    endpoint.script = rating_them(*({"difficulty": level} for level in DIFFICULTIES))
    curator.draft()
    assert Counter(draft.content.difficulty for draft in drafts(curator)) == expected


@given(st.fixed_dictionaries(dict.fromkeys(DIFFICULTIES, st.integers(0, 9))).filter(lambda mix: any(mix.values())))
def test_with_every_difficulty_on_offer_a_mix_is_never_far_off(mix):
    wanted = Task(**task(difficulty=mix), subset="main", category="All")
    offer = [
        Contender(Proposal(instructions={"en": "x"}, challenge=Challenge(difficulty=d)), [5]) for d in DIFFICULTIES
    ]
    kept = []
    for count in range(1, 30):
        lacking = shortfalls(wanted, kept)
        kept.append(max(offer, key=lambda contender: merit(contender, lacking, 0)).proposal)
        counts = Counter(proposal.challenge.difficulty for proposal in kept)
        assert all(abs(counts[level] - count * mix[level] / sum(mix.values())) < 1.01 for level in mix)


def test_a_flawed_hard_candidate_does_not_beat_a_sound_one(curator, endpoint):
    curator.set_tasks(task(difficulty={"hard": 1}))
    endpoint.script = rating_them({"difficulty": "easy"}, {"difficulty": "hard", "feasible": 3}, {"fits": 2})
    curator.draft()
    assert all(verbs([draft.content, *draft.alternatives]) == ["Remove", "Mirror"] for draft in drafts(curator))


def test_when_the_critic_rules_all_out_the_drafter_is_told_why(curator, endpoint):
    endpoint.script = rating_them(*[{"unambiguous": 1, "weakness": "There are two."}] * 3)
    curator.run("collect")
    assert "it is ambiguous (There are two)" in curator.error("draft")


@pytest.mark.parametrize("reply", ["Lovely.", json.dumps([rating(1, fits=11)]), json.dumps([rating(2)])])
def test_a_critic_that_fails_invents_nothing_and_is_reported(curator, endpoint, reply):
    endpoint.script = lambda call: call.kind == "critic" and says(reply)
    curator.run("collect")
    assert "the critic gave no valid reply for 3 samples" in curator.attempt("draft").err
    assert [draft.content.challenge for draft in drafts(curator)] == [None] * 3
    assert all("without a rating" in draft.flag for draft in drafts(curator))


def test_without_a_critic_the_drafters_own_difficulty_stands(curator, endpoint):
    curator.set(draft={"critic": False})
    endpoint.script = lambda call: call.is_draft and says(json.dumps([candidate(call.photo, difficulty="Easy")]))
    curator.draft()
    assert [draft.content.difficulty for draft in drafts(curator)] == ["easy"] * 3
    assert not any(call.kind == "critic" for call in endpoint.calls)


def test_languages_that_differ_in_a_number_never_reach_a_reviewer(curator, endpoint):
    curator.set(languages=["en", "zh"])
    wrong = candidate(instructions={"en": "Leave nine of the squares.", "zh": "只保留七个方块。"})
    endpoint.script = lambda call: call.is_draft and len(call.body["messages"]) == 1 and says(json.dumps([wrong]))
    assert curator.draft()["drafted"] == 3 and "nine" not in str(drafts(curator))
    assert any("instruction_en has 9, and instruction_zh has 7" in str(call.body) for call in endpoint.calls)


def test_later_samples_are_shown_what_the_task_has_even_after_a_budget_ran_out(curator, endpoint):
    curator.set_tasks(task(quota=6))
    curator.set(vlm={"concurrency": 1})
    curator.run("collect")
    assert curator.run("draft", "--budget", 4 * 7 + 2)["drafted"] == 4
    first = [draft.content.instruction for draft in drafts(curator)]
    curator.run("draft", "--budget", 100)
    prompt = [call.prompt for call in endpoint.calls if call.is_draft][-1]
    assert all(text in prompt for text in first) and "layout (4)" in prompt and "most in need of hard" in prompt


@pytest.mark.parametrize(
    ("settings", "text", "reply"),
    [
        ({"images": 2}, "Redraw image 1 in the style of image 2.", {}),
        ({}, "Colourise this photo.", {"formulaic": True}),
        ({"examples": ["Colourise this photo."]}, "Colourise this photo.", {}),
        ({}, "Change the colour of the tall ceramic vase that stands on the left of the wooden shelf to {}.", {}),
    ],
)
def test_formulaic_wording_is_no_repeat(curator, endpoint, settings, text, reply):
    curator.set_tasks(task(**settings))
    colours = ["red", "tan", "jet", "ash", "sky", "fir"]

    def script(call):
        proposed = candidate(instructions={"en": text.format(colours[call.photo - 1])})
        return call.is_draft and says(json.dumps(reply | {"candidates": [proposed]}))

    endpoint.script = script
    result = curator.draft()
    assert (result["drafted"], result["skipped"], sum(call.is_draft for call in endpoint.calls)) == (3, 0, 3)


FREE = {"dimension": "IF", "question": "Was a second shape added?", "expected": "no", "weight": 1}


def test_a_question_that_the_untouched_source_passes_counts_as_consistency(curator, endpoint):
    endpoint.script = lambda call: call.kind == "checklist" and says(json.dumps([*CHECKLIST, FREE]))
    curator.draft()
    dimensions = [[item.dimension for item in draft.content.checklist] for draft in drafts(curator)]
    assert dimensions == [["IF", "VC", "VQ", "VC"]] * 3
    asked = next(call for call in endpoint.calls if call.kind == "untouched")
    assert list(questions_in(asked).values()) == ["Is the shape green?", FREE["question"]]
    assert "Paint" not in asked.prompt


def test_a_checklist_with_too_little_left_is_written_again(curator, endpoint):
    curator.set_tasks(task(quota=1))
    endpoint.script = lambda call: (
        call.kind == "checklist" and len(call.body["messages"]) == 1 and says(json.dumps([FREE, *CHECKLIST[1:]]))
    )
    curator.draft()
    assert drafts(curator)[0].content.checklist[0].question == "Is the shape green?"
    assert f'not edited at all passes "{FREE["question"]}"' in endpoint.calls[-2].body["messages"][2]["content"]


@pytest.mark.parametrize(
    ("settings", "fault"),
    [
        ({"difficulty": {"hard": 0}}, "every share under `difficulty` is 0"),
        ({"difficulty": {"tough": 1}}, "'easy', 'medium' or 'hard'"),
        ({"difficulty": {"hard": 1}, "families": ["maze"]}, "whatever `difficulty` says"),
    ],
)
def test_a_mix_that_cannot_hold_is_named(curator, settings, fault):
    curator.set_tasks(task(**settings))
    assert fault in curator.error("taxonomy")
