"""The tutorial as one script: from six photos to a leaderboard, with no key and no GPU.

Run it as `python photos_to_leaderboard.py [FOLDER]`, with taxonomy.yaml beside it. It takes a few minutes.
"""

import logging
import shutil
import sys
from importlib.resources import files
from pathlib import Path

from PIL import Image, ImageEnhance

import editwright

CREDITS = """\
file_name,license,author
astronaut.png,public domain,NASA
chelsea.png,CC0-1.0,Stefan van der Walt
coffee.png,CC0-1.0,Rachel Michetti
coins.png,public domain,Brooklyn Museum Collection
hubble_deep_field.jpg,public domain,NASA
rocket.jpg,public domain,SpaceX
"""


def grey(images: list[Image.Image], instruction: str) -> Image.Image:
    return images[0].convert("L")


def faded(images: list[Image.Image], instruction: str) -> Image.Image:
    return ImageEnhance.Color(images[0]).enhance(0.5)


logging.basicConfig(format="%(message)s")
logging.getLogger("editwright").setLevel(logging.INFO)  # Shows progress.

folder = Path(sys.argv[1] if sys.argv[1:] else "my-bench")
if not (folder / "editwright.toml").exists():
    editwright.Project.create(folder)
    shutil.copy(Path(__file__).with_name("taxonomy.yaml"), folder)
    (folder / "photos/metadata.csv").write_text(CREDITS)
    for line in CREDITS.splitlines()[1:]:
        name = line.partition(",")[0]
        (folder / "photos" / name).write_bytes((files("skimage") / "data" / name).read_bytes())

project = editwright.Project.open(folder)
project.collect()
project.draft()
project.anonymize()
project.release(preview=True)  # Nobody has reviewed the samples.
print(project.samples().select("id", "state", "instruction"))

for editor in (grey, faded):
    editwright.generate(editor=editor, project=project)
results = editwright.evaluate(controls=True, project=project)
print(results.leaderboard.select("model", "score", "low", "high"))
print(results.report)
