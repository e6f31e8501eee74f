import json

import datasets
import pytest

from editwright.evaluation.validation.study import Study
from support.endpoint import says
from support.scoring import Consumer, quality_of
from support.studio import chromium, open_as, submit

pytestmark = [pytest.mark.real, pytest.mark.xdist_group("studio")]


def test_people_judge_blindly_and_their_preferences_are_released(guest, server, proxy, endpoint, tmp_path):
    a, b, *_ = server.people.values()
    guest.draft()
    b.answer_all(guest.run("review")["rounds"][0]["url"])
    guest.run("review")
    consumer = Consumer(guest.root, guest.release(), endpoint)
    consumer.add("secret-good", 100)
    consumer.add("secret-poor", 10)
    guest.run("evaluate")
    link = guest.run("study", "--quorum", 2)["rounds"][0]["url"].replace(proxy.url, server.url)
    assert guest.run("study")["rounds"][0]["sent"] == 0 and "secret" not in json.dumps(a.tasks(link))
    assert "The study has 3 trials, not 6: the results allow no more" in guest.attempt("study", "--size", 6).out
    assert "The study has" not in guest.attempt("study", "--size", 3).out
    with guest.open() as project:
        better = {t.instruction: "AB"[t.models.index("secret-good")] for t in Study(project, "ab").trials.values()}
    odd = consumer.rows[0]["instruction"]  # Here people prefer the other one.
    choices = better | {odd: "A" if better[odd] == "B" else "B"}
    with chromium() as browser:
        page = open_as(browser, a, link)
        assert page.locator(".ew-slot:visible").count() == 3
        page.screenshot(path=tmp_path / "study.png")
        submit(page, "1" if choices[page.inner_text(".ew-form h2")] == "A" else "3")
    for person in (a, b):
        while task := person.next_task(link):
            person.answer(task, choices[task["data"]["heading"]])
    synced = guest.run("study")
    assert (synced["recorded"], synced["rounds"][0]["waiting"]) == (6, 0)
    assert (synced["preferences"]["pairs"], synced["preferences"]["accuracy"]) == (3, pytest.approx(2 / 3))

    a.answer_all(guest.run("study", "--kind", "rating", "--size", 6)["rounds"][0]["url"], "5")
    guest.run("study", "--kind", "rating")
    poor = consumer.results().by_model["secret-poor"][consumer.rows[0]["id"]].score
    assert guest.run("validate")["ratings"]["error"] == pytest.approx((5 - poor) / 2)
    assert guest.states() == ["approved"] * 3

    endpoint.script = lambda call: says("No.")
    assert "--outputs-license" in guest.error("study", "--release", "preferred")
    written = guest.run("study", "--release", "preferred", "--outputs-license", "CC0-1.0")
    rows = datasets.load_dataset(str(guest.root / written["path"]), split="test", cache_dir=str(tmp_path))
    assert {row["instruction"]: row["winner"] for row in rows} == choices and set(rows["labelled_by"]) == {"people"}
    assert sorted(quality_of(row["images"][1 + "AB".index(row["winner"])]) for row in rows) == [10, 100, 100]
    assert "example.org" not in json.dumps(rows.remove_columns("images").to_list())
