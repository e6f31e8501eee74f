"""OpenAI's files and batches routes, on a `FakeEndpoint`. A batch runs when `finish` is called."""

import json
from email.parser import BytesParser

from .endpoint import Call, Response, says, usual_reply


class BatchApi:
    def __init__(self, endpoint):
        self.files, self.batches, self.requests = {}, [], []
        self.instant, self.lose_next_answer = False, False
        self.most_requests, self.refusing = None, "on validation"  # the cap over all open batches
        endpoint.other = self._route

    def finish(self, status="completed", answer=lambda call: says(usual_reply(call))):
        """`answer` gives a response, or None to leave a request out."""
        for batch in (batch for batch in self.batches if batch["status"] == "in_progress"):
            lines = []
            for request in reversed([json.loads(line) for line in self.files[batch["input_file_id"]].splitlines()]):
                self.requests.append(request["custom_id"])
                if reply := answer(Call(request["body"], "")):
                    response = {"status_code": reply.status, "body": json.loads(reply.body)}
                    lines.append(json.dumps({"custom_id": request["custom_id"], "response": response}))
            batch.update(status=status, output_file_id=self._store("\n".join(lines).encode()))

    def _over_cap(self, file):
        """The error that a batch on this file meets, if any."""
        files = [file, *(batch["input_file_id"] for batch in self.batches if batch["status"] == "in_progress")]
        if self.most_requests is None or sum(self.files[id].count(b"\n") for id in files) <= self.most_requests:
            return None
        cap = "" if "no cap" in self.refusing else f" Limit: {1500 * self.most_requests:,} enqueued tokens."
        return {"code": "token_limit_exceeded", "message": f"Enqueued token limit reached.{cap}"}

    def _store(self, data):
        self.files[id := f"file-{len(self.files)}"] = data
        return id

    def _route(self, method, path, headers, body):
        match method, path.split("?")[0].split("/")[2:]:
            case "POST", ["files"]:
                form = BytesParser().parsebytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body)
                value = {
                    "id": self._store(
                        next(part for part in form.get_payload() if part.get_filename()).get_payload(decode=True)
                    )
                }
            case "GET", ["files", id, "content"]:
                return Response(self.files[id].decode())
            case "DELETE", ["files", id]:
                self.files[id], value = None, {"id": id, "deleted": True}
            case "POST", ["batches"]:
                error = self._over_cap(json.loads(body)["input_file_id"])
                if error and self.refusing == "at once":
                    return Response(json.dumps({"error": error}), 400)
                self.batches.append(
                    value := json.loads(body) | {"id": f"batch-{len(self.batches)}", "status": "in_progress"}
                )
                if error:
                    value.update(status="failed", errors={"data": [error]})
                if self.lose_next_answer:
                    self.lose_next_answer = False
                    return Response(None)
            case "GET", ["batches"]:
                value = {"data": self.batches, "has_more": False}
            case "GET", ["batches", id]:
                if self.instant:
                    self.finish()
                value = self.batches[int(id.removeprefix("batch-"))]
        return Response(json.dumps(value))
