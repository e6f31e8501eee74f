import base64
import io
import json
import shutil
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image

from editwright import generate
from editwright.core.errors import EditwrightError
from editwright.core.images import decode
from editwright.evaluation.benchmarks.generation_log import read_log
from editwright.evaluation.editing.options import parse_options
from editwright.evaluation.editing.uploads import uploads
from support.curator import editwright
from support.endpoint import Response
from support.photos import photo

EDITOR = """
from support.scoring import edited

def edit(images, instruction, quality=100):
    return edited(images[0], quality)
"""


def grey(images, instruction, level=0):
    return Image.new("RGB", (8, 8), (level,) * 3)


def saved(image, format, **options):
    image.save(stream := io.BytesIO(), format, **options)
    return stream.getvalue()


def test_values_are_json_or_else_text():
    given = ["size=1024x1024", "seed=1", "scale=1.5", "fast=True", 'id="7"', "note=a=b"]
    assert list(parse_options(given).values()) == ["1024x1024", 1, 1.5, True, "7", "a=b"]
    with pytest.raises(EditwrightError, match="NAME=VALUE"):
        parse_options(["seed"])


def test_a_function_gets_its_options_and_they_are_never_mixed(table):
    folder = generate(table, editor=grey, options={"level": 9}, limit=2).folder
    assert {Image.open(path).getpixel((0, 0)) for path in folder.glob("*.png")} == {(9, 9, 9)}
    with pytest.raises(EditwrightError, match="made with level=9, and this run has no options"):
        generate(table, editor=grey)
    with pytest.raises(EditwrightError, match=r"does not take these options.*seed"):
        generate(table, editor=grey, options={"seed": 1})
    assert generate(table, editor=grey, options={"level": 9}).made == 5


def test_an_old_log_is_still_read(table):
    log = generate(table, editor=grey, limit=1).folder / ".generated.jsonl"
    entry = json.loads(log.read_text())
    log.write_text(
        json.dumps({key: entry[key] for key in ("id", "asked", "editor", "given", "sha256")}) + '\n{"id": "s'
    )
    with pytest.raises(EditwrightError, match="made with no options"):
        generate(table, editor=grey, options={"level": 1})
    assert generate(table, editor=grey).made == 6


def test_a_budget_counts_calls_or_money(table):
    in_calls = generate(table, editor=grey, budget=2)
    in_money = generate(table, editor=grey, budget=0.3, price=0.1)
    assert (in_calls.made, in_calls.cost, in_calls.over_budget, in_calls.left) == (2, None, True, 5)
    assert (in_money.made, in_money.cost) == (3, 0.3)
    assert not generate(table, editor=grey, budget=2).over_budget


def test_a_function_runs_in_threads_only_when_asked(table):
    together = threading.Barrier(2, timeout=10)

    def meet(images, instruction):
        together.wait()
        return images[0]

    assert generate(table, editor=meet, name="meet", concurrency=2, limit=4).made == 4
    Path("plain.py").write_text("def edit(images, instruction): return images[0]")
    for name, flags in (("1", ()), ("4", ("--concurrency", 4))):
        assert editwright("generate", table, "--editor", "plain.py:edit", "--name", name, *flags).code == 0
        assert {entry.concurrency for entry in read_log(Path("outputs", name)).values()} == {int(name)}


def test_shards_are_disjoint_and_complete_in_one_folder_or_copied(table):
    with ThreadPoolExecutor(3) as pool:
        runs = list(pool.map(lambda number: generate(table, "one", editor=grey, shard=f"{number}/3"), (1, 2, 3)))
    assert [(run.made, run.left) for run in runs] == [(3, 0), (2, 0), (2, 0)] and len(read_log(runs[0].folder)) == 7
    header, *rows = Path(table).read_text().splitlines()
    for number in (1, 2, 3):
        rows.reverse()
        Path(table).write_text("\n".join([header, *rows]))
        generate(table, f"machine{number}", editor=grey, shard=f"{number}/3")
        shutil.copytree(f"machine{number}", "all", dirs_exist_ok=True)
    assert len(read_log(Path("all/grey"))) == generate(table, "all", editor=grey).kept == 7
    with pytest.raises(EditwrightError, match="from 1 to N"):
        generate(table, editor=grey, shard="0/3")


def test_results_show_how_outputs_were_made_and_any_mix(consumer):
    (consumer.root / "mine.py").write_text(EDITOR)
    for folder, shard, quality in (("outputs", "1/2", 90), ("other", "2/2", 50)):
        flags = "--shard", shard, "--option", f"quality={quality}", "--price", 0.5
        consumer.run("generate", consumer.release, folder, "--editor", "mine.py:edit", *flags)
    summary = consumer.evaluate()
    assert (summary["generated"]["mine"][0]["options"], summary["overrides"]) == ({"quality": 90}, [])
    assert consumer.results().generated["mine"][0].outputs == 3
    for page in (Path(summary["report"]).name, "leaderboard.md"):
        assert "quality=90, 1 at a time, at 0.5 each" in (consumer.out / page).read_text()
    shutil.copytree(consumer.root / "other", consumer.outputs, dirs_exist_ok=True)
    assert "the outputs of mine are a mix" in consumer.evaluate()["overrides"][0]


def test_an_endpoint_gets_options_and_a_bad_source_costs_only_its_sample(table, endpoint):
    Path("0.jpg").write_bytes(b"no image")
    Path("1.jpg").write_bytes(saved(photo(1), "TIFF"))
    bodies = []
    reply = Response(json.dumps({"data": [{"b64_json": base64.b64encode(saved(photo(1), "PNG")).decode()}]}))

    def edits(method, path, headers, body):
        bodies.append(body)
        for number in range(2, 7):  # Some of them are not read yet.
            Path(f"{number}.jpg").unlink(missing_ok=True)
        return reply

    endpoint.other = edits
    result = generate(table, editor="painter", url=endpoint.url, options={"size": "64x64", "seed": 1}, concurrency=1)
    assert (result.made, len(result.failed)) == (1, 6) and "source image cannot be read" in result.failed["s0"]
    assert b'name="size"\r\n\r\n64x64' in bodies[0] and b'name="seed"\r\n\r\n1' in bodies[0]
    assert b"image/png\r\n\r\n\x89PNG" in bodies[0]


def test_any_source_is_uploaded_as_the_judge_sees_it():
    exif = Image.Exif()
    exif[0x0112] = 6
    image = photo(1)
    odd = [saved(image, "WEBP"), saved(image, "JPEG", exif=exif), saved(image.convert("CMYK"), "JPEG")]
    odd.append(saved(image.convert("RGBA"), "PNG"))
    for source, upload in zip(odd, uploads(odd, 10**7), strict=True):
        sent = Image.open(io.BytesIO(upload.data))
        assert (sent.format, sent.mode, sent.tobytes()) == ("PNG", "RGB", decode(source).image.tobytes())
    plain = saved(image, "JPEG")
    assert uploads([plain], 10**7)[0].data == plain
    noise = Image.fromarray(np.random.default_rng(0).integers(0, 255, (256, 256, 3), dtype=np.uint8))
    assert len(uploads([saved(noise, "PNG")], 20_000)[0].data) <= 20_000
