import pytest

from editwright.curation.fitting.kinds import common_phrases, headings, phrases_of, prompts_in
from editwright.curation.fitting.queries import query_of
from editwright.evaluation.protocols import PROTOCOLS
from editwright.taxonomy.tree import load_taxonomy, presets


@pytest.mark.parametrize(
    "prompt", ["an animal", "Animals", "A photo of an animal.", "pictures of  animals", "one animal"]
)
def test_a_kind_stands_for_its_phrases_however_it_is_typed(prompt):
    assert {"a dog", "a bird", "an insect"} < set(phrases_of([prompt]))


def test_alternatives_are_split_only_if_each_is_known():
    assert phrases_of(["a photo of a snake or lizard"]) == ("a snake", "a lizard")
    assert phrases_of(["a red or blue car", "一只狗"]) == ("a red or blue car", "一只狗")


@pytest.mark.parametrize(
    ("sentence", "prompts"),
    [
        ("A chart with readable values.", ("a chart",)),
        ("A scene with room for one more thing.", ("a scene",)),
        ("A photo of a dog that is running.", ("a dog",)),
        ("A puzzle, a game board, a clock or a sum.", ("a puzzle", "a game board", "a clock", "a sum")),
        ("One person or animal, seen clearly.", ("one person", "animal")),
        ("An image with legible text.", ("a picture with text",)),
        ("A photo with a dog.", ("a dog",)),
        ("An image with a red bus in it.", ("a red bus",)),
        ("A photo with a recognisable subject.", ("a subject",)),
        ("Several things of one kind.", ("an object",)),
        ("Any image that someone might want changed.", ()),
    ],
)
def test_a_sentence_gives_the_things_that_it_is_about(sentence, prompts):
    assert prompts_in(sentence) == prompts


def test_every_heading_ends_in_phrases():
    assert all(phrases_of([heading]) and set(phrases_of([heading])) <= set(common_phrases()) for heading in headings())


@pytest.mark.parametrize("preset", presets())
def test_every_image_of_a_preset_has_short_queries_and_something_to_avoid(preset):
    for task in load_taxonomy(presets()[preset], PROTOCOLS):
        for slot, rules in enumerate(task.roles or [task.pool]):
            assert rules.prompts and rules.avoid, task.id
            assert max(len(prompt.split()) for prompt in rules.prompts) <= 7, task.id
            query = query_of(task, slot, without_people=False)
            assert set(query.wanted) - set(query.avoided), task.id
