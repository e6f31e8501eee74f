import subprocess
import sys

import httpx
import pytest

from support.curator import CHECKOUT, COMMAND, free_port, task
from support.endpoint import draft_json, says
from support.studio import project_of

pytestmark = [pytest.mark.real, pytest.mark.xdist_group("studio")]


def link_of(curator):
    return curator.run("review")["rounds"][0]["url"]


@pytest.mark.parametrize(("fault", "imports"), [("504", 1), ("late", 1), ("lost", 2)])
def test_an_import_that_gets_no_answer_makes_no_duplicates(guest, server, proxy, monkeypatch, fault, imports):
    if fault == "lost":
        monkeypatch.setattr("editwright.annotation.studio.sync._GRACE_SECONDS", 1)
    if fault == "late":
        guest.set(review={"timeout": 20})
    guest.draft()
    proxy.fault = fault
    assert len(server.people["a"].tasks(link_of(guest))) == 3
    assert proxy.imports == imports


def test_a_kill_during_an_import_that_commits_later_makes_no_duplicates(guest, server, proxy):
    guest.draft()
    with subprocess.Popen([*COMMAND, "-C", guest.root, "review"]) as process:
        proxy.fault = process.kill
    assert process.returncode == -9
    assert len(server.people["a"].tasks(link_of(guest))) == 3 and proxy.imports == 1


def test_a_kill_in_mid_sync_loses_no_decision_and_makes_no_second_project(guest, server):
    def kill_after(target, count):
        script = CHECKOUT / "tests/support/kill_at.py"
        assert (
            subprocess.run([sys.executable, "-P", script, target, str(count), "-C", guest.root, "review"]).returncode
            == -9
        )

    a = server.people["a"]
    guest.draft()
    before = a.call("GET", "/api/projects")["count"]
    kill_after("editwright.annotation.studio.api:Studio.create_project", 1)
    assert len(a.answer_all(link_of(guest))) == 3
    assert a.call("GET", "/api/projects")["count"] == before + 2  # The round, and its images.
    kill_after("editwright.core.workspace.ledger:Ledger.add_decision", 2)
    assert guest.run("review")["recorded"] == {"accept": 3}
    assert guest.run("review")["recorded"] == {}


def test_duplicates_made_by_others_are_removed_and_their_answers_kept(guest, server):
    a = server.people["a"]
    guest.draft()
    link = link_of(guest)
    copies = [{"data": task["data"]} for task in a.tasks(link)[:2]]
    a.call("POST", f"/api/projects/{project_of(link)}/import", copies)
    tasks = a.tasks(link)
    a.answer(tasks[3] | {"predictions": tasks[0]["predictions"]})
    assert guest.run("review")["approved"] == 1
    assert len({task["data"]["key"] for task in a.tasks(link)}) == len(a.tasks(link)) == 3


def test_a_deleted_project_is_made_again_without_asking_anyone_twice(guest, server):
    a, b, *_ = server.people.values()
    guest.set(review={"rounds": [{"name": "review", "quorum": 2}]})
    guest.draft()
    link = link_of(guest)
    a.answer_all(link)
    b.answer(b.next_task(link))
    assert guest.run("review")["approved"] == 1
    a.call("DELETE", f"/api/projects/{project_of(link)}/")
    link = link_of(guest)
    assert len(a.tasks(link)) == 2 and a.next_task(link) is None
    assert all(b.http.get(task["data"]["image1"]).content[:2] == b"\xff\xd8" for task in b.answer_all(link))
    assert guest.run("review")["approved"] == 3


def test_redrafted_samples_retire_the_old_tasks_and_a_new_layout_keeps_the_link(guest, server, endpoint):
    a = server.people["a"]
    guest.draft()
    old = link_of(guest)
    a.answer(a.tasks(old)[0])
    endpoint.script = lambda call: call.is_draft and says(draft_json(call.photo + 90))
    guest.run("review")
    guest.set(languages=["en", "zh"])
    guest.set_tasks(task(guidance="Other guidance."))
    guest.run("draft")
    new = link_of(guest)
    assert new == old and len(a.answer_all(new)) == 2
    assert guest.run("review")["approved"] == 3


def test_deleted_images_are_uploaded_again_for_the_open_tasks(guest, server):
    a = server.people["a"]
    guest.draft()
    link = link_of(guest)
    uploads = max(each["id"] for each in a.call("GET", "/api/projects")["results"] if "(images)" in each["title"])
    a.call("DELETE", f"/api/projects/{uploads}/")
    assert link_of(guest) == link
    assert [a.http.get(task["data"]["image1"]).content[:2] for task in a.tasks(link)] == [b"\xff\xd8"] * 3


def test_a_personal_access_token_works_too(guest, server):
    token = server.people["z"].call("POST", "/api/token/")["token"]
    (guest.root / ".env").write_text(f"LABEL_STUDIO_URL={server.url}/\nLABEL_STUDIO_API_KEY={token}\n")
    guest.draft()
    shown = server.people["a"].answer_all(link_of(guest))
    assert httpx.get(server.url + shown[0]["data"]["image1"], trust_env=False).status_code != 200
    assert server.people["a"].http.get(shown[0]["data"]["image1"]).status_code == 200
    assert guest.run("review")["approved"] == 3


def test_a_wrong_token_or_address_gets_one_line_with_the_fix(guest, server):
    guest.draft()
    for url, token, fix in (
        (server.url, "0" * 40, "Set LABEL_STUDIO_API_KEY"),
        (server.url, "", "Set both"),
        (f"http://127.0.0.1:{free_port()}", server.token, "Start it, or correct LABEL_STUDIO_URL"),
        (f"{server.url}/nothing-here", server.token, "Correct LABEL_STUDIO_URL"),
    ):
        (guest.root / ".env").write_text(f"LABEL_STUDIO_URL={url}\nLABEL_STUDIO_API_KEY={token}\n")
        (line,) = guest.error("review").splitlines()
        assert fix in line and server.token not in line
    assert "remove LABEL_STUDIO_URL" in guest.error("studio", "start")
