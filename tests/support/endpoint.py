"""A chat endpoint on loopback whose behaviour a test scripts."""

import base64
import hashlib
import io
import json
import re
import threading
import time
from dataclasses import dataclass, field
from functools import cached_property
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from PIL import Image

from .photos import number_of

CHECKLIST = [
    {"dimension": "IF", "question": "Is the shape green?", "expected": "yes", "weight": 3},
    {"dimension": "VC", "question": "Is the rest unchanged?", "expected": "Yes.", "weight": 2},
    {"dimension": "VQ", "question": "Are there smears?", "expected": "no", "weight": 1},
]


@dataclass
class Call:
    body: dict
    key: str
    at: float = field(default_factory=time.monotonic)

    @property
    def prompt(self):
        return self.body["messages"][0]["content"][-1]["text"]

    @property
    def kind(self):
        openings = {
            "You are writing one": "propose",
            "Answer each": "verify",
            "You are writing the": "checklist",
            "Translate": "translate",
            "Rate these": "critic",
            "Grade a result of an image editor. The result is": "untouched",
            "Bring a test case": "align",
        }
        return next((kind for opening, kind in openings.items() if self.prompt.startswith(opening)), "short")

    @property
    def is_draft(self):
        return self.kind == "propose"

    @property
    def images(self):
        urls = [part["image_url"]["url"] for part in self.body["messages"][0]["content"] if "image_url" in part]
        return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]

    @cached_property
    def photo(self):
        return number_of(self.images[0])


@dataclass
class Response:
    body: str | None = ""  # None closes the connection
    status: int = 200
    headers: dict = field(default_factory=dict)


def says(text, finish="stop", refusal=None):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    usage = {"prompt_tokens": 1000, "completion_tokens": 100}
    return Response(
        json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": finish}], "usage": usage})
    )


def fails(status, message="", headers=None, code=None):
    return Response(json.dumps({"error": {"message": message, "code": code}}), status, headers or {})


def candidate(photo=0, images=1, **changes):
    """Its wording differs enough from photo to photo to be no near-duplicate."""
    mark = f"{photo} ({hashlib.sha256(str(photo).encode()).hexdigest()[:6]})"
    others = range(2, images + 1)
    instructions = {
        "en": f"Paint shape {mark} green{''.join(f', as in image {n}' for n in others)}.",
        "zh": f"把第{photo}个形状涂成绿色{''.join(f'，参考图{n}' for n in others)}。",
    }
    explicit = {code: f"{text} (#00ff00)" for code, text in instructions.items()}
    more = {"explicit": explicit, "rationale": "Leaves are green.", "needs": [{"image": 1, "thing": "a shape"}]}
    return {"instructions": instructions, **more, "done": "Is the shape green?"} | changes


def draft_json(photo=0, images=1, **changes):
    return json.dumps({"applies": True, "candidates": [candidate(photo, images, **changes)]})


def checklist_for(prompt):
    if "dimension R" in prompt:
        return [{"dimension": "R", "question": f"Is step {n} right?", "expected": "yes", "weight": 1} for n in range(3)]
    if "at least 5" in prompt:
        return [item | {"question": f"{item['question']} ({n})"} for item in CHECKLIST for n in range(5)]
    return CHECKLIST


def rating(number=1, **changes):
    scores = {"unambiguous": 5, "feasible": 5, "fits": 5, "same_meaning": 5}
    return {
        "candidate": number,
        **scores,
        "difficulty": "medium",
        "why": "It is small.",
        "skills": ["layout"],
    } | changes


def questions_in(call):
    return dict(re.findall(r"(?m)^(q\d+): (.*)", call.prompt))


def parts_behind(call):
    return json.loads(re.search(r"(?m)^\{.*", call.prompt)[0])


def usual_reply(call):
    if call.kind == "critic":
        return json.dumps({"ratings": [rating(int(n)) for n in re.findall(r"(?m)^Candidate (\d+)", call.prompt)]})
    if call.kind == "untouched":
        return json.dumps(dict.fromkeys(questions_in(call), "no"))
    if call.kind == "align":
        return json.dumps(parts_behind(call))
    if call.kind == "propose":
        images = re.search(r"has (\d) source images", call.prompt)
        return draft_json(call.photo, int(images[1]) if images else 1)
    if call.kind == "verify":
        return json.dumps({id: "yes" if " show " in text else "no" for id, text in questions_in(call).items()})
    replies = {
        "checklist": {"checklist": checklist_for(call.prompt)},
        "translate": {"zh": "把形状涂成绿色。", "en": "Paint the shape green."},
    }
    return json.dumps(replies[call.kind]) if call.kind in replies else "No."


class FakeEndpoint:
    """`script` sees each call, and returns a response or None for the usual good one."""

    def __init__(self):
        self.calls = []
        self.script = lambda call: None
        self.other = lambda *request: fails(404)
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
                if self.path.endswith("/chat/completions"):
                    call = Call(json.loads(body), self.headers["Authorization"].removeprefix("Bearer "))
                    endpoint.calls.append(call)
                    response = endpoint.script(call) or says(usual_reply(call))
                else:
                    response = endpoint.other(self.command, self.path, self.headers, body)
                if response.body is not None:
                    self.send_response(response.status)
                    for name, value in {"Content-Type": "application/json", **response.headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(response.body.encode())

            do_GET = do_DELETE = do_POST

            def log_message(self, *args):
                pass

        class Server(ThreadingHTTPServer):
            request_queue_size = 128

            def handle_error(self, *args):  # Clients are killed on purpose.
                pass

        self._server = Server(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def close(self):
        self._server.shutdown()
        self._server.server_close()
