"""ImagenHub's ratings and GPT-4o's scores of the same outputs, as the tables that a researcher would bring."""

import csv
import json
import math

from .photos import photo


def write_tables(shared, folder):
    """`samples.csv` with stand-in images, `people.csv` from 0 to 1, and GPT-4o's marks from 0 to 10 in two tables.

    `viescore.csv` combines its marks as VIEScore does. `mean.csv` takes their mean, as a second judge.
    """
    people = []
    for rater in (1, 2, 3):
        lines = (shared / f"oracles/imagenhub-rater{rater}.tsv").read_text().splitlines()
        for row in csv.DictReader(lines, delimiter="\t"):
            sample = row.pop("uid").removesuffix(".jpg")
            for model, cell in row.items():
                semantic, quality = json.loads(cell)
                people.append([model, sample, f"rater {rater}", math.sqrt(semantic * quality), semantic, quality])
    _write(folder / "people.csv", "model,sample,rater,rating,semantic,quality", people)

    marks = {}
    for entry in map(json.loads, (shared / "oracles/viescore-gpt4o-editing.jsonl").read_text().splitlines()):
        if not entry.get("guessed"):  # VIEScore made those up.
            marks.setdefault((entry["model"], entry["uid"].removesuffix(".jpg")), {})[entry["dim"]] = entry["score"]
    both = {output: (own["SC"], own["PQ"]) for output, own in marks.items() if len(own) == 2}
    lowest = [[*output, math.sqrt(min(sc) * min(pq)), min(sc), min(pq)] for output, (sc, pq) in both.items()]
    means = [[*output, sum(sc + pq) / 4, sum(sc) / 2, sum(pq) / 2] for output, (sc, pq) in both.items()]
    _write(folder / "viescore.csv", "model,sample,score,semantic,quality", lowest)
    _write(folder / "mean.csv", "model,sample,score,semantic,quality", means)

    # An id is sample_PHOTO_TURN, and the turns of one photo are resampled together.
    samples = {sample: sample.split("_")[1] for _, sample, *_ in people}
    for number, name in enumerate(sorted(set(samples.values())), 1):
        photo(number, (64, 64)).save(folder / f"{name}.png")
    _write(folder / "samples.csv", "id,image,instruction", [[id, f"{name}.png", id] for id, name in samples.items()])


def _write(path, header, rows):
    path.write_text("\n".join([header, *(",".join(map(str, row)) for row in rows)]))
