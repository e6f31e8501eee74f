import json
import subprocess
from pathlib import Path

import httpx
import psutil
import pytest

from editwright.annotation.studio.api import Studio
from support.curator import COMMAND, rows_of, task
from support.endpoint import candidate, draft_json, says
from support.studio import await_task, chromium, open_as, prefill_of, result_for, submit

pytestmark = [pytest.mark.real, pytest.mark.xdist_group("studio")]
TRICKY = "Write <b>$key</b> <img src=x onerror=alert(1)> & $5 on shape"


def sync(curator):
    result = curator.run("review")
    return result | {round["round"]: round for round in result["rounds"]}


def test_samples_go_through_both_rounds_and_a_dispute_to_a_full_release(server, load, monkeypatch):
    curator = server.owner
    a, b, x, y, z = server.people.values()

    def tricky(call):
        if not call.is_draft:
            return None
        english = f"{TRICKY} {candidate(call.photo)['instructions']['en'][12:22] * 3}."
        return says(draft_json(instructions={"en": english, "zh": f"请写上：{english}"}))

    server.endpoint.script = tricky
    curator.set(languages=["en", "zh"], review={"experts": [x.email, y.email, z.email.upper()]})
    curator.set_tasks(task(quota=3, guidance="Keep <i>$image1</i> as text."))
    curator.draft()
    link = sync(curator)["review"]["url"]
    with monkeypatch.context() as unchanged:
        for change in ("set_data", "set_layout", "set_title"):
            unchanged.delattr(Studio, change)
        assert sync(curator)["review"]["sent"] == 0

    with chromium() as browser:
        page = open_as(browser, a, link)
        assert "Keep <i>$image1</i> as text." in page.inner_text(".ew-form")
        assert page.locator(".ew-instruction").first.inner_text().startswith(TRICKY)
        assert page.locator(".ew-slot:visible").count() == 1
        page.wait_for_function("document.querySelector('.ew-slot img').getBoundingClientRect().width > 450")
        submit(page, "1")
        await_task(page)
        rows = page.locator(".ew-checklist .lsf-row")
        rows.nth(0).get_by_label("Edit Region").click()
        rows.nth(0).locator("input, textarea").first.fill("IF | 2 | no | Is the $ sign missing?")
        page.keyboard.press("Enter")
        rows.nth(1).locator("[aria-label='Delete Region']").click()
        page.get_by_placeholder("Add a row").fill("VC | 1.5 | yes | 背景不变吗？")
        page.keyboard.press("Enter")
        page.locator(".ew-form h2").click()
        submit(page, "2")
        await_task(page)
        submit(page, "6")

    result = sync(curator)
    assert result["recorded"] == {"accept": 1, "fix": 1, "reject": 1}
    assert (
        "1× too easy" in [call for call in server.endpoint.calls if call.is_draft][-1].prompt
    )  # The replacement's prompt.
    assert result["review"]["waiting_for"][a.email] == 1 and result["review"]["waiting_for"][b.email] == 2
    (replacement,) = a.answer_all(link)  # The author of the fix is not offered it.
    assert prefill_of(replacement)["checklist"][0] == "IF | 3 | yes | Is the shape green?"
    assert len(b.answer_all(link)) == 1

    experts = sync(curator)["expert"]
    assert experts["waiting_for"] == {x.email: 3, y.email: 3, z.email: 3}
    assert len(x.answer_all(experts["url"])) == 3
    y.answer(y.next_task(experts["url"]), "reject: unclear")
    assert len(y.answer_all(experts["url"])) == 2 and z.next_task(experts["url"]) is None

    # Answers that were not pulled yet survive a restart, and so do the address and the token.
    assert curator.run("studio", "stop")["stopped"]
    assert curator.error("review") == f"Cannot reach Label Studio at {server.url}. Run `editwright studio start`.\n"
    assert curator.run("studio", "start")["url"] == server.url
    result = sync(curator)
    assert (result["approved"], result["expert"]["disputed"], result["expert"]["waiting_for"]) == (2, 1, {z.email: 1})
    assert len(z.answer_all(experts["url"])) == 1
    assert sync(curator)["approved"] == 3

    release = curator.release()
    rows = load(release)
    assert release.name == "v1.0.0" and rows["review"] == ["expert"] * 3
    assert all(row["instruction"].startswith(TRICKY) for row in rows)
    (fixed,) = [row for row in rows if "edited" in row["drafted_by"]]
    assert [(item["question"], item["weight"], item["expected"]) for item in fixed["checklist"]] == [
        ("Is the $ sign missing?", 2, "no"),
        ("Are there smears?", 1, "no"),
        ("背景不变吗？", 1.5, "yes"),
    ]
    reviewers = {row["reviewer"]: row for row in curator.run("quality")["reviewers"]}
    assert (reviewers[a.email]["acceptance_rate"], reviewers[b.email]["median_seconds"]) == (0.5, 4)


def test_the_server_listens_on_loopback_only_and_wants_an_invitation(server):
    pid = json.loads((server.owner.root / "work/studio/server.json").read_text())["pid"]
    process = psutil.Process(pid)
    assert {c.laddr.ip for c in process.net_connections() if c.status == "LISTEN"} == {"127.0.0.1"}
    assert process.environ()["LABEL_STUDIO_COLLECT_ANALYTICS"] == "false"
    with httpx.Client(base_url=server.url, trust_env=False) as stranger:
        stranger.get("/user/signup/")
        form = {
            "email": "c@example.org",
            "password": "long-enough-1",
            "csrfmiddlewaretoken": stranger.cookies["csrftoken"],
        }
        assert stranger.post("/user/signup/", data=form).status_code == 403
    assert (server.owner.root / ".env").stat().st_mode & 0o077 == 0
    assert server.owner.run("studio", "start")["url"] == server.url


def test_nothing_but_a_well_formed_answer_counts_as_approval(guest, server):
    a, b, *_ = server.people.values()
    guest.set_tasks(task(quota=6))
    guest.draft()
    link = sync(guest)["review"]["url"]
    skipped, drafted, emptied, malformed, edited, invalid = a.tasks(link)
    a.answer(skipped, skip=True)
    a.call("POST", f"/api/tasks/{drafted['id']}/drafts", {"result": result_for(drafted, "accept")})
    a.answer(emptied, instruction_en=[""])
    a.answer(malformed, checklist=["IF | lots | yes | Is it green?"])
    rejection = a.answer(edited, "reject: unclear")
    b.call("PATCH", f"/api/annotations/{rejection['id']}/", {"result": result_for(edited, "accept")})
    a.answer(invalid, "splendid")
    result = sync(guest)
    assert (result["approved"], result["recorded"]) == (0, {"returned": 3, "ignored": 1})
    returned = a.tasks(link)[6:]
    notices = " ".join(task["data"]["notice"] for task in returned)
    for reason in ("instruction in en is empty", "needs a weight", f"changed by {b.email}", "splendid"):
        assert reason in notices
    assert ["IF | lots | yes | Is it green?"] in [prefill_of(task)["checklist"] for task in returned]
    assert sync(guest)["review"]["sent"] == 0

    while task_ := a.next_task(link):
        a.answer(task_, checklist=prefill_of(skipped)["checklist"])
    assert sync(guest)["approved"] == 5
    assert [task["id"] for task in b.answer_all(link)] == [skipped["id"]]


def test_double_votes_own_text_and_outsiders_do_not_count(guest, server):
    a, b, x, y, z = server.people.values()
    guest.set_tasks(task(quota=1))
    rounds = [{"name": "review", "quorum": 2}, {"name": "expert", "by": "experts"}]
    guest.set(review={"rounds": rounds, "experts": [x.email, y.email]})
    guest.draft()
    link = sync(guest)["review"]["url"]
    z.answer(z.next_task(link), instruction_en=["Paint it teal."])
    sync(guest)
    fix = a.next_task(link)
    assert prefill_of(fix)["instruction_en"] == ["Paint it teal."]  # The superseded task is closed.
    for person in (a, a, z):
        person.answer(fix)
    assert sync(guest)["review"]["waiting"] == 1
    assert len(x.answer_all(link)) == 1
    experts = sync(guest)["expert"]
    assert experts["waiting_for"] == {y.email: 1} and x.next_task(experts["url"]) is None
    b.answer_all(experts["url"])
    assert sync(guest)["approved"] == 0
    y.answer_all(experts["url"])
    assert sync(guest)["approved"] == 1


def test_people_write_hard_samples_and_known_bad_ones_catch_rubber_stamping(guest, server):
    a, b, *_ = server.people.values()
    guest.set_tasks(task("hard", 1, by_hand=1), task("easy", 2))
    guest.set(review={"known_bad": 1.0})
    guest.draft()
    result = sync(guest)
    with chromium() as browser:
        page = open_as(browser, a, result["authoring"]["url"].replace(guest_url(guest), server.url))
        page.get_by_placeholder("Write the instruction").fill("Fold the shape in half.")
        page.get_by_placeholder("Add a row").fill("IF | 3 | yes | Is it folded?")
        page.locator(".ew-form h2").click()
        submit(page, "1")
    assert sync(guest)["recorded"] == {"fix": 1}
    answered = b.answer_all(result["review"]["url"])
    assert len(answered) == 6 and "known" not in json.dumps([task["data"] for task in answered])
    assert sync(guest)["approved"] == 3
    (stamper,) = guest.run("quality")["reviewers"]
    assert (stamper["known_bad_seen"], stamper["known_bad_accepted"], stamper["decisions"]) == (3, 3, 3)
    assert [row["drafted_by"] for row in rows_of(guest.release())] == ["person", "model:stand-in", "model:stand-in"]


def guest_url(guest):
    return Path(guest.root, ".env").read_text().split()[0].partition("=")[2]


def test_wait_goes_on_until_nothing_is_due(guest, server):
    guest.draft()
    link = sync(guest)["review"]["url"]
    command = [*COMMAND, "-C", guest.root, "review", "--wait", "--every", "0.5", "--json"]
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as waiting:
        try:
            assert "3 in review" in waiting.stderr.readline()
            server.people["a"].answer_all(link)
            assert json.loads(waiting.communicate(timeout=120)[0])["approved"] == 3
        finally:
            waiting.kill()
