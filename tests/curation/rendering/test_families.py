"""What holds for every family."""

import re
from random import Random

import pytest

from editwright.curation.rendering.families import built_in, family_named
from editwright.curation.rendering.samples import render_sample
from editwright.evaluation.protocols import PROTOCOLS
from support.solvers import solver_of

pytestmark = pytest.mark.parametrize("name", built_in())


def pictures_of(sample):
    return [image.tobytes() for image in (*sample.sources, sample.target, *sample.near_misses)]


def test_another_method_finds_the_same_answer_and_no_other(name):
    family = family_named(name)
    problems = [family.problem(Random(seed), seed % 3) for seed in range(45)]
    solved = [problem for problem in problems if problem]
    assert family.name == name and len(solved) >= 6
    for problem in solved:
        assert solver_of(family)(problem.before) == [problem.after]


def test_at_each_difficulty_a_sample_is_whole_and_all_its_pictures_differ(name):
    """A sample is returned only if no text overlaps anything and nothing is cut off."""
    for number in range(3):
        sample = render_sample(family_named(name), 0, number)
        pictures = pictures_of(sample)
        assert len(set(pictures)) == len(pictures) and len(sample.near_misses) >= 2
        assert len(sample.problem.wordings) >= 2 and sample.rationale and sample.tries <= 40
        for english, chinese in sample.problem.wordings:
            assert re.search("[一-鿿]", chinese) and english[0].isupper() and english[-1] in '.?"”'
        assert len(sample.checklist) >= 2 and not PROTOCOLS["reasoning"].scoring_fault(sample.checklist)


def test_a_seed_gives_the_same_bytes_again_and_another_seed_others(name):
    first, again, other = (render_sample(family_named(name), seed, 1, near_misses=False) for seed in (1, 1, 2))
    assert pictures_of(first) == pictures_of(again) and first.instructions == again.instructions
    assert not set(pictures_of(first)) & set(pictures_of(other))
