"""Someone with a table of samples and no project."""

import io
import json

from .photos import photo
from .scoring import Consumer, answering, edited, fair_judge, quality_of


class Researcher(Consumer):
    def __init__(self, root, endpoint):
        self.root, self.endpoint = root, endpoint
        self.outputs, self.out = root / "outputs", root / "results"
        root.mkdir(exist_ok=True)
        endpoint.script = fair_judge

    def write(self, name, content):
        """Text, or else a value as JSON."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(content if isinstance(content, str) else json.dumps(content, indent=1))
        return path

    def image(self, name, number, quality=None):
        """Photo `number`, or an edit of it that carries its quality."""
        path = self.root / name
        path.parent.mkdir(parents=True, exist_ok=True)
        (photo(number) if quality is None else edited(photo(number), quality)).save(path)

    def options(self):
        return ["--judge-url", self.endpoint.url, "--judge-model", "m"]

    def score(self, benchmark, *more, outputs="outputs"):
        return self.run("evaluate", benchmark, outputs, *self.options(), *more)

    def refusal(self, benchmark, *more, outputs="outputs"):
        return self.error("evaluate", benchmark, outputs, *self.options(), *more)

    def judge_by(self, mark):
        """`mark` gives the answer from an output's quality and an item's text."""
        self.endpoint.script = lambda call: answering(call, lambda id, text: mark(quality_of(call.images[-1]), text))


def embedded(number):
    photo(number).save(stream := io.BytesIO(), "PNG")
    return {"bytes": stream.getvalue(), "path": None}


def headline(summary):
    return {model["model"]: model["score"] for model in summary["models"]}
