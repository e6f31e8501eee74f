"""Pushing and pulling 5,000 samples on a real Label Studio, beside the bare API calls for the same tasks."""

import json
import sys
import tempfile
from pathlib import Path
from typing import Any

import httpx
from measuring import report, seconds
from PIL import Image
from projects import filled_project

from editwright.annotation.review.board import review_boards
from editwright.annotation.studio import server
from editwright.annotation.studio.sync import Sync
from editwright.core.images import encode
from editwright.core.project import OpenProject, open_project
from editwright.evaluation.protocols import PROTOCOLS
from support.studio import result_for

COUNT = int(sys.argv[1]) if len(sys.argv) > 1 else 5000


def sync(project: OpenProject) -> None:
    """All that `make stage-4` does with the server."""
    link, boards = Sync(project), review_boards(project)
    for board in boards:
        link.pull(board)
    for board in boards:
        link.push(board)


def measure(project: OpenProject, api: httpx.Client) -> None:
    def call(method: str, path: str, body: object = None) -> Any:
        return api.request(method, path, json=body).raise_for_status().json()

    def export(id: int) -> Any:
        return call("GET", f"/api/projects/{id}/export?exportType=JSON&download_all_tasks=true")

    sent: list[bytes] = []
    original = httpx.Client.send

    def noting(client: httpx.Client, request: httpx.Request, **options: Any) -> httpx.Response:
        if request.url.path.endswith("/import"):
            sent.append(request.read())
        return original(client, request, **options)

    httpx.Client.send = noting
    push = seconds(lambda: sync(project))
    httpx.Client.send = original
    tasks = [task for body in sent for task in json.loads(body)]
    (ours,) = call("GET", "/api/projects")["results"]
    settings = {key: ours[key] for key in ("label_config", "model_version", "show_collab_predictions")}
    bare = call("POST", "/api/projects", {"title": "bare", **settings})["id"]
    bare_push = seconds(lambda: call("POST", f"/api/projects/{bare}/import", tasks))
    report(f"Push {len(tasks)}", push, "one bare import", bare_push)

    # Answers are imported with their tasks, since 5,000 separate calls would take minutes.
    api.delete(f"/api/projects/{ours['id']}/tasks/").raise_for_status()
    answered = [
        task | {"annotations": [{"result": result_for(task, "accept"), "ground_truth": False}]} for task in tasks
    ]
    call("POST", f"/api/projects/{ours['id']}/import", answered)
    bare_pull = seconds(lambda: export(ours["id"]))
    pull = seconds(lambda: sync(project))
    report(f"Pull {len(project.ledger.decisions())}", pull, "one bare export", bare_pull)


with tempfile.TemporaryDirectory() as folder:
    filled_project(Path(folder), COUNT, encode(Image.new("RGB", (8, 8)), lossless=False))
    with open_project(Path(folder), protocols=PROTOCOLS) as project:
        try:
            running = server.start(project, None, None)
            headers = {"Authorization": f"Token {running.token}"}
            measure(project, httpx.Client(base_url=running.url, headers=headers, timeout=900, follow_redirects=True))
        finally:
            server.stop(project)
