import base64
import io
import json
import shutil
from email.parser import BytesParser
from unittest.mock import patch

from PIL import Image

from editwright.evaluation.benchmarks.parts import spread
from editwright.evaluation.benchmarks.releases import Release
from support.curator import task
from support.endpoint import Response, fails
from support.scoring import coverage, edited, fair_judge

EDITOR = """
from pathlib import Path
from support.scoring import edited

def edit(images, instruction):
    with Path("asked.txt").open("a") as log:
        print(instruction, file=log)
    if Path("refuse.txt").exists() and instruction in Path("refuse.txt").read_text():
        raise RuntimeError("out of memory")
    return edited(images[0], 100)

def nothing(images, instruction):
    return None
"""


def test_a_function_is_run_resumably(consumer):
    (consumer.root / "mine.py").write_text(EDITOR)
    second = spread(Release(consumer.release).listings)[1].id
    (consumer.root / "refuse.txt").write_text(next(row["instruction"] for row in consumer.rows if row["id"] == second))
    command = "generate", consumer.release, "--editor", "mine.py:edit"
    first = consumer.run(*command, "--limit", 3)
    assert (first["made"], first["failed"]) == (2, {second: "RuntimeError: out of memory"})
    (consumer.root / "refuse.txt").unlink()
    assert [consumer.run(*command)["made"] for _ in range(2)] == [4, 0]
    assert len((consumer.root / "asked.txt").read_text().splitlines()) == 7
    summary = consumer.evaluate()
    assert (coverage(summary), summary["stray"]) == ({"mine": (6, 0, 0)}, [])


def test_a_wrong_editor_gets_a_clear_message(consumer):
    (consumer.root / "mine.py").write_text(EDITOR)
    command = "generate", consumer.release, "--editor"
    assert "names no editor" in consumer.error(*command, "gpt-image")
    assert "Cannot load other from mine.py" in consumer.error(*command, "mine.py:other")
    assert "returned NoneType" in consumer.error(*command, "mine.py:nothing")
    assert "no slash" in consumer.error(*command, "mine.py:edit", "--name", "../up")
    assert 'no instruction in "fr"' in consumer.error(*command, "mine.py:edit", "--language", "fr")
    consumer.run(*command, "mine.py:edit")
    assert "Choose another --name" in consumer.error(*command, "mine.py:nothing", "--name", "mine")


def test_an_endpoint_gets_every_source_and_the_chosen_wording(curator, endpoint):
    curator.set(languages=["en", "zh"])
    curator.set_tasks(task(quota=2, images=2, implicit=True))
    curator.draft()
    release, forms = curator.release("--preview"), []

    def edits(method, path, headers, body):
        parts = (
            BytesParser().parsebytes(f"Content-Type: {headers['Content-Type']}\r\n\r\n".encode() + body).get_payload()
        )
        form = [(part.get_param("name", header="content-disposition"), part.get_payload(decode=True)) for part in parts]
        forms.append(form)
        if forms[0] is form:
            return fails(429, headers={"Retry-After": "0"})
        edited(Image.open(io.BytesIO(dict(form)["image[]"])), 100).save(stream := io.BytesIO(), "WEBP")
        return Response(json.dumps({"data": [{"b64_json": base64.b64encode(stream.getvalue()).decode()}]}))

    endpoint.other = edits
    result = curator.run(
        "generate", release, "--editor", "lab/painter", "--url", endpoint.url, "--language", "zh", "--explicit"
    )
    assert (result["made"], result["folder"], len(forms)) == (2, "outputs/lab-painter", 3)
    assert [name for name, _ in forms[0]].count("image[]") == 2
    assert dict(forms[0])["prompt"].decode().startswith("把第") and b"#00ff00" in dict(forms[0])["prompt"]
    endpoint.script = fair_judge
    assert curator.run("evaluate")["overrides"] == ["lab-painter was given the explicit instructions in zh"]


def test_an_output_for_an_earlier_wording_is_not_scored_and_is_made_again(curator, endpoint):
    (curator.root / "mine.py").write_text(EDITOR)
    curator.draft()
    curator.release("--preview")
    curator.run("generate", "--editor", "mine.py:edit")
    curator.run("review")
    curator.fill({"verdict": "fix", "instruction_en": "Paint everything blue."})
    curator.run("review", "--reviewer", "first")
    curator.release("--preview")
    endpoint.script = fair_judge
    assert coverage(curator.run("evaluate")) == {"mine": (2, 0, 1)}
    assert coverage(curator.run("evaluate", "0.2.0-preview", "outputs/mine")) == {"mine": (2, 0, 1)}
    assert curator.run("generate", "--editor", "mine.py:edit")["made"] == 1
    assert coverage(curator.run("evaluate")) == {"mine": (3, 0, 0)}


def picture_reply():
    Image.new("RGB", (64, 64)).save(stream := io.BytesIO(), "PNG")
    return Response(json.dumps({"data": [{"b64_json": base64.b64encode(stream.getvalue()).decode()}]}))


def test_odd_replies_fail_only_their_own_edits(consumer, endpoint):
    odd = ['{"data":' + "[" * 5000, '{"data": [{"b64_json": "\\ud83d"}]}', '{"data": [{"url": 7}]}']
    replies = [*map(Response, odd), fails(400, "No \ud83d"), fails(200, code=503)]
    endpoint.other = lambda *request: replies.pop(0) if replies else picture_reply()
    result = consumer.run("generate", consumer.release, "--editor", "painter", "--url", endpoint.url)
    assert (result["made"], len(result["failed"])) == (2, 4)


def test_no_edit_is_paid_for_after_one_could_not_be_saved(consumer, endpoint):
    asked = []
    endpoint.other = lambda *request: asked.append(request) or picture_reply()
    command = "generate", consumer.release, "--editor", "painter", "--url", endpoint.url, "--concurrency", 2
    with patch("shutil.disk_usage", return_value=shutil.disk_usage(".")._replace(free=0)):
        assert "disk is full" in consumer.error(*command) and not asked
    with patch("editwright.evaluation.editing.generate.write_atomically", side_effect=OSError(28, "No space left")):
        assert "No space left" in consumer.error(*command) and len(asked) <= 2
