import pytest
from hypothesis import given
from hypothesis import strategies as st

from editwright.core.reviews.approval import review_progress
from editwright.core.reviews.rounds import settle
from editwright.core.samples.records import Decision, Verdict
from editwright.core.settings import Settings


def progress(*votes, author=None, sample="s1", **review):
    decisions = [Decision(str(n), r, "r1", sample, who, Verdict(v), "why") for n, (r, who, v) in enumerate(votes)]
    return review_progress(sample, author, decisions, Settings(format=1, name="x", review=review))


@pytest.mark.parametrize(
    ("votes", "quorum", "winner", "needed"),
    [
        ("", 2, None, 2),
        ("a", 2, None, 1),
        ("aa", 2, "a", 0),
        ("ar", 2, None, 1),
        ("arr", 2, "r", 0),
        ("ar", 1, None, 1),
    ],
)
def test_agreement_decides_and_a_dispute_takes_one_more(votes, quorum, winner, needed):
    tally = settle(votes, quorum)
    assert (tally.winner, tally.needed) == (winner, needed)


@given(st.lists(st.sampled_from("abt"), max_size=7), st.integers(1, 4))
def test_a_winner_has_a_quorum_and_a_clear_lead_in_any_order(votes, quorum):
    tally = settle(votes, quorum)
    assert tally == settle(sorted(votes), quorum)
    assert (tally.winner is None) == (tally.needed > 0)
    if tally.winner:
        assert len(votes) >= quorum
        assert all(votes.count(tally.winner) > votes.count(other) for other in set(votes) - {tally.winner})


def test_voting_twice_counts_once():
    assert progress(*[("review", "a", "accept")] * 2, rounds=[{"name": "review", "quorum": 2}]).due.needed == 1


def test_nobody_approves_their_own_text_unless_working_solo():
    assert progress(("review", "a", "accept"), author="a").due
    assert progress(("review", "a", "accept"), author="a", solo=True).level == "reviewed"


def test_experts_must_be_named_and_must_not_have_voted_before():
    votes = [("review", "x", "accept"), *(("expert", who, "accept") for who in ("x", "stranger", "y"))]
    assert progress(*votes, experts=["X", "y", "z"]).due.needed == 1
    assert progress(*votes, ("expert", "z", "accept"), experts=["x", "y", "z"]).level == "expert"


def test_a_malformed_answer_withdraws_a_vote_and_a_skip_does_not():
    assert progress(("review", "a", "accept"), ("review", "a", "returned")).due
    assert progress(("review", "a", "accept"), ("review", "a", "ignored")).due is None


def test_expert_share_is_a_seeded_sample():
    rounds = [{"name": "review"}, {"name": "expert", "by": "experts", "share": 0.25}]
    due = [progress(("review", "a", "accept"), sample=f"s{n}", rounds=rounds, experts=["x"]).due for n in range(400)]
    assert 75 < sum(map(bool, due)) < 125
