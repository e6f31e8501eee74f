"""A Label Studio that somebody else runs, with its usual settings. Editwright gets its address and a token."""

import os
import subprocess
import time
from contextlib import suppress

import httpx
import pytest

from editwright.annotation.studio.api import Studio
from editwright.annotation.studio.install import server_program
from support.curator import free_port, rows_of
from support.studio import Account, await_task, open_as, submit

pytestmark = [pytest.mark.real, pytest.mark.xdist_group("studio")]
OFFLINE = {
    "LABEL_STUDIO_COLLECT_ANALYTICS": "false",
    "LABEL_STUDIO_SENTRY_DSN": "",
    "LABEL_STUDIO_FRONTEND_SENTRY_DSN": "",
    "LABEL_STUDIO_LATEST_VERSION_CHECK": "false",
    "LABEL_STUDIO_FEATURE_FLAGS_OFFLINE": "true",
    "https_proxy": "http://",
}


@pytest.fixture
def url(tmp_path):
    port = free_port()
    command = [server_program(), "start", "--no-browser", "--internal-host", "127.0.0.1", "--port", str(port)]
    environment = OFFLINE | {"PATH": os.environ["PATH"], "HOME": str(tmp_path)}
    log = tmp_path / "server.log"
    with (
        log.open("w") as output,
        subprocess.Popen(command, env=environment, cwd=tmp_path, stdout=output, stderr=output) as process,
    ):
        try:
            deadline = time.monotonic() + 900
            while not is_up(f"http://127.0.0.1:{port}"):
                assert process.poll() is None and time.monotonic() < deadline, log.read_text()
                time.sleep(0.5)
            yield f"http://127.0.0.1:{port}"
        finally:
            process.kill()


def is_up(url):
    with suppress(httpx.HTTPError):
        return httpx.get(f"{url}/health", trust_env=False).is_success
    return False


def test_a_round_runs_to_a_full_release(curator, url, browser, monkeypatch):
    owner, reviewer = (Account(f"{url}/user/signup/", f"{name}@example.org") for name in ("owner", "reviewer"))
    token = owner.call("POST", "/api/token/")["token"]
    layout = '<View><Text name="text" value="$text"/></View>'
    theirs = owner.call("POST", "/api/projects/", {"title": "review: bench", "label_config": layout})
    (curator.root / ".env").write_text(f"LABEL_STUDIO_URL={url}\nLABEL_STUDIO_API_KEY={token}\n")
    curator.draft()
    (round,) = curator.run("review")["rounds"]
    assert round["waiting_for"] == {owner.email: 3, reviewer.email: 3}
    with monkeypatch.context() as unchanged:
        for change in ("set_data", "set_layout", "set_title"):
            unchanged.delattr(Studio, change)
        assert curator.run("review")["rounds"][0]["sent"] == 0

    page = open_as(browser, reviewer, round["url"])
    submit(page, "1")
    await_task(page)
    submit(page, "6")
    page.close()
    assert curator.run("review")["recorded"] == {"accept": 1, "reject": 1}
    assert len(reviewer.answer_all(round["url"])) == 2  # with the replacement
    assert curator.run("review")["approved"] == 3
    assert [row["review"] for row in rows_of(curator.release())] == ["reviewed"] * 3

    after = owner.call("GET", f"/api/projects/{theirs['id']}/")
    assert (after["title"], after["label_config"], after["task_number"]) == ("review: bench", layout, 0)
    assert not (curator.root / "work/studio").exists()
