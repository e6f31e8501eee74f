"""A name is the same in any case, spacing or Unicode form, in every table that has one."""

import logging
from types import SimpleNamespace

import pytest

from editwright.core.errors import EditwrightError
from editwright.core.formats.names import KnownNames, folded
from editwright.evaluation.statistics.votes import read_votes
from editwright.evaluation.validation.ratings import Rating, read_ratings
from editwright.evaluation.validation.reference import rank_agreement, read_reference
from editwright.training.judge.labelled import read_labelled
from support.scoring import coverage

NAME = "Été 2"
OTHERS = ["ÉTÉ 2", "E\u0301te\u0301 2", "Été\u00a0 2", "Été2", "\u200bÉ\u200bté ２", "été 2."]


@pytest.fixture
def table(tmp_path):
    def write(*lines):
        (tmp_path / "t.csv").write_text("\n".join(lines), encoding="utf-8-sig")
        return tmp_path / "t.csv"

    return write


def test_names_that_differ_in_more_stay_apart():
    assert len({folded(name) for name in ("flux 1.1", "flux 11", "flux 1 1", "flux-11", "flüx 11")}) == 5


def test_a_spelling_that_fits_two_names_is_refused_unless_it_is_one_of_them():
    models = KnownNames("model", ["Flux", "flux"])
    assert (models.find("flux", "t.csv:2"), models.find("other", "t.csv:2")) == ("flux", None)
    with pytest.raises(EditwrightError, match=r't\.csv:2: the model "FLUX" could be "Flux" or "flux"'):
        models.find("FLUX", "t.csv:2")


@pytest.mark.parametrize("other", OTHERS)
def test_votes(table, other):
    rows = [
        f"{other},west,{NAME},{other},{other}",
        f"west,{NAME},{other},{NAME},{NAME}",
        f"{NAME},west,B,{NAME},{NAME}",
    ]
    votes, skipped = read_votes(table("model_a,model_b,winner,sample,dimension", *rows))
    assert not skipped and votes.drop("forfeit").rows() == [
        (NAME, "west", "a", NAME, NAME),
        ("west", NAME, "b", NAME, NAME),
        (NAME, "west", "b", NAME, NAME),
    ]


def test_merged_models_are_named_and_a_vote_between_two_spellings_is_refused(table, caplog):
    rows = ["model_a,model_b,winner", "NORTH,west,a", "north,west,a", "west,north,a"]
    with caplog.at_level(logging.INFO, "editwright"):
        read_votes(table(*rows))
    assert '"NORTH" is read as the model "north"' in caplog.text
    with pytest.raises(EditwrightError, match=r't\.csv:5: "north" meets "North"'):
        read_votes(table(*rows, "north,North,b"))


@pytest.mark.parametrize("other", OTHERS)
def test_reference_and_ratings(table, other):
    reference = read_reference(table("model,elo", f"{other},3", "b,2", "c,1", "d,N/A"), None)
    agreement = rank_agreement({NAME: 9, "b": 8, "c": 7, "d": 6}, reference)
    assert (agreement.models, agreement.rank_error, agreement.unmatched) == (3, 0, ["d"])
    results = SimpleNamespace(by_model={NAME: {}}, judged=[], plan=SimpleNamespace(by_id={"s1": None}))
    assert read_ratings(table("model,sample,rating", f"{other},S1,4", f"{NAME},s1,5"), results) == [
        Rating(NAME, "s1", 4),
        Rating(NAME, "s1", 5),
    ]


@pytest.mark.parametrize(
    ("ours", "theirs", "message"),
    [
        (["north"], ["north", "NORTH"], 'both "north" and "NORTH"'),
        (["flux 1.1"], ["flux-1.1", "flux-11"], 'both "flux-1.1" and "flux-11"'),
        (["Flux", "flux"], ["FLUX"], 'could be "Flux" or "flux"'),
    ],
)
def test_an_ambiguous_reference_is_refused(ours, theirs, message):
    with pytest.raises(EditwrightError, match=message):
        rank_agreement(dict.fromkeys([*ours, "b", "c"], 1.0), dict.fromkeys([*theirs, "b", "c"], 1.0))


def test_an_output_index(consumer, endpoint):
    consumer.add("x", 100)
    ids = [row["id"] for row in consumer.rows]
    rows = [f"{NAME},{id},x/{id}.png" for id in ids[:3]]
    rows += [f"{other},{id.upper()}\u200b,X\\{id.upper()}.PNG" for other, id in zip(OTHERS, ids[3:], strict=False)]
    (consumer.outputs / "index.csv").write_text("\n".join(["model,id,path", *rows]), encoding="utf-8-sig")
    summary = consumer.run("evaluate", consumer.release, consumer.outputs / "index.csv", "--judge-url", endpoint.url)
    assert coverage(summary) == {NAME: (6, 0, 0)}


def test_labelled_pairs(table):
    rows = [f"Do it.,s,a,b,A,{NAME},train", f"Do that.,s,a,b,b.,{OTHERS[0]},Test"]
    pictures = SimpleNamespace(prepare_file=lambda path: path.name)
    pairs = read_labelled(table("instruction,source,a,b,winner,task,split", *rows), pictures).pairs
    assert [(pair.case.task, pair.winner, pair.split) for pair in pairs] == [(NAME, "A", "train"), (NAME, "B", "test")]
