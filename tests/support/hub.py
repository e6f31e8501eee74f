"""A stand-in for the Hugging Face Hub's dataset routes, on loopback, after `huggingface_hub`'s own requests."""

import base64
import hashlib
import json
import os
import re
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qs, unquote

TOKEN = "hf_stand_in_token"


class FakeHub:
    """One dataset. `fail` is a pattern for requests to refuse, and `allow` how many of those pass first."""

    def __init__(self):
        self.private, self.commits, self.refs, self.blobs = None, {}, {}, {}
        self.log, self.fail, self.allow = [], None, 0
        hub, lock = self, threading.Lock()

        class Handler(BaseHTTPRequestHandler):
            def serve(self):
                body, path = (
                    self.rfile.read(int(self.headers.get("Content-Length", 0))),
                    unquote(self.path.split("?")[0]),
                )
                with lock:
                    status, value, headers = hub._answer(self.command, path, body, self.headers)
                data = value if isinstance(value, bytes) else json.dumps(value).encode()
                if status == 200 and (part := re.fullmatch(r"bytes=(\d+)-(\d*)", self.headers.get("Range", ""))):
                    status, data = 206, data[int(part[1]) : int(part[2] or len(data)) + 1]
                self.send_response(status)
                for name, text in {"Content-Length": len(data), **headers}.items():
                    self.send_header(name, text)
                self.end_headers()
                self.wfile.write(data * (self.command != "HEAD"))

            do_GET = do_HEAD = do_POST = do_PUT = serve

            def log_message(self, *args):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}"
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()

    def environment(self, home, token=TOKEN):
        """Uploads go by Git LFS, since the Xet protocol is compiled code that this cannot follow."""
        homes = {"HF_HOME": str(home), "HF_HUB_CACHE": str(home / "hub"), "HF_DATASETS_CACHE": str(home / "datasets")}
        return os.environ | homes | {"HF_ENDPOINT": self.url, "HF_TOKEN": token, "HF_HUB_DISABLE_XET": "1"}

    def files(self, revision="main"):
        return self.commits[self.refs.get(revision, revision)]

    def close(self):
        self._server.shutdown()
        self._server.server_close()

    def _commit(self, files):
        self.commits[sha := hashlib.sha1(str(len(self.commits)).encode()).hexdigest()] = files
        self.refs["main"] = sha
        return sha

    def _answer(self, method, path, body, headers):
        if self.fail and re.search(self.fail, f"{method} {path}"):
            self.allow -= 1
            if self.allow < 0:
                return 400, {"error": "a fault"}, {}
        self.log.append(f"{method} {path}")
        if path.startswith("/lfs/"):
            self.blobs[hashlib.sha256(body).hexdigest()] = body
            return 200, {}, {}
        if headers.get("Authorization") != f"Bearer {TOKEN}" and (self.private is not False or method == "POST"):
            return 401, {"error": "Invalid credentials"}, {}
        if path == "/api/validate-yaml":
            return 200, {}, {}
        if path == "/api/repos/create":
            sent = json.loads(body)
            self.private = sent.get("private") or sent.get("visibility") == "private"
            self._commit({".gitattributes": b"*.parquet filter=lfs"})
            return 200, {"url": f"{self.url}/datasets/lab/bench"}, {}
        if not self.commits or "lab/bench" not in path:
            return 404, {}, {"X-Error-Code": "RepoNotFound"}
        return self._in_repo(method, path.partition("lab/bench")[2].strip("/").split("/"), body)

    def _in_repo(self, method, route, body):
        def entry(name, data):
            return {
                "type": "file",
                "path": name,
                "size": len(data),
                "oid": hashlib.sha1(b"blob %d\0" % len(data) + data).hexdigest(),
            }

        def listing(revision):
            files = self.files(revision)
            folders = {name.rpartition("/")[0] for name in files} - {""}
            return [entry(*item) for item in files.items()] + [
                {"type": "directory", "path": name, "oid": "0"} for name in folders
            ]

        match route:
            case [""] | ["revision", _]:
                sha = self.refs.get(route[-1] or "main", route[-1])
                value = {
                    "id": "lab/bench",
                    "sha": sha,
                    "private": self.private,
                    "siblings": [{"rfilename": name} for name in self.files(sha)],
                }
            case ["refs"]:
                tags = [
                    {"name": name, "ref": name, "targetCommit": sha}
                    for name, sha in self.refs.items()
                    if name != "main"
                ]
                value = {"branches": [], "converts": [], "tags": tags}
            case ["tree", revision, *folder]:
                value = [
                    item for item in listing(revision) if not folder or item["path"].startswith("/".join(folder) + "/")
                ]
            case ["paths-info", revision]:
                value = [item for item in listing(revision) if item["path"] in parse_qs(body.decode())["paths"]]
            case ["resolve", revision, *name]:
                if (data := self.files(revision).get("/".join(name))) is None:
                    return 404, {}, {"X-Error-Code": "EntryNotFound"}
                return 200, data, {"X-Repo-Commit": self.refs.get(revision, revision), "ETag": entry("", data)["oid"]}
            case ["preupload", _]:
                modes = {
                    file["path"]: "lfs" if file["path"].endswith(".parquet") else "regular"
                    for file in json.loads(body)["files"]
                }
                value = {
                    "files": [{"path": name, "uploadMode": mode, "shouldIgnore": False} for name, mode in modes.items()]
                }
            case [".git", "info", "lfs", "objects", "batch"]:
                objects = json.loads(body)["objects"]
                value = {
                    "objects": [
                        o
                        | (
                            {}
                            if o["oid"] in self.blobs
                            else {"actions": {"upload": {"href": f"{self.url}/lfs/{o['oid']}"}}}
                        )
                        for o in objects
                    ]
                }
            case ["commit", "main"]:
                files = dict(self.files())
                for key, item in (map(json.loads(line).get, ("key", "value")) for line in body.splitlines()):
                    if key == "deletedFile":
                        del files[item["path"]]
                    elif key != "header":
                        files[item["path"]] = (
                            self.blobs[item["oid"]] if key == "lfsFile" else base64.b64decode(item["content"])
                        )
                sha = self._commit(files)
                value = {"commitOid": sha, "commitUrl": f"{self.url}/datasets/lab/bench/commit/{sha}"}
            case ["tag", revision] if method == "POST":
                if (tag := json.loads(body)["tag"]) in self.refs:
                    return 409, {"error": "Tag exists"}, {}
                self.refs[tag], value = revision, {}
            case _:
                return 404, {"error": f"no route {route}"}, {"X-Error-Code": "EntryNotFound"}
        return 200, value, {}
