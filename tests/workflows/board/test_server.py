"""The board's server, through HTTP."""

import io
import signal
import socket
import subprocess

import httpx
import pytest
from PIL import Image

from editwright.core.formats.hashing import digest_bytes
from support.curator import COMMAND, bytes_in, task
from support.photos import jpeg, number_of, write_photos


class Board(httpx.Client):
    def look(self, name, **parameters):
        response = self.get(f"api/{name}", params=parameters)
        assert response.status_code == 200, response.text
        return response.json()

    def act(self, kind, status=200, **action):
        response = self.post("api/act", json={"kind": kind, **action})
        assert response.status_code == status, response.text
        return response.json()

    def picks(self, task="recolour"):
        return [[card["image"] for card in pick["cards"]] for pick in self.look("task", task=task)["picks"]["items"]]

    def candidates(self, task="recolour", **more):
        return [card["image"] for card in self.look("candidates", task=task, **more)["items"]]

    def file(self, path):
        return self.look("file", source="photos", path=path)

    def vetoes(self):
        return {veto["task"]: veto["card"]["note"].partition(": ")[2] for veto in self.look("vetoes")["items"]}

    def picture_statuses(self, image):
        return {self.get(f"api/{name}", params={"image": image}).status_code for name in ("thumbnail", "picture")}


def image(number):
    return digest_bytes(jpeg(number))


@pytest.fixture
def board(stocked, serve):
    stocked.run("collect")
    with Board(base_url=serve(stocked), trust_env=False, timeout=120) as board:
        yield board


def test_only_the_boards_own_page_is_answered(board):
    foreign = [
        {"Host": "rebound.example"},
        {"Host": "localhost.rebound.example:80"},
        {"Origin": "https://other.example"},
        {"Origin": "http://127.0.0.1:1"},
        {"Origin": "null"},
        {"Sec-Fetch-Site": "cross-site"},
        {"Sec-Fetch-Site": "same-site"},
    ]
    veto = {"kind": "veto", "image": image(1)}
    for headers in foreign:
        for address in ("", "api/board", f"api/thumbnail?image={image(1)}"):
            assert board.get(address, headers=headers).status_code == 403
        assert board.post("api/act", json=veto, headers=headers).status_code == 403
    assert board.post("api/act", json=veto, headers={"Content-Type": "text/plain"}).status_code == 400
    assert board.get("api/act").status_code == 405
    assert board.vetoes() == {}

    tunnelled = {"Host": "localhost:9000", "Origin": "http://localhost:9000", "Sec-Fetch-Site": "same-origin"}
    assert board.post("api/act", json=veto, headers=tunnelled).status_code == 200
    headers = board.get("").headers
    assert headers["X-Frame-Options"] == "DENY" and "frame-ancestors 'none'" in headers["Content-Security-Policy"]
    assert headers["Cross-Origin-Resource-Policy"] == "same-origin"


def test_bad_requests_are_told_what_is_wrong(board):
    for address, words in {
        "task?task=recolor": "Did you mean `recolour`?",
        "candidates?task=recolour&slot=1": "no such role",
        "candidates?task=recolour&count=0": "`count`",
        "files?group=lost": "Use one of",
        "search?task=recolour": "Type some words",
        "search?task=recolour&text=dog": "reads no text",
        "thumbnail?image=../.env": "no such image",
    }.items():
        assert words in board.get(f"api/{address}").json()["error"]
    assert "not an image" in board.post("api/search?task=recolour", content=b"words").json()["error"]
    assert "no such image" in board.act("veto", 400, image="0")["error"]
    assert "is gone" in board.act("swap", 400, task="merge", image=image(1), sample="s0")["error"]
    assert "nothing to undo" in board.act("undo", 400)["error"]
    assert "reads no text" in board.look("board")["board"]["no_text_search"]


def test_lists_are_paged_and_an_example_finds_itself_first(board):
    everything = board.candidates()
    assert len(everything) == 4 and board.candidates(start=1, count=2) == everything[1:3]
    found = board.look("search", task="recolour", image=image(3))["items"]
    assert found[0]["path"] == "photo-3.jpg" and len(found) == 6
    assert board.look("search", task="recolour", image=image(3), start=2, count=2)["items"] == found[2:4]
    assert board.look("search", task="recolour", image=image(3), start=9)["items"] == []
    assert board.post("api/search?task=recolour", content=jpeg(3)).json()["items"] == found


def test_undo_takes_back_one_action_at_a_time(board):
    before = board.picks()
    [first] = before[0]
    board.act("veto", task="recolour", image=first, reason="dull")
    board.act("veto", image=first, reason="private")
    assert [first] not in board.picks()
    board.act("unveto", image=first)
    assert board.vetoes() == {}
    for standing in ({None: "private", "recolour": "dull"}, {"recolour": "dull"}, {}):
        board.act("undo")
        assert board.vetoes() == standing
    assert board.picks() == before and not board.look("board")["can_undo"]


def test_a_swap_keeps_the_partner_and_can_be_swapped_again_and_undone(board):
    states = [board.picks("merge")]
    for _ in range(2):
        sample = board.look("task", task="merge")["picks"]["items"][0]["pick"]["id"]
        new = board.candidates("merge", slot=1)[0]
        board.act("swap", task="merge", sample=sample, slot=1, image=new)
        states.append(board.picks("merge"))
        assert states[-1] == [[states[0][0][0], new]]
    for state in reversed(states[:-1]):
        board.act("undo")
        assert board.picks("merge") == state


def test_a_veto_of_a_reviewed_sample_waits_for_confirmation(stocked, board):
    stocked.run("draft")
    stocked.accept_all()
    [reviewed] = board.picks()[0]
    assert "1 reviewed sample of recolour" in board.act("veto", task="recolour", image=reviewed)["warning"]
    assert [reviewed] in board.picks()
    board.act("veto", task="recolour", image=reviewed, confirmed=True)
    assert [reviewed] not in board.picks()


def test_every_dropped_file_is_listed_with_its_reason(board, set_tasks):
    [picked] = board.picks()[0]
    board.act("veto", image=picked, reason="dull")
    notes = {"duplicate": "the same bytes", "rejected": "too small", "skipped": "Skipped: ", "vetoed": "dull"}
    for group, words in notes.items():
        [card] = board.look("files", group=group)["files"]["items"]
        assert words in card["note"]
    assert [card["path"] for card in board.look("files", text="TINY")["files"]["items"]] == ["tiny.png"]
    assert board.file("z-copy.jpg")["kept_copy"]["path"] == "photo-1.jpg"
    spare = board.look("candidates", task="recolour")["items"][0]["path"]
    for pool, words in [
        ({}, "Candidate 1 of"),
        ({"folders": "other"}, "`folders`"),
        ({"screen": {"min_side": 999}}, "Too small"),
    ]:
        set_tasks(pool=pool)
        assert words in {verdict["task"]: verdict["reason"] for verdict in board.file(spare)["verdicts"]}["recolour"]


def test_withdrawn_unsafe_and_changed_files_are_never_shown(stocked, board):
    thumbnail = board.get("api/thumbnail", params={"image": image(2)})
    assert number_of(Image.open(io.BytesIO(thumbnail.content))) == 2
    cached = {"If-None-Match": thumbnail.headers["ETag"]}
    assert board.get(thumbnail.url, headers=cached).status_code == 304
    stocked.run("withdraw", "photo-2.jpg")
    assert board.get(thumbnail.url, headers=cached).status_code == 404
    with stocked.open(write=True) as project:
        [file] = [file for file in project.catalog.files() if file.path == "photo-3.jpg"]
        project.catalog.add([file._replace(status="rejected", reason="unsafe: the classifier gives 0.99")])
    (stocked.root / "photos/photo-4.jpg").write_bytes(jpeg(40))
    assert [board.picture_statuses(image(number)) for number in (2, 3, 4, 5)] == [{404}, {404}, {404}, {200}]
    found = {card["image"] for card in board.look("search", task="recolour", image=image(1))["items"]}
    for number in (2, 3):
        assert image(number) not in found and "not shown" in board.file(f"photo-{number}.jpg")["card"]["hidden"]
        assert board.get("api/search", params={"task": "recolour", "image": image(number)}).status_code == 404


def test_the_board_follows_the_project_and_looks_without_writing_or_locking(stocked, board, set_tasks):
    version = board.look("version")
    stored = bytes_in(stocked.root / "work")
    assert len(board.picks()) == 2 and board.look("version") == version
    set_tasks(quota=5)
    assert board.look("version") != version and board.look("task", task="recolour")["supply"]["quota"] == 5
    assert bytes_in(stocked.root / "work") == stored

    write_photos(stocked.root / "photos", [7, 8])
    stocked.run("collect")
    assert len(board.picks()) == 5 and board.look("board")["board"]["images"] == 8
    with stocked.open(write=True):
        assert "Another Editwright command" in board.act("veto", 409, image=image(1))["error"]
        assert board.look("search", task="recolour", image=image(8))["items"][0]["path"] == "photo-8.jpg"

    (stocked.root / "taxonomy.yaml").write_text("subsets: [")
    assert "taxonomy.yaml" in board.look("board")["board"]["problem"] and len(board.picks()) == 5
    assert "taxonomy.yaml" in board.act("redo", 400, task="recolour")["error"]


def test_the_command_names_the_fix_for_no_images_and_for_a_busy_port(curator):
    assert "make stage-2" in curator.error("picks", "board", "--port", 0, "--no-browser")
    with socket.create_server(("127.0.0.1", 0)) as taken:
        assert "--port 0" in curator.error("picks", "board", "--port", taken.getsockname()[1], "--no-browser")


@pytest.mark.real
def test_ctrl_c_ends_the_command_cleanly(stocked):
    stocked.run("collect")
    command = [*COMMAND, "-C", stocked.root, "picks", "board", "--port", "0", "--no-browser"]
    with subprocess.Popen(
        command,
        stdout=subprocess.PIPE,
        stderr=subprocess.PIPE,
        text=True,
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_DFL),  # A background job inherits it ignored.
    ) as process:
        try:
            url = process.stdout.readline().split()[-1]
            assert url.startswith("http://127.0.0.1:") and httpx.get(url, trust_env=False).status_code == 200
        finally:
            process.send_signal(signal.SIGINT)
        out, err = process.communicate(timeout=30)
    assert (process.returncode, err) == (0, "") and "stopped" in out


def test_a_rendered_task_shows_its_figures_and_replaces_a_vetoed_one(curator, serve):
    curator.set_tasks(task(pool={"min_fit": 0}), {"id": "ways", "name": "Ways", "quota": 1, "families": ["maze"]})
    curator.run("collect")
    with Board(base_url=serve(curator), trust_env=False, timeout=120) as board:
        ((figure,),) = board.picks("ways")
        assert board.picture_statuses(figure) == {200}
        board.act("veto", task="ways", image=figure)
        assert len(board.picks("ways")) == 1 and board.picks("ways") != [[figure]]
