"""What reviewers meet in Label Studio, key by key in a real browser."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

from editwright.annotation.review import board
from editwright.annotation.studio import contents
from support.curator import rows_of, task
from support.revisions import NINE, SEVEN, with_candidates, with_texts
from support.studio import await_task, look, open_as, prefill_of, project_of, submit

pytestmark = [pytest.mark.real, pytest.mark.xdist_group("studio")]


@pytest.fixture
def project(curator, server):
    """A project with one sample in two languages, on the server by its own address."""
    (curator.root / ".env").write_text(f"LABEL_STUDIO_URL={server.url}\nLABEL_STUDIO_API_KEY={server.token}\n")
    curator.set(languages=["en", "zh"])
    curator.set_tasks(task(quota=1))
    return curator


@pytest.fixture
def visit(browser):
    """Opens a link as a reviewer, in place of the page before."""
    pages = []

    def visit(account, link):
        if pages:
            pages.pop().close()
        pages.append(open_as(browser, account, link))
        return pages[0]

    yield visit
    for page in pages:
        page.close()


def sync(curator):
    result = curator.run("review")
    return result | {round["round"]: round for round in result["rounds"]}


def type_into(page, place, text):
    """Replace an instruction as the guide says: the pencil, the text, and Enter."""
    page.locator(".ew-instruction").nth(place).get_by_label("Edit Region").click()
    page.keyboard.press("Control+a")
    page.keyboard.insert_text(text)
    look(page, "editing")
    page.keyboard.press("Enter")


def write_note(page, text):
    page.locator(".ew-note input").fill(text)
    page.keyboard.press("Enter")
    page.locator(".ew-form h2").click()


def current(curator):
    with curator.open() as project:
        return project.ledger.current(project.ledger.samples()[0])


def test_enter_keeps_an_edit_with_no_line_break_and_a_reload_does_not_lose_it(project, server, visit):
    project.draft()
    with_texts(project)
    page = visit(server.people["a"], sync(project)["review"]["url"])
    page.locator(".ew-instruction").first.get_by_label("Edit Region").click()
    page.keyboard.press("Home")
    page.keyboard.type("Please ")
    with page.expect_response(lambda reply: "/drafts" in reply.url and "Please" in (reply.request.post_data or "")):
        page.keyboard.press("Enter")
    expect(page.locator(".ew-instruction input:visible, .ew-instruction textarea:visible")).to_have_count(0)
    page.reload()
    await_task(page)
    expect(page.locator(".ew-instruction").first).to_contain_text("Please Put seven")
    submit(page, "2")
    assert sync(project)["recorded"] == {"fix": 1}
    assert current(project).content.instruction == f"Please {SEVEN['en']}"


def test_a_raised_quorum_keeps_the_link_and_a_dispute_shows_its_reasons_without_names(project, server, visit):
    a, b, x, *_ = server.people.values()
    project.draft()
    link = sync(project)["review"]["url"]
    a.answer_all(link)
    assert sync(project)["approved"] == 1
    projects = a.call("GET", "/api/projects")["count"]

    project.set(review={"rounds": [{"name": "review", "quorum": 2}]})
    assert sync(project)["review"]["url"] == link and a.call("GET", "/api/projects")["count"] == projects
    assert a.next_task(link) is None
    page = visit(b, link)
    expect(page.locator(".ew-notice")).to_be_hidden()
    write_note(page, "which shape?")
    submit(page, "5")
    assert sync(project)["review"]["disputed"] == 1

    page = visit(x, link)
    look(page, "dispute")
    assert page.inner_text(".ew-notice") == "Disputed: 1 to accept, 1 to reject. Reasons: unclear: which shape."
    assert a.email not in page.inner_text("body") and b.email not in page.inner_text("body")
    submit(page, "1")
    assert sync(project)["approved"] == 1


def test_a_fix_that_its_author_changes_to_a_rejection_is_not_released(project, server, visit):
    a = server.people["a"]
    project.set_tasks(task(quota=2))
    project.draft()
    link = sync(project)["review"]["url"]
    page = visit(a, link)
    id = page.evaluate("Htx.task.id")
    type_into(page, 0, "Paint it teal.")
    submit(page, "2")
    assert sync(project)["recorded"] == {"fix": 1}

    page = visit(a, link.replace("labeling=1", f"task={id}"))
    page.keyboard.press("6")
    with page.expect_response(lambda reply: reply.request.method == "PATCH" and "/annotations" in reply.url):
        page.get_by_role("button", name="submit").or_(page.get_by_text("Update", exact=True)).first.click()
    assert (sync(project)["recorded"], project.states().count("rejected")) == ({"reject": 1}, 1)
    assert "Paint it teal." not in [row["instruction"] for row in rows_of(project.release("--preview"))]


def test_reviewers_choose_a_candidate_or_ask_for_a_redraft(project, server, visit, endpoint):
    a = server.people["a"]
    project.set_tasks(task(quota=2))
    project.draft()
    with_candidates(project)
    link = sync(project)["review"]["url"]
    page = visit(a, link)
    look(page, "candidates")
    assert page.inner_text(".ew-difficulty") == "Difficulty: hard. The candles overlap. Skills: counting."
    expect(page.locator(".ew-candidates")).to_contain_text("[candidate 3] Difficulty: easy.\nMelt shape")
    assert "overrule" not in page.inner_text(".ew-verdict")
    submit(page, "9")
    assert sync(project)["recorded"] == {"returned": 1}
    await_task(page)
    submit(page, "Shift+Digit3")

    page = visit(a, link)
    expect(page.locator(".ew-notice")).to_contain_text("a redraft needs a reason")
    write_note(page, "Use the corner.")
    page.locator(".ew-verdict").get_by_text("redraft").click()
    with page.expect_response(lambda reply: reply.request.method == "POST" and "/annotations" in reply.url):
        page.get_by_text("Submit", exact=True).click()
    assert sync(project)["recorded"] == {"choose": 1, "redraft": 1}
    assert any("Use the corner." in call.prompt for call in endpoint.calls if call.is_draft)
    texts = [prefill_of(task_)["instruction_en"][0] for task_ in a.answer_all(link)]
    assert sorted(text[:4] for text in texts) == ["Melt", "Pain"] and sync(project)["approved"] == 2


def test_a_half_done_fix_goes_back_to_its_fixer_and_then_waits_to_be_fixed_or_overruled(project, server, visit):
    a, b, x, *_ = server.people.values()
    project.draft()
    with_texts(project)
    link = sync(project)["review"]["url"]
    page = visit(a, link)
    expect(page.locator(".ew-candidates")).to_be_hidden()
    type_into(page, 0, NINE["en"])
    submit(page, "2")
    sync(project)

    page = visit(a, link)
    look(page, "fixer")
    expect(page.locator(".ew-notice")).to_contain_text("your own fix")
    expect(page.locator(".ew-notice")).to_contain_text("instruction_en has 9, and instruction_zh has 7")
    assert "overrule" not in page.inner_text(".ew-form")
    submit(page, "5")
    assert sync(project)["recorded"] == {"returned": 1}
    a.answer(a.next_task(link), "overrule")  # Its author's word lifts nothing.
    assert sync(project)["approved"] == 0 and a.next_task(link) is None
    approving = b.next_task(link)
    assert approving["data"]["notice"].startswith("The texts disagree")
    b.answer(approving)

    mismatches = sync(project)["mismatches"]["url"]
    x.answer_all(mismatches)
    assert (sync(project)["recorded"], project.states()) == ({"returned": 1}, ["in_review"])
    page = visit(x, mismatches)
    look(page, "mismatch")
    expect(page.locator(".ew-notice")).to_contain_text("did not count: its texts still disagree")
    submit(page, "0")
    result = sync(project)
    assert (result["recorded"], result["approved"], result["mismatches"]["waiting"]) == ({"overrule": 1}, 1, 0)


def test_one_setting_turns_open_screens_chinese(project, server, visit):
    a, b, *_ = server.people.values()
    project.set(review={"rounds": [{"name": "review", "quorum": 2}]})
    project.draft()
    with_candidates(project)
    link = sync(project)["review"]["url"]
    a.answer_all(link, "reject: too easy")
    b.answer_all(link)
    project.set(review={"screen_language": "zh"})
    assert sync(project)["review"]["url"] == link
    page = visit(server.people["x"], link)
    look(page, "chinese")
    assert page.inner_text(".ew-notice") == "存在分歧：1 人通过，1 人拒绝。 理由：太简单。"
    for words in ("拒绝：表述不清", "重写", "候选 2", "难度：困难。", "检查清单：维度", "其他候选指令"):
        expect(page.locator(".ew-form")).to_contain_text(words)
    page.locator(".ew-verdict").get_by_text("通过").click()
    with page.expect_response(lambda reply: reply.request.method == "POST" and "/annotations" in reply.url):
        page.keyboard.press("Control+Enter")
    assert sync(project)["approved"] == 1


def test_a_project_of_an_earlier_release_gets_the_new_layout_and_keeps_its_answers(project, server, visit, monkeypatch):
    a = server.people["a"]
    project.set_tasks(task(quota=2))
    project.draft()
    with_candidates(project)

    def as_earlier(*arguments):
        content = contents.content_of(*arguments)
        data = {key: value for key, value in content.data.items() if key not in ("choices", "candidates", "difficulty")}
        return contents.TaskContent(data, content.prefill)

    with monkeypatch.context() as earlier:
        earlier.setattr(board, "render", lambda *_, **__: Path(__file__).with_name("layout_503d626.xml").read_text())
        earlier.setattr("editwright.annotation.studio.sync.content_of", as_earlier)
        link = sync(project)["review"]["url"]
    first = a.tasks(link)[0]
    a.answer(first, instruction_en=[prefill_of(first)["instruction_en"][0].replace(" green", "\n green")])
    result = sync(project)
    assert (result["review"]["url"], result["review"]["sent"], result["recorded"]) == (link, 0, {"accept": 1})
    page = visit(a, link)
    expect(page.locator(".ew-candidates")).to_contain_text("Fold shape")
    submit(page, "Shift+Digit2")
    assert sync(project)["recorded"] == {"choose": 1}


def test_a_refused_layout_gets_a_new_project_and_the_old_one_another_title(project, server, monkeypatch):
    a = server.people["a"]
    project.set_tasks(task(quota=2))
    project.draft()
    old = sync(project)["review"]["url"]
    a.answer(a.tasks(old)[0])
    # Label Studio keeps a control that answers have used.
    render = board.render
    monkeypatch.setattr(board, "render", lambda *path, **values: render(*path, **values).replace('"verdict"', '"vote"'))
    assert "Round review has a new link" in project.attempt("review").err
    new = sync(project)["review"]["url"]
    titles = [a.call("GET", f"/api/projects/{project_of(link)}/")["title"] for link in (old, new)]
    assert titles == [f"(closed {project_of(old)}) review: bench", "review: bench"]
    assert a.next_task(old) is None and len(a.tasks(new)) == 1
