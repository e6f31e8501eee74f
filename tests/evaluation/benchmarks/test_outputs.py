import json

from PIL import Image

from support.scoring import coverage, source_of


def test_missing_unreadable_and_stray_files_are_reported_before_anything_is_spent(consumer, endpoint):
    consumer.add("model", 100, consumer.rows[:4])
    folder, ids = consumer.outputs / "model", [row["id"] for row in consumer.rows]
    (folder / f"{ids[0]}.png").write_bytes((folder / f"{ids[0]}.png").read_bytes()[:200])
    Image.open(folder / f"{ids[1]}.png").save(folder / f"{ids[1].upper()}.WEBP", lossless=True)
    (folder / f"{ids[1]}.png").rename(folder / "final.png")
    for name in (".DS_Store", f"{ids[2]}.json"):
        (folder / name).write_text("{}")
    for name in ("empty", "logs"):
        (consumer.outputs / name).mkdir()
    (consumer.outputs / "logs/run.txt").write_text("Done.")
    ahead = consumer.evaluate("--dry-run")
    assert not endpoint.calls and ahead["usage"]["calls"] == 3
    assert sorted(ahead["stray"]) == ["logs/", "model/final.png", f"model/{ids[2]}.json"]
    assert "model: 3 of 6 outputs" in consumer.said and "2 missing" in consumer.said and "truncated" in consumer.said
    summary = consumer.evaluate()
    assert coverage(summary) == {"model": (3, 0, 3), "empty": (0, 0, 6)}
    assert [model["score"] for model in summary["models"]] == [3, None]


def test_two_outputs_for_one_sample_are_refused(consumer, endpoint):
    consumer.add("model", 100)
    source_of(consumer.rows[0]).save(consumer.outputs / "model" / f"{consumer.rows[0]['id']}.jpg")
    assert "two outputs" in consumer.error("evaluate", consumer.release, consumer.outputs, "--judge-url", endpoint.url)


def test_an_index_names_outputs_by_id_or_by_position(consumer, endpoint):
    consumer.add("x", 100)
    ids = [row["id"] for row in consumer.rows]
    lines = [{"sample_index": n, "result": f"x/{id}.png"} for n, id in enumerate(ids[:5])]
    lines += [{"model": "other", "id": id, "path": f"x/{id}.png"} for id in (ids[0], "unknown")]
    lines += [{"model": "other", "id": ids[1], "path": "gone.png"}]
    (index := consumer.outputs / "mine.jsonl").write_text("\n".join(map(json.dumps, lines)))
    summary = consumer.run("evaluate", consumer.release, index, "--judge-url", endpoint.url)
    assert coverage(summary) == {"mine": (5, 0, 1), "other": (1, 0, 5)} and summary["stray"] == [
        "mine.jsonl:7 (unknown)"
    ]


def test_the_judge_gets_every_image_as_the_manifest_prescribes(consumer_of, endpoint):
    (consumer := consumer_of("atomic", max_side=128)).add("model", 100, [])
    Image.new("RGBA", (900, 300)).save(consumer.outputs / "model" / f"{consumer.rows[0]['id']}.png")
    consumer.evaluate()
    source, output = endpoint.calls[0].images
    assert (source.size, output.size, output.format) == ((128, 102), (128, 43), "JPEG")
    assert output.getpixel((0, 0)) == (255, 255, 255)
