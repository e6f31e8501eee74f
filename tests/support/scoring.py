"""Releases, outputs that carry their quality in a corner, and a judge that reads it there."""

import io
import json
import re
import shutil
from dataclasses import dataclass
from pathlib import Path

from PIL import Image

from editwright.evaluation.results import read_results

from .curator import Curator, editwright, rows_of, task
from .endpoint import says
from .photos import number_of

_MARK = (255, 0, 255)


def edited(source, quality):
    """`quality` is from 0 to 100."""
    image = source.copy()
    image.paste(_MARK, (image.width - 96, image.height - 48, image.width - 48, image.height))
    image.paste((2 * quality,) * 3, (image.width - 48, image.height - 48, *image.size))
    return image


def quality_of(image):
    """None for an image that was not edited."""
    image = image.convert("RGB")
    mark, grey = (image.getpixel((image.width - x, image.height - 24)) for x in (72, 24))
    return round(grey[0] / 2) if max(abs(a - b) for a, b in zip(mark, _MARK, strict=True)) < 8 else None


def source_of(row):
    return Image.open(io.BytesIO(row["source_images"][0]["bytes"])).convert("RGB")


def ids_in(call):
    return re.findall(r"(?m)^([qdcr]\d+): (.*)", call.prompt)


def answering(call, answer):
    """`answer` is one for all items, or a function of an item's id and text."""
    given = answer if callable(answer) else lambda id, text: answer
    listed = [{"id": id, "evidence": f"Seen for {id}.", "answer": given(id, text)} for id, text in ids_in(call)]
    return says(json.dumps({"answers": listed}))


def fair_judge(call):
    """An edit passes instruction questions from quality 40, and quality questions from 70. An unedited image passes
    all but the instruction's."""
    images = call.images
    quality = quality_of(images[-1])
    if "result A" in call.prompt:
        lead = (quality_of(images[-2]) or 0) - (quality or 0)
        return answering(call, "A" if lead > 0 else "B" if lead < 0 else "tie")
    if "You are rating" in call.prompt:
        return answering(call, 1 + (quality or 0) // 25)
    if "You are grading" in call.prompt:
        return answering(call, (quality or 0) // 50)

    def passes(text):
        if "unchanged" in text:
            return call.photo == number_of(images[-1])
        return (quality is None or quality >= 70) if "smears" in text else (quality or 0) >= 40

    if "deduction" in call.prompt:
        return answering(call, lambda id, text: 0 if passes(text) else 2)
    return answering(call, lambda id, text: "yes" if passes(text) != ("smears" in text) else "no")


def make_release(root, embedder, endpoint, *tasks, photos=range(1, 9), **settings):
    curator = Curator(root, embedder, endpoint.url, photos)
    curator.set_tasks(*tasks or [task(quota=6)])
    curator.set(**settings)
    curator.draft()
    curator.accept_all()
    return curator.release()


@dataclass
class Consumer:
    """Someone with a release and no project."""

    root: Path
    release: Path
    endpoint: object

    def __post_init__(self):
        self.root.mkdir(exist_ok=True)
        self.release = Path(shutil.copytree(self.release, self.root / "release"))
        self.rows, self.outputs, self.out = rows_of(self.release), self.root / "outputs", self.root / "results"
        self.endpoint.script = fair_judge

    def add(self, model, quality, rows=None):
        """`quality` is one number, or one for each sample."""
        (self.outputs / model).mkdir(parents=True, exist_ok=True)
        for n, row in enumerate(self.rows if rows is None else rows):
            own = quality[n] if isinstance(quality, list) else quality
            edited(source_of(row), own).save(self.outputs / model / f"{row['id']}.png", compress_level=0)

    def attempt(self, *arguments):
        return editwright("-C", self.root, *arguments)

    def run(self, *arguments):
        result = self.attempt(*arguments, "--json")
        assert result.code == 0, result.err
        self.said = result.err
        return json.loads(result.out)

    def error(self, *arguments):
        result = self.attempt(*arguments)
        assert result.code == 1 and "Unexpected" not in result.err, result
        return result.err

    def evaluate(self, *options):
        return self.run("evaluate", self.release, self.outputs, "--judge-url", self.endpoint.url, *options)

    def scores(self, *options):
        return {model["model"]: model["score"] for model in self.evaluate(*options)["models"]}

    def results(self):
        return read_results(self.out)


def coverage(summary):
    return {m["model"]: (m["scored"], m["unscored"], m["missing"]) for m in summary["models"]}
