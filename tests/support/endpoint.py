"""A chat endpoint on loopback whose behaviour a test scripts."""

import base64
import io
import json
import threading
import time
from dataclasses import dataclass, field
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
    def is_draft(self):
        return "test case" in self.prompt

    @property
    def images(self):
        urls = [part["image_url"]["url"] for part in self.body["messages"][0]["content"] if "image_url" in part]
        return [Image.open(io.BytesIO(base64.b64decode(url.partition(",")[2]))) for url in urls]

    @property
    def photo(self):
        return number_of(self.images[0])


@dataclass
class Response:
    body: str | None = ""  # None closes the connection
    status: int = 200
    headers: dict = field(default_factory=dict)


def says(text, finish="stop", refusal=None):
    message = {"role": "assistant", "content": text, "refusal": refusal}
    return Response(json.dumps({"choices": [{"index": 0, "message": message, "finish_reason": finish}]}))


def fails(status, message="", headers=None, code=None):
    return Response(json.dumps({"error": {"message": message, "code": code}}), status, headers or {})


def draft_json(photo=0, **changes):
    instructions = {"en": f"Paint shape {photo} green.", "zh": f"把第{photo}个形状涂成绿色。"}
    return json.dumps({"applies": True, "instructions": instructions, "checklist": CHECKLIST} | changes)


class FakeEndpoint:
    """`script` sees each call, and returns a response or None for the usual good one."""

    def __init__(self):
        self.calls = []
        self.script = lambda call: None
        endpoint = self

        class Handler(BaseHTTPRequestHandler):
            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                call = Call(body, self.headers["Authorization"].removeprefix("Bearer "))
                endpoint.calls.append(call)
                response = endpoint.script(call) or says(draft_json(call.photo) if call.is_draft else "No.")
                if response.body is not None:
                    self.send_response(response.status)
                    for name, value in {"Content-Type": "application/json", **response.headers}.items():
                        self.send_header(name, value)
                    self.end_headers()
                    self.wfile.write(response.body.encode())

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
