"""What programs do to text that a reviewer never touched, and checklists past the limit."""

import json
import unicodedata
from dataclasses import replace

import pytest

from editwright.annotation.review.board import review_boards
from editwright.annotation.review.subjects import NOT_SHOWN, Shown
from editwright.annotation.review.submissions import Submission, interpret
from editwright.anonymize.review.sheet import _fields
from editwright.core.errors import Malformed
from editwright.core.formats.tables import Row, read_rows, write_csv
from editwright.core.samples.records import Decision, Question, Verdict
from editwright.evaluation.protocols import PROTOCOLS

TEXT = "Paint the café's door red - now.\nKeep the rest."
QUESTION = Question(dimension="IF", question="Is the café's door red?")
SHOWN = Shown("s", ("a",), None, {"en": TEXT}, (QUESTION,))
CHANGES = {
    "no-break": lambda text: text.replace(" ", "\u00a0"),
    "narrow": lambda text: text.replace(" ", "\u202f "),
    "zero-width": lambda text: "\ufeff" + text.replace(" ", "\u200b \u200d") + "\u200e\n\u200b",
    "soft hyphen": lambda text: text.replace("e", "e\u00ad"),
    "line ends": lambda text: text.replace("\n", " \r\r\n") + " \r\n",
    "decomposed": lambda text: unicodedata.normalize("NFD", text),
    "autocorrect": lambda text: text.replace("'", "’").replace(" - ", " – "),
}


def decide(verdict, text, checklist, shown=SHOWN):
    return interpret(Submission(verdict, "", {"instruction_en": text}, [checklist]), shown, None, ["en"], PROTOCOLS)


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_untouched_text_is_accepted_and_a_fix_keeps_it_exactly(change):
    (line,) = SHOWN.checklist_lines
    assert decide(change("accept"), change(TEXT), change(line)) == (Verdict.ACCEPT, None)
    assert decide("accept", TEXT, line, replace(SHOWN, instructions={"en": change(TEXT)})) == (Verdict.ACCEPT, None)
    verdict, content = decide("accept", change(TEXT), change(line.replace("1", "2")))
    assert (verdict, content.instruction, content.checklist[0].question) == (Verdict.FIX, TEXT, QUESTION.question)


@pytest.mark.parametrize(
    ("before", "after"),
    [
        ("Red", "red"),
        ("cafe", "café"),
        ("a part", "apart"),
        ("红,蓝", "红，蓝"),
        ("a b", "a\nb"),
        ("میخواهم", "می\u200cخواهم"),
    ],
)
def test_a_small_real_edit_is_a_fix(before, after):
    verdict, content = decide("accept", after, SHOWN.checklist_lines[0], replace(SHOWN, instructions={"en": before}))
    assert (verdict, content.instruction) == (Verdict.FIX, after)


def test_quotes_can_be_fixed_on_purpose():
    assert "’" in decide("fix", TEXT.replace("'", "’"), SHOWN.checklist_lines[0])[1].instruction


def test_every_cell_of_a_sheet_may_be_changed_so(curator):
    curator.draft()
    curator.run("review")
    rows = [row | {"verdict": "accept", "reviewer": "José Silva"} for row in curator.sheet()]
    rows[2]["verdict"] = ""

    def changed(cell):
        return CHANGES["zero-width"](CHANGES["no-break"](CHANGES["decomposed"](cell)))

    curator.fill(*({column: changed(cell) for column, cell in row.items()} for row in rows))
    assert curator.run("review")["recorded"] == {"accept": 2}
    with curator.open() as project:
        assert {decision.reviewer for decision in project.ledger.decisions()} == {"josé silva"}


def answer_in_studio(curator, edit):
    with curator.open(write=True) as project:
        board = review_boards(project)[1]
        ballot = board.ballots()[0]
        fields = {name: list(map(edit, texts)) for name, texts in board.form(ballot).prefill.items()}
        blank = Decision("key", board.name, ballot.subject, ballot.sample, "ann", Verdict.IGNORED)
        return board.receive(blank, fields | {"verdict": ["accept"], "note": ["Nice \ud83d"]})


def test_the_same_holds_in_label_studio(curator):
    curator.draft()
    with pytest.raises(Malformed, match="the limit is 500"):
        answer_in_studio(curator, lambda text: f"{text}\n" * 40_000)
    decision = answer_in_studio(curator, lambda text: CHANGES["no-break"](CHANGES["zero-width"](text)))
    assert (decision.verdict, decision.reason) == (Verdict.ACCEPT, "Nice \ufffd")


def lines(number):
    return "\n".join(f"IF | 1 | yes | Is {n} red?" for n in range(number))


def test_a_checklist_past_the_limit_costs_only_its_row_at_import(curator):
    checklists = [lines(100_000), lines(501), [{"question": f"{n}?"} for n in range(501)], lines(500)]
    rows = [{"image": "photo-1.jpg", "instruction": "Paint it red.", "checklist": cell} for cell in checklists]
    table = curator.root / "photos/samples.jsonl"
    table.write_text("\n".join(map(json.dumps, rows)))
    result = curator.run("import", table, "--task", "recolour")
    first, second, third = result["problems"]
    assert result["imported"] == 1 and first.startswith("samples.jsonl:1: `checklist` has 2,888,889 characters")
    assert second == "samples.jsonl:2: the checklist has 501 questions, and the limit is 500."
    assert third == second.replace(":2", ":3")
    table.write_text(json.dumps(rows[3] | {"instruction": "Paint\u00a0it red."}))
    assert curator.run("import", table, "--task", "recolour")["known"] == 1


def test_a_checklist_past_the_limit_costs_only_its_row_in_a_sheet(curator):
    curator.draft()
    curator.run("review")
    before = curator.sheet()
    curator.fill(*({"verdict": "accept", "checklist": lines(n)} for n in (100_000, 501)), {"verdict": "accept"})
    first, second, _ = curator.error("review").splitlines()[-3:]
    assert "review.csv:2:" in first and "limit for a cell" in first and "has 501 questions" in second
    assert curator.states() == ["approved", "in_review", "in_review"]
    assert (curator.sheet()[0]["verdict"], curator.sheet()[0]["checklist"]) == ("", before[0]["checklist"])


def test_a_stored_checklist_past_the_limit_loads_and_can_be_replaced(curator):
    curator.draft()
    with curator.open(write=True) as project:
        sample = project.ledger.samples()[0]
        revision = project.ledger.current(sample)
        checklist = tuple(Question(dimension="IF", question=f"Is {n} {'very ' * 200}red?") for n in range(1200))
        content = revision.content.model_copy(update={"checklist": checklist})
        id = project.ledger.add_revision(revision.model_copy(update={"content": content}))
        project.ledger.save(replace(sample, revision=id))
    curator.run("review")
    sheet = curator.root / "review.csv"
    whole = {"checklist": "\n".join(f"IF | 1 | yes | {item.question}" for item in checklist)}
    rows = [row.cells for row in read_rows(sheet, ["revision"])]
    write_csv(sheet, list(rows[0]), [row | (whole if row["revision"] == id else {"verdict": "accept"}) for row in rows])
    assert curator.run("review")["recorded"] == {"accept": 2}
    (row,) = curator.sheet()
    assert row["checklist"] == NOT_SHOWN and "1,200 questions" in row["problem"]
    curator.fill({"verdict": "accept"})
    assert "the limit is 500" in curator.error("review")
    curator.fill({"verdict": "fix", "checklist": lines(2)})
    assert curator.run("review")["recorded"] == {"fix": 1}


@pytest.mark.parametrize("change", CHANGES.values(), ids=CHANGES)
def test_a_face_check_survives_the_same_changes(change):
    row = Row(2, {"verdict": change("Not a face"), "boxes": change("1: 40.5 20 10 15")})
    box = {"x": "40.5", "y": "20", "width": "10", "height": "15"}
    assert _fields(row, 1) == {"verdict": ["not a face"], "note": [""], "box1": [box]}
