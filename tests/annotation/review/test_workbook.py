import io
import shlex

import openpyxl
from PIL import Image

from support.curator import task
from support.photos import number_of
from support.revisions import with_candidates, with_texts


def exported(curator):
    curator.run("review", "--export", "review.xlsx")
    return opened(curator)


def opened(curator):
    sheet = openpyxl.load_workbook(curator.root / "review.xlsx").active
    return sheet, {cell.value: cell.column for cell in sheet[1]}


def choose(curator, *verdicts):
    sheet, columns = opened(curator)
    for line, verdict in enumerate(verdicts, 2):
        sheet.cell(line, columns["verdict"], verdict)
    sheet.parent.save(curator.root / "review.xlsx")


def lists_in(sheet):
    return {str(rule.sqref): rule.formula1.strip('"').split(",") for rule in sheet.data_validations.dataValidation}


def test_each_row_has_its_own_images_and_a_list_of_its_verdicts(curator):
    curator.set_tasks(task("one", 1), task("two", 1, images=2))
    curator.draft()
    with_candidates(curator)
    sheet, columns = exported(curator)
    assert list(columns)[:3] == ["image_1", "image_2", "verdict"]
    placed = {
        (picture.anchor._from.row, picture.anchor._from.col): number_of(Image.open(io.BytesIO(picture._data())))
        for picture in sheet._images
    }
    with curator.open() as project:
        assert placed == {
            (row, column): number_of(project.assets.open(picture.asset))
            for row, sample in enumerate(project.ledger.samples(), 1)
            for column, picture in enumerate(sample.sources)
        }
    assert lists_in(sheet) == {"C2 C3": ["accept", "fix", "reject", "redraft", "candidate 2", "candidate 3"]}


def test_a_workbook_is_recorded_and_rewritten_with_what_is_left(curator):
    curator.draft()
    exported(curator)
    choose(curator, "accept", None, "reject")
    error = curator.error("review", "--import", "review.xlsx", "--export", "review.xlsx")
    sheet, columns = opened(curator)
    assert "1 accept" in error and f"review.xlsx:2: {sheet.cell(2, columns['id']).value}: a rejection" in error
    assert (sheet.max_row, len(sheet._images), sheet.max_column) == (3, 2, len(columns))
    assert sheet.cell(2, columns["verdict"]).value == "reject"


def test_text_stays_text_and_comes_back_unedited(curator):
    curator.set(languages=["en", "zh"])
    curator.draft()
    with_texts(curator, {"en": "=HYPERLINK(x) and a bell\x07", "zh": "'=涂成绿色"})
    sheet, _ = exported(curator)
    assert "f" not in {cell.data_type for row in sheet for cell in row}
    choose(curator, *["accept"] * 3)
    assert curator.run("review", "--import", "review.xlsx")["recorded"] == {"accept": 3}


def test_a_chinese_list_is_understood(curator):
    curator.set(review={"screen_language": "zh"})
    curator.draft()
    with_candidates(curator)
    (verdicts,) = lists_in(exported(curator)[0]).values()
    assert verdicts == ["通过", "修改", "拒绝", "重写", "候选 2", "候选 3"]
    choose(curator, "通过", "候选2", "拒绝")
    assert "1 accept, 1 candidate" in curator.error("review", "--import", "review.xlsx", "--export", "review.xlsx")
    sheet, columns = opened(curator)
    assert sheet.cell(2, columns["problem"]).value == "拒绝时须写明理由"
    page = (curator.root / "review.html").read_text()
    assert '<html lang="zh">' in page and "请在 review.xlsx 的" in page and "其他候选指令" in page


def test_the_command_that_is_printed_records_a_workbook_and_rewrites_it(curator):
    curator.draft()
    book = curator.root / "first round.xlsx"
    told = curator.attempt("review", "--export", book.name).out
    assert ".html" not in told
    workbook = openpyxl.load_workbook(book)
    workbook.active["B2"] = "accept"
    workbook.save(book)
    command = told.split("and run `editwright ")[1].split("`")[0]
    assert curator.run(*shlex.split(command))["recorded"] == {"accept": 1}
    assert openpyxl.load_workbook(book).active.max_row == 3
