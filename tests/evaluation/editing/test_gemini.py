import base64
import io
import json
from pathlib import Path

import pytest
from PIL import Image

from editwright import generate
from editwright.core.errors import EditwrightError
from support.endpoint import Response


def image_part(colour, **more):
    Image.new("RGB", (8, 8), colour).save(stream := io.BytesIO(), "PNG")
    return {"inlineData": {"mimeType": "image/png", "data": base64.b64encode(stream.getvalue()).decode()}, **more}


def answer(*parts, finish="STOP"):
    return Response(json.dumps({"candidates": [{"content": {"parts": parts}, "finishReason": finish}]}))


def error(code, message):
    return Response(json.dumps({"error": {"code": code, "message": message, "details": [{"retryDelay": "0s"}]}}), code)


@pytest.fixture
def run(table, endpoint):
    Path(".env").write_text("GEMINI_API_KEY=google-key\nOPENAI_API_KEY=other-key")
    return lambda **more: generate(table, editor="gemini:painter", url=endpoint.url.removesuffix("/v1"), **more)


def test_the_real_client_sends_image_and_options_and_takes_the_final_image(run, endpoint):
    requests = []
    reply = answer({"text": "Here."}, image_part("blue"), image_part("red", thought=True))
    endpoint.other = lambda *request: requests.append(request) or reply
    result = run(options={"aspect_ratio": "1:1", "seed": 3}, only="s2")
    ((_, path, headers, body),) = requests
    sent = json.loads(body)
    assert path.endswith("/models/painter:generateContent") and headers["x-goog-api-key"] == "google-key"
    assert sent["contents"][0]["parts"][1] == {"text": "Paint it 2."} and b"image/jpeg" in body
    assert (sent["generationConfig"]["seed"], sent["generationConfig"]["imageConfig"]) == (3, {"aspectRatio": "1:1"})
    assert Image.open(result.folder / "s2.png").getpixel((0, 0)) == (0, 0, 255)


def test_refusals_and_odd_replies_cost_one_sample_and_overload_is_retried(run, endpoint):
    blocked = Response(json.dumps({"promptFeedback": {"blockReason": "SAFETY"}}))
    replies = [error(429, "Slow down"), Response(None), blocked, answer(finish="IMAGE_SAFETY"), Response("<html>")]
    endpoint.other = lambda *request: replies.pop(0) if replies else answer(image_part("blue"))
    result = run(concurrency=1)
    reasons = " ".join(result.failed.values())
    assert result.made == 4 and "request: SAFETY" in reasons and "IMAGE_SAFETY" in reasons


def test_a_wrong_key_or_option_stops_the_run(run, endpoint):
    endpoint.other = lambda *request: error(400, "API key not valid: google-key")
    with pytest.raises(EditwrightError, match=r"\[key\]. Set GEMINI_API_KEY"):
        run()
    with pytest.raises(EditwrightError, match="no option `size`"):
        run(options={"size": "1024x1024"})
