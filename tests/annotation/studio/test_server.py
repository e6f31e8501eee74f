"""Starting and stopping, with a program that stands in for Label Studio's awkward moments."""

import sys

import pytest

from editwright.annotation.studio import server
from editwright.core.errors import EditwrightError
from support.curator import free_port

WANDERS = """
import http.server, os, sys, time
os.chdir("/")
time.sleep(1.2)
class Healthy(http.server.BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_response(200)
        self.end_headers()
http.server.HTTPServer(("127.0.0.1", int(sys.argv[-1])), Healthy).serve_forever()
"""


@pytest.fixture
def start(curator, tmp_path, monkeypatch):
    def start(code):
        (program := tmp_path / "label-studio").write_text(f"#!{sys.executable}\n{code}")
        program.chmod(0o755)
        monkeypatch.setattr("editwright.annotation.studio.install.server_program", lambda: program)
        with curator.open() as project:
            return server.start(project, None, None if server.managed_server(project) else free_port())

    yield start
    curator.run("studio", "stop")


def test_a_server_that_leaves_its_folder_while_starting_is_not_taken_for_dead(curator, start):
    assert start(WANDERS).pid == start(WANDERS).pid
    assert [curator.run("studio", "stop")["stopped"] for _ in range(2)] == [True, False]


def test_a_server_that_dies_is_reported_with_its_last_words(start):
    with pytest.raises(EditwrightError, match="no space left"):
        start("raise SystemExit('no space left')")
