"""`editwright faces` beside release 503d626, judged by models that it never sees. It needs git, npm and Linux.

Each run treats one photo of each person, so the gate never sees the photos with which a face is then compared.
Before-and-after sheets go to a temporary folder, to be looked at.
"""

import argparse
import io
import json
import os
import subprocess
import sys
import tarfile
import tempfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from queue import Queue
from typing import Any

import numpy as np
from face_judges import Attributes, MobileFaceNet, Mouth
from measuring import CHECKOUT, corpus
from PIL import Image
from scipy.spatial.transform import Rotation

from editwright.anonymize.backends.loading import load_backend
from editwright.anonymize.detection.faces import Face, Patch, Pixels, Vector
from editwright.anonymize.detection.photos import small_patch
from editwright.anonymize.detection.search import find_faces, look_again
from editwright.core.boxes import overlap
from editwright.core.images import load_image

RELEASE = "503d626"
START = "import runpy; runpy.run_module('editwright', run_name='__main__')"
# The other side of the trade-off between looks and privacy, which the product does not offer.
GENTLER = """
from editwright.anonymize.backends.portable import backend, fitting, reshaping
backend.Portable.margin = 0.6
fitting._BY_FLOW /= 2
fitting._BY_LANDMARKS /= 2
reshaping._FEATURES /= 2
"""
FACES = 50
TILE = 336  # pixels, on a sheet of six pairs

parser = argparse.ArgumentParser()
parser.add_argument("--portraits", type=Path, help="a folder with a folder of photos for each person")
parser.add_argument("--donors", type=Path, help="a further folder of donors, which also serves the trade-off")
parser.add_argument("--only", nargs="+", help=f"out of {RELEASE}, donors, invented, more-donors and gentler")
arguments = parser.parse_args()

backend = load_backend("portable")
recogniser, attributes, mouth = MobileFaceNet(), Attributes(), Mouth()
free_cores: Queue[int] = Queue()
for number in os.sched_getaffinity(0):
    free_cores.put(number)
scratch = Path(tempfile.mkdtemp(prefix="editwright-faces-"))


@dataclass(frozen=True, eq=False)
class Original:
    """One photo, and the largest face in it."""

    person: str
    image: Pixels
    face: Face
    embedding: Vector


@dataclass(frozen=True, eq=False)
class Treated:
    """What a run made of an original."""

    original: Original
    image: Pixels
    face: Face
    swapped: bool
    taken_for: tuple[Path, int]  # which person of which run


@dataclass(frozen=True)
class Method:
    """A version of Editwright and its donors."""

    package: Path
    donors: Path | None
    setup: str = ""  # Python that runs before the command


def read(path: Path) -> Original:
    picture = load_image(path)
    picture.thumbnail((1024, 1024))
    small = picture.copy()
    small.thumbnail((200, 200))
    image = np.array(picture)
    face = max(find_faces(backend, np.array(small)), key=lambda face: face.size)
    face = face.moved(np.eye(2, 3) * picture.width / small.width)
    face = look_again(backend, image, face) or face
    return Original(path.parent.name, image, face, recogniser(image, face))


def run(batch: list[Original], method: Method, folder: Path) -> tuple[dict[str, Any], float]:
    """The command's report, and the seconds of CPU that the whole command took."""
    (folder / "in").mkdir(parents=True)
    for original in batch:
        Image.fromarray(original.image).save(folder / f"in/{original.person}.jpg", quality=95)
    core = free_cores.get()
    # On one core, since threads that share a core's units count their seconds twice.
    command = ["taskset", "--cpu-list", str(core), sys.executable, "-P", "-c", method.setup + START, "faces"]
    command += [folder / "in", folder / "out", "--json", "--backend", "portable"]
    command += ["--donors", method.donors] if method.donors else []
    process = subprocess.Popen(command, env=os.environ | {"PYTHONPATH": str(method.package)}, stdout=subprocess.PIPE)
    output = process.stdout.read()
    _, _, usage = os.wait4(process.pid, 0)
    free_cores.put(core)
    return json.loads(output), usage.ru_utime + usage.ru_stime


def results_of(batch: list[Original], report: dict[str, Any], folder: Path) -> list[Treated]:
    reports = {image["path"]: image for image in report["images"]}
    results = []
    for original in batch:
        written = reports[f"{original.person}.jpg"]
        found = max(written["faces"], key=lambda face: overlap(face["box"], original.face.box))
        image = np.array(load_image(folder / "out" / written["output"]))
        face = look_again(backend, image, original.face) or original.face
        results.append(Treated(original, image, face, found["action"] == "swapped", (folder, found["person"])))
    return results


def report_privacy(swapped: list[Treated]) -> None:
    likeness = np.array([recogniser(result.image, result.face) for result in swapped]) @ gallery.T
    itself = np.array([[original is result.original for original in originals] for result in swapped])
    same = np.array([who == result.original.person for result in swapped])
    matched = (likeness >= threshold) & same
    print(f"  match their original: {matched[itself].sum()}; another photo: {(matched & ~itself).any(axis=1).sum()}")
    print(f"  mean cosine with the original: {likeness[itself].mean():.3f}")
    for title, allowed in (("all photos", np.ones_like(same)), ("the other photos", ~itself)):
        first = same[np.arange(len(swapped)), np.where(allowed, likeness, -1).argmax(axis=1)]
        chance = np.mean((same & allowed).sum(axis=1) / allowed.sum(axis=1))
        print(f"  rank-1 among {title}: {first.sum()}, or {first.mean():.1%}; {first.mean() / chance:.1f} times chance")


def close_up(image: Pixels, face: Face) -> Pixels:
    cut = TILE // 4
    return Patch.around(image, face, TILE + 2 * cut, TILE + 2 * cut).pixels[cut:-cut, cut:-cut]


def report_looks(swapped: list[Treated]) -> None:
    def measured(image: Pixels, face: Face) -> tuple[Rotation, float, bool, float]:
        patch = small_patch(image, face)
        pose = Rotation.from_matrix(backend.mesh.fit(patch).rotation)
        return pose, mouth(patch.pixels), *attributes(close_up(image, face))

    poses, mouths, sexes, ages = zip(*(measured(r.original.image, r.original.face) for r in swapped), strict=True)
    new = list(zip(*(measured(result.image, result.original.face) for result in swapped), strict=True))
    drift = np.degrees([(old.inv() * pose).magnitude() for old, pose in zip(poses, new[0], strict=True)])
    older = np.subtract(new[3], ages)
    print(f"  median pose drift: {np.median(drift):.1f}°; mouth opening: r = {np.corrcoef(mouths, new[1])[0, 1]:.2f}")
    print(f"  apparent sex changed: {np.not_equal(sexes, new[2]).sum()}", end="; ")
    print(f"apparent age: {older.mean():+.1f} years, by {np.median(abs(older)):.1f} at the median")


def write_sheets(results: list[Treated], folder: Path) -> None:
    tiles = [close_up(image, r.original.face) for r in results for image in (r.original.image, r.image)]
    tiles += [np.zeros_like(tiles[0])] * (-len(tiles) % 12)
    rows = [np.hstack(tiles[start : start + 4]) for start in range(0, len(tiles), 4)]
    for number in range(len(rows) // 3):
        Image.fromarray(np.vstack(rows[3 * number : 3 * number + 3])).save(folder / f"sheet-{number + 1:02}.png")
    print(f"  sheets: {folder}", flush=True)


def released_package() -> Path:
    archive = subprocess.run(["git", "-C", CHECKOUT, "archive", RELEASE], capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(scratch / "released/editwright", filter="data")
    return scratch / "released"


def this_package() -> Path:
    (scratch / "now").mkdir()
    (scratch / "now/editwright").symlink_to(CHECKOUT)
    return scratch / "now"


portraits = arguments.portraits or corpus("faces") / "identities"
people = [[read(path) for path in sorted(folder.iterdir())] for folder in sorted(portraits.iterdir())]
originals = [original for photos in people for original in photos]
who = np.array([original.person for original in originals])
gallery = np.array([original.embedding for original in originals])
threshold = float(np.quantile((gallery @ gallery.T)[who[:, None] != who], 0.99))
print(f"{len(people)} people in {len(originals)} photos. 1% of different people match at a cosine of {threshold:.3f}.")
count = min(max(FACES // len(people), 1), *map(len, people))
batches = [[photos[(turn + number + 1) % len(photos)] for number, photos in enumerate(people)] for turn in range(count)]

now = this_package()
methods = {
    RELEASE: Method(released_package(), corpus("donors")),
    "donors": Method(now, corpus("donors")),
    "invented": Method(now, None),
}
if arguments.donors:
    methods |= {"more-donors": Method(now, arguments.donors), "gentler": Method(now, arguments.donors, GENTLER)}
folders = {name: [scratch / name / str(turn) for turn in range(count)] for name in arguments.only or methods}
took = {}
with ThreadPoolExecutor(free_cores.qsize()) as pool:
    runs = {name: pool.map(run, batches, [methods[name]] * count, folders[name]) for name in folders}
    for name in sorted(runs, key=lambda name: name == RELEASE):
        reports, seconds = zip(*runs[name], strict=True)
        results = [result for found in map(results_of, batches, reports, folders[name]) for result in found]
        swapped = [result for result in results if result.swapped]
        took[name] = sum(seconds) / len(results)
        print(f"{name}: {len(swapped)} of {len(results)} swapped, in {took[name]:.2f} s of CPU for each")
        print(f"  taken for another person: {len(results) - len({result.taken_for for result in results})}")
        report_privacy(swapped)
        report_looks(swapped)
        write_sheets(results, scratch / name)
if RELEASE in took:
    for name, each in took.items():
        print(f"{name}: {each / took[RELEASE]:.2f} of {RELEASE}'s time")
