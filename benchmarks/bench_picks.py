"""The share of picks that suit their task, with no VLM, beside "the nearest 20 for each pick, then K-center".

    bench_picks.py [tuning | held-out | COCO_FOLDER]...

`corpus-labels.csv` is model-labelled, from contact sheets, and says which half of the corpus the weights and queries
were tuned on. A COCO folder has `images/` and panoptic annotations below it, which are the work of COCO's annotators.
"""

import csv
import json
import shutil
import sys
import tempfile
from collections import Counter
from pathlib import Path

import numpy as np
import yaml
from measuring import corpus

from editwright import Project
from editwright.curation import k_center
from editwright.curation.selection.pools import Pools
from editwright.workflows.opening import working

# The label that each of a task's images must have. Nothing has the label "".
TASKS = {
    "gedit": {
        "chart-editing": ["chart"],  # a chart of data
        "text-editing": ["text"],  # legible words or numbers
        "portrait-beautification": ["face"],  # one large face
        "motion-change": ["limbs"],  # a person or an animal with visible limbs
        "subject-replacement": ["subject"],  # one clearly outlined thing
    },
    "cpi": {
        "refinish": ["room"],
        "earth-and-sky": ["landscape"],  # or a coast, or the night sky
        "living-things": ["species"],  # a plant or an animal as the subject
        "add-by-reference": ["scene", "object"],  # a place; one movable thing
        "pose-by-reference": ["figure", "figure"],  # one person, from the head to the hips or more
    },
    "grade": {"music": [""], "economics": [""]},
    "wegen": {"table-edit": [""], "interface-edit": [""]},
}
NEEDED = {task: labels for tasks in TASKS.values() for task, labels in tasks.items()}
Labels = dict[Path, set[str]]


def corpus_half(half: str) -> Labels:
    with Path(__file__).with_name("corpus-labels.csv").open() as stream:
        rows = [row for row in csv.DictReader(stream) if row["half"] == half]
    return {corpus("photos").parent / row["file"]: set(row["shows"].split()) for row in rows}


def coco(folder: Path) -> Labels:
    """Labels that follow from the areas of COCO's segments. It tells nothing of faces and text."""
    paths = {path.stem: path for path in (folder / "images").rglob("*.jpg")}
    labels = {}
    for table in sorted(folder.rglob("panoptic*.json")):
        data = json.loads(table.read_bytes())
        kinds = {kind["id"]: kind for kind in data["categories"]}
        pixels = {image["id"]: image["width"] * image["height"] for image in data["images"]}
        for entry in data["annotations"]:
            segments = [
                (kinds[s["category_id"]], s["area"] / pixels[entry["image_id"]]) for s in entry["segments_info"]
            ]
            if Path(entry["file_name"]).stem in paths:
                labels[paths[Path(entry["file_name"]).stem]] = _coco_labels(segments)
    return labels


def _coco_labels(segments: list[tuple[dict[str, str], float]]) -> set[str]:
    area: Counter[str] = Counter()
    for kind, share in segments:
        area.update({kind["supercategory"]: share, f"={kind['name']}": share})
    things = [(kind["supercategory"], share) for kind, share in segments if kind["isthing"]]
    seen = [group for group, share in things if share >= 0.02]
    large = {group for group, share in things if share >= 0.04}
    nature = sum(area[name] for name in ("sky", "plant", "water", "solid", "=sand", "=snow", "=dirt-merged"))
    holds = {
        "limbs": {"person", "animal"} & set(seen),
        "subject": large,
        "room": area["wall"] and (area["floor"] or area["ceiling"] or area["=rug-merged"]) and not area["sky"],
        "landscape": nature >= 0.7,
        "species": "animal" in seen or area["=potted plant"] + area["=flower"] >= 0.04,
        "scene": max((share for _, share in things), default=0) < 0.3,
        "object": large - {"person", "animal"},
        "figure": seen.count("person") == 1,
    }
    return {label for label, true in holds.items() if true}


def measure(title: str, labels: Labels, left_out: tuple[str, ...] = ()) -> None:
    shows = {path.name: held for path, held in labels.items()}
    with tempfile.TemporaryDirectory() as scratch:
        project = Project.create(Path(scratch, "bench"), license="CC0-1.0")
        for path in labels:
            shutil.copy(path, project.path / "photos")
        for quota in (3, 10):
            only = {preset: [task for task in tasks if task not in left_out] for preset, tasks in TASKS.items()}
            extends = [{"from": preset, "quota": quota, "only": tasks} for preset, tasks in only.items()]
            (project.path / "taxonomy.yaml").write_text(yaml.safe_dump({"format": 1, "extends": extends}))
            project.collect()
            ours = {task: [] for task in NEEDED if task not in left_out}
            for pick in project.picks().to_dicts():
                ours[pick["task"]].append(pick["files"])
            print(f"{title}, {len(labels)} images, quota {quota}")
            report("fit first", ours, shows, quota, each=True)
            report("nearest, then K-center", baseline(project.path, quota), shows, quota, each=False)


def baseline(root: Path, quota: int) -> dict[str, list[list[str]]]:
    """Each of a task's images is picked as if it stood alone, by the task's `suitable`."""
    picks = {}
    with working(root) as project:
        pools = Pools(project)
        vectors = pools.embeddings.of_images(pools.stock.images)
        for task in project.tasks().values():
            nearest = np.argsort(-(vectors @ pools.embeddings.of_texts([task.suitable])[0]))[: 20 * quota * task.images]
            rows = nearest[k_center(vectors[nearest], quota * task.images)].reshape(quota, task.images)
            picks[task.id] = [[pools.files[pools.stock.images[row]].path for row in bundle] for bundle in rows]
    return picks


def report(rule: str, picks: dict[str, list[list[str]]], shows: dict[str, set[str]], quota: int, *, each: bool) -> None:
    """A bundle suits only if all its members do."""
    totals: Counter[str] = Counter()
    for task, bundles in picks.items():
        needed = NEEDED[task]
        wrong = [files for files in bundles if any(n not in shows[file] for n, file in zip(needed, files, strict=True))]
        there = min(sum(label in held for held in shows.values()) // needed.count(label) for label in needed)
        if there:
            totals.update(picks=len(bundles), right=len(bundles) - len(wrong), possible=min(quota, there))
        else:
            totals.update(hopeless=1, needless=len(bundles))
        if each:
            print(f"    {task}: {len(bundles) - len(wrong)} of {len(bundles)}, of {there} that suit", *wrong)
    print(
        f"  {rule}: {totals['right']} of {totals['picks']} picks suit ({totals['right'] / totals['picks']:.0%}), "
        f"and fill {totals['right'] / totals['possible']:.0%} of the places that can be filled; "
        f"{totals['needless']} picks for the {totals['hopeless']} tasks that nothing suits",
        flush=True,
    )


for name in sys.argv[1:] or ["held-out"]:
    if name in ("tuning", "held-out"):
        measure(f"The corpus's {name} half", corpus_half(name))
    else:
        measure("COCO", coco(Path(name)), left_out=("text-editing", "portrait-beautification"))
