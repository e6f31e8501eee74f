"""One small benchmark's life, from photos to a preference set, and the commands that read it afterwards."""

import contextlib
import csv
import functools
import hashlib
import io
import json
import lzma
import os
import re
import shlex
import sqlite3
import tarfile
from pathlib import Path
from unittest.mock import patch

import numpy as np
import polars as pl
from safetensors.numpy import save_file

from support.curator import Curator, rows_of, task
from support.endpoint import says
from support.photos import number_of, photo, write_photos
from support.scoring import edited, fair_judge, quality_of, source_of

RECORDINGS = Path(__file__).with_name("recordings")
PERSON = 8  # the photo in which the model sees a person
GARBLED = 33  # the quality of the output that the judge never answers properly

EDITOR = """
from support.photos import number_of, photo
from support.scoring import edited

def edit(images, instruction):
    return edited(photo(number_of(images[0])), 100)
"""

# Each list of commands runs on its own copy of the finished project.
READINGS = {
    "status": ["status", "why photo-6.jpg", "why copy.jpg", "why small.png", "quality", "prompts", "studio stop"],
    "every stage again": ["taxonomy", "collect", "draft", "review", "anonymize", "release", "status"],
    "releases": ["verify v1.0.0", "verify v2.0.0", "diff v1.0.0 v2.0.0", "gallery"],
    "evaluate again": ["evaluate --controls --dry-run", "evaluate --controls"],
    "evaluate again briefly": ["evaluate v2.0.0 outputs-brief --out results-brief --brief"],
    "report": ["report results results-garbled --out joint"],
    "audit": ["audit", "audit --send-back"],
    "diagnose": ["diagnose --model poor"],
    "rank": ["rank results/votes.parquet --bootstrap 50 --ties davidson --position-bias"],
    "validate": ["validate --reference arena.csv --ratings ratings.csv"],
    "preference set": ["pairs --outputs-license CC0-1.0 --lpips none --dino none --test-share 0.4", "score-judge"],
    "import again": ["import incoming/samples.csv --license CC0-1.0"],
    "withdrawal": ["withdraw photo-6.jpg --undo --dry-run", "status", "withdraw photo-6.jpg --undo", "status"],
    "no project": ["scan photos", "init another", "models list"],
    "generate again": ["generate v2.0.0 outputs --editor editor.py:edit --name good"],
}

# These have something left to ask a model. A failed reply is asked for again, and its new results join the old ones.
SEQUELS = {
    "retry": ["evaluate v2.0.0 outputs-garbled --out results-garbled", "report results results-garbled --out joint"],
    "improve": ["improve --model poor --teacher editor.py:edit --tasks 2 --size 2"],
}


def stand_in(call):
    """Judges by the mark in an output's corner, and leaves drafting to the endpoint's usual replies."""
    if call.kind != "short":
        return None
    if quality_of(call.images[-1]) == GARBLED:
        return says("I would rather write a poem.")
    if "earliest step" in call.prompt:
        return says(json.dumps({"evidence": "It kept the colours.", "kind": "generation"}))
    if '"answers"' in call.prompt:
        return fair_judge(call)
    if "this picture?" in call.prompt:
        return says("Yes." if call.photo == PERSON else "No.")
    return says(one_word(call))


def one_word(call):
    quality = quality_of(call.images[-1]) or 0
    if "Answer A, B or tie" in call.prompt:
        return "A" if (quality_of(call.images[-2]) or 0) > quality else "B"
    if "Answer with one number" in call.prompt:
        return str(1 + quality // 60)
    return "Yes." if quality >= 40 else "No."


def write_embedder(folder):
    """A tiny DINOv2 whose files are the same on every processor, since a project pins them by their hash."""
    layer, width = "encoder.layer.0", 16
    shapes = {
        "embeddings.cls_token": (1, 1, width),
        "embeddings.mask_token": (1, width),
        "embeddings.position_embeddings": (1, 17, width),
        f"{layer}.layer_scale1.lambda1": (width,),
        f"{layer}.layer_scale2.lambda1": (width,),
    }
    weights = {"embeddings.patch_embeddings.projection": (width, 3, 8, 8)}
    for name in ("attention.query", "attention.key", "attention.value", "output.dense"):
        weights[f"{layer}.attention.{name}"] = (width, width)
    for name in ("fc1", "fc2"):
        weights[f"{layer}.mlp.{name}"] = (width, width)
    for name in (f"{layer}.norm1", f"{layer}.norm2", "layernorm"):
        weights[name] = (width,)
    for name, shape in weights.items():
        shapes |= {f"{name}.weight": shape, f"{name}.bias": (width,)}
    tensors = {}
    for name, shape in shapes.items():
        noise = np.frombuffer(hashlib.shake_128(name.encode()).digest(int(np.prod(shape))), np.int8)
        tensors[name] = noise.reshape(shape).astype(np.float32) / (2048 if "bias" in name else 128)
    config = {"model_type": "dinov2", "hidden_size": width, "num_hidden_layers": 1, "num_attention_heads": 2}
    config |= {"mlp_ratio": 1, "image_size": 32, "patch_size": 8}
    processor = {"image_processor_type": "BitImageProcessor", "crop_size": {"height": 32, "width": 32}}
    folder.mkdir()
    save_file(tensors, folder / "model.safetensors", {"format": "pt"})
    (folder / "config.json").write_text(json.dumps(config))
    (folder / "preprocessor_config.json").write_text(json.dumps(processor))


class Bench(Curator):
    """A project in a folder named `bench`, with a log of what each command printed and sent."""

    def __init__(self, root, endpoint):
        self.root, self.endpoint, self.log = root, endpoint, []
        endpoint.script = stand_in

    def do(self, command):
        before = len(self.endpoint.calls)
        # Neither this machine's face weights nor the Hub, which `init` asks for its models, may change the answer.
        with (
            patch.dict(os.environ, EDITWRIGHT_MODELS=str(self.root / "models")),
            patch("huggingface_hub.hf_hub_download"),
        ):
            printed = self.run(*shlex.split(command))
        bodies = [json.dumps(call.body, sort_keys=True).encode() for call in self.endpoint.calls[before:]]
        entry = {
            "command": command,
            "printed": json.loads(json.dumps(printed).replace(str(self.root.resolve()), "PROJECT")),
            "requests": sorted(hashlib.sha256(body).hexdigest()[:12] for body in bodies),
        }
        self.log.append(entry)
        return entry

    def decide(self, reviewer, verdicts):
        """`verdicts` has the cells to fill in, for each sample's id."""
        self.fill(*[verdicts.get(row["id"], {}) for row in self.sheet()])
        self.do(f"review --reviewer {reviewer}")

    def accept_the_rest(self, reviewer, leaving=()):
        self.decide(reviewer, {row["id"]: {"verdict": "accept"} for row in self.sheet() if row["id"] not in leaving})

    def sample_ids(self):
        found = (self.run("why", path.name)["samples"] for path in sorted(self.root.glob("photos/photo-*.jpg")))
        released = {row["id"] for row in rows_of(self.root / "releases/v2.0.0")}
        return sorted(released | {sample["id"] for samples in found for sample in samples})


def build(root, endpoint):
    bench = Bench(root, endpoint)
    _create(bench)
    for command in ("taxonomy", "import incoming/samples.csv --license CC0-1.0", "collect", "draft --dry-run", "draft"):
        bench.do(command)
    _review(bench)
    _release(bench)
    _evaluate(bench)
    return bench


def _create(bench):
    root = bench.root
    Curator(root, "embedder", bench.endpoint.url, photos=range(1, 15))
    write_embedder(root / "embedder")
    photo(1).save(root / "photos/copy.jpg", quality=60)
    photo(15, (80, 64)).save(root / "photos/small.png")
    credits = [f"photo-{n}.jpg,CC BY 4.0,Example Studio,https://example.org/{n}" for n in range(1, 15, 2)]
    (root / "photos/metadata.csv").write_text("\n".join(["file_name,license,author,url", *credits]))
    write_photos(root / "incoming", [20, 21])
    (root / "incoming/samples.csv").write_text(
        "task,image,target,instruction,checklist\n"
        "atomic,photo-20.jpg,photo-21.jpg,Turn the squares to jade.,IF | 2 | yes | Are the squares green?\n"
    )
    (root / "editor.py").write_text(EDITOR)
    bench.set(
        seed=7,
        draft={"critic": False},  # It would give each draft a difficulty, and so another id.
        languages=["en", "zh"],
        collect={"max_uses": 5},
        vlm={"input_price": 1.0, "output_price": 4.0},
        review={"experts": ["eva", "emil", "edda"]},
        release={"year": 2026, "authors": ["Example Studio"]},
        evaluate={"rank_by": "score", "jpeg_quality": 95},  # as in a settings file that has neither
    )
    bench.set_tasks(
        task("rubric", 2, protocol="rubric"),
        task("checklist", 2, protocol="checklist"),
        task("atomic", 3, protocol="atomic"),
        other=[
            task("reasoning", 2, protocol="reasoning", implicit=True),
            task("pairwise", 3, protocol="pairwise"),
        ],
    )


def _review(bench):
    """Ann fixes one sample and rejects another. The experts disagree on a third, and one more settles it."""
    bench.do("review")
    fixed, rejected, disputed = [row["id"] for row in bench.sheet()][1:4]
    bench.decide(
        "ann",
        {
            fixed: {"verdict": "fix", "instruction_en": "Paint the top row teal."},
            rejected: {"verdict": "reject", "reason": "too easy"},
        },
    )
    # Her fix leaves the Chinese as it was.
    bench.decide("bob", {row["id"]: {"verdict": "overrule"} for row in bench.sheet()})
    bench.accept_the_rest("eva")
    bench.decide("emil", {disputed: {"verdict": "reject", "reason": "unclear"}})
    bench.accept_the_rest("emil", leaving=[disputed])
    bench.accept_the_rest("edda")


def _release(bench):
    bench.do("anonymize")
    bench.do("release")
    first = next(row for row in rows_of(bench.root / "releases/v1.0.0") if row["task"] == "pairwise")
    bench.do(f"withdraw {first['id']} --reason 'the author asked'")
    bench.do("collect")
    bench.do("draft")
    bench.do("review")
    for reviewer in ("ann", "eva", "emil"):
        bench.accept_the_rest(reviewer)
    bench.do("anonymize")
    bench.do("release")


def _evaluate(bench):
    rows = rows_of(bench.root / "releases/v2.0.0")
    garbled = next(row for row in rows if row["protocol"] == "atomic")
    bench.do("generate v2.0.0 outputs --editor editor.py:edit --name good")
    for n, row in enumerate(rows):
        qualities = {
            "outputs/poor": (10, 50, 20)[n % 3],
            "outputs/patchy": (80, 20, None, 60)[n % 4],
            "outputs-brief/good": 100,
            "outputs-brief/poor": (10, 50, 20)[n % 3],
            "outputs-garbled/garbled": GARBLED if row is garbled else 70,
        }
        for folder, quality in qualities.items():
            (bench.root / folder).mkdir(parents=True, exist_ok=True)
            if quality is not None:
                edited(photo(number_of(source_of(row))), quality).save(bench.root / folder / f"{row['id']}.png")
    (bench.root / "arena.csv").write_text("model,elo\ngood,1200\npoor,1000\npatchy,900\n")
    ratings = [f"{model},{row['id']},{rating}" for row in rows for model, rating in (("good", 5), ("poor", 2))]
    (bench.root / "ratings.csv").write_text("\n".join(["model,sample,rating", *ratings]))
    for command in ("evaluate --controls", *READINGS["evaluate again briefly"], SEQUELS["retry"][0], "audit"):
        bench.do(command)
    for command in (*READINGS["diagnose"], *READINGS["preference set"]):
        bench.do(command)


@functools.cache
def _decompressed(archive):
    return lzma.decompress(archive.read_bytes())


def unpack(archive, folder, recorded_url, endpoint):
    """The stored project, with the address of its model changed to `endpoint`'s."""
    with tarfile.open(fileobj=io.BytesIO(_decompressed(archive))) as packed:
        packed.extractall(folder, filter="data")
    bench = Bench(folder / "bench", endpoint)
    write_embedder(bench.root / "embedder")
    bench.set(vlm={"url": endpoint.url})
    # `audit` and `diagnose` ask the judges that the results name.
    for path in bench.root.glob("*/work/state.db"):
        with contextlib.closing(sqlite3.connect(path)) as db, db:
            db.execute("UPDATE facts SET value = replace(value, ?, ?)", (recorded_url, endpoint.url))
    return bench


def columns_of_tables(root):
    """For each table that was written under `root`, the type of each column. A shard goes by its subset or split."""
    tables = {}
    for path in sorted(root.rglob("*.parquet")):
        name = re.sub(r"(-[0-9a-f]+)+\.parquet$", "", path.relative_to(root).as_posix())
        tables[name] = {column: _type_of(kind) for column, kind in pl.read_parquet_schema(path).items()}
    for path in sorted(set(root.rglob("*.csv")) - set(root.glob("work/sheets/*"))):
        with path.open(encoding="utf-8-sig", newline="") as stream:
            tables[path.relative_to(root).as_posix()] = dict.fromkeys(next(csv.reader(stream), ()), "String")
    return tables


def _type_of(kind):
    if isinstance(kind, pl.Struct):
        return {field.name: _type_of(field.dtype) for field in kind.fields}
    if isinstance(kind, pl.List):
        return [_type_of(kind.inner)]
    return str(kind)


def hashed(value):
    """Rows as JSON, with a hash in place of each image's bytes."""
    return json.loads(json.dumps(value, default=lambda data: hashlib.sha256(data).hexdigest()[:16]))


def contents(root):
    """What the latest release, the results and the preference set hold."""
    found = {
        "manifest": json.loads((root / "releases/v2.0.0/manifest.json").read_bytes())["samples"],
        "release": rows_of(root / "releases/v2.0.0"),
        "pairs": pl.read_parquet(sorted(root.glob("pairs/v1.0.0/**/*.parquet"))).drop("evidence").to_dicts(),
    }
    for folder in ("results", "results-brief", "results-garbled"):
        samples = pl.read_parquet(root / folder / "samples.parquet").sort("model", "sample")
        found[f"{folder}/samples"] = samples.select("model", "sample", "status", "score", "change").rows()
        votes = pl.read_parquet(root / folder / "votes.parquet").select("sample", "model_a", "model_b", "winner")
        found[f"{folder}/votes"] = votes.sort(votes.columns).rows()
    return hashed(found)
