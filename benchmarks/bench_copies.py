"""Ten kinds of copy of 60 photos, among distinct photos and pictures that only look alike.

SigLIP 2's thresholds were set on every other one of the corpus's `photos`, the faces of persons 1 and 2, and drawings
with seeds below 100. None of those is used here.
"""

import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from measuring import corpus
from PIL import Image

from editwright.core.images import load_image
from editwright.core.settings import DEFAULT_EMBEDDER, FALLBACK_EMBEDDER
from editwright.curation.scan import scan
from support.lookalikes import DRAWINGS, printed_shirt
from support.photos import COPIES

COPIED = 30  # of each of the two sets of photos
LOOKALIKES = 12  # of each kind
# The corpus's own copies, model-labelled by looking at it. Merging them is right, and is counted apart.
REAL_COPIES = [
    ("book-image", "book-image-landing"),
    ("botany-flowers", "botany-flowers-closeup"),
    ("coming-soon-bg-image", "flower-meadow-square", "services-subscriber-photo"),
    ("grid-flower-1", "red-hibiscus-closeup"),
    ("poster-image-background", "ruins-image"),
    ("person-4-2", "person-4-3"),
    ("person-4-4", "person-4-5"),
    ("person-5-2", "person-5-3", "person-5-4"),
]
SAME_AS = {name: names[0] for names in REAL_COPIES for name in names}


def originals() -> Iterator[tuple[str, Image.Image, bool]]:
    """Each picture's name, its pixels, and whether it gets copies."""
    photos = sorted(corpus("photos").glob("*.jpg"))[1::2]
    for paths in (photos, sorted(corpus("cc0").glob("*.webp"))):
        copied = [path for path in paths if path.stem not in SAME_AS][:COPIED]
        for path in paths:
            image = load_image(path)
            image.thumbnail((1024, 1024))
            yield path.stem, image, path in copied
    for path in sorted(corpus("faces").glob("identities/person-[345]/*.jpg")):
        yield f"{path.parent.name}-{path.stem}", load_image(path), False
    for number in range(LOOKALIKES):
        yield f"shirt-{number}", printed_shirt(load_image(photos[number])), False
        for kind, draw in DRAWINGS.items():
            yield f"{kind}-{number}", draw(100 + number), False


def write_pictures(folder: Path) -> None:
    for name, image, is_copied in originals():
        (folder / name).mkdir()
        image.save(folder / name / "original.png", compress_level=1)
        if is_copied:
            for kind, change in COPIES.items():
                change(image).save(folder / name / f"{kind}.jpg", quality=30 if kind == "recompressed" else 90)


def picture_of(path: Path) -> str:
    return SAME_AS.get(path.parent.name, path.parent.name)


def score(folder: Path, embedder: str | None) -> None:
    files = scan(folder, embedder, 128)
    kept_as = {Path(file.path): Path(file.duplicate_of or file.path) for file in files if file.status != "rejected"}
    made = Counter[str]()
    found = Counter[str]()
    for path, kept in kept_as.items():
        original = path.with_name("original.png")
        if path != original and original in kept_as:
            made[path.stem] += 1
            found[path.stem] += kept == kept_as[original]
    wrong = {path.parent.name for path, kept in kept_as.items() if picture_of(path) != picture_of(kept)}
    real = [path for path, kept in kept_as.items() if path.parent != kept.parent and path.parent.name not in wrong]
    print(f"With {embedder or 'no embedder'}: {len(files)} files, of which {len(files) - len(kept_as)} screened out")
    print("  " + ", ".join(f"{kind} {found[kind]}/{made[kind]}" for kind in COPIES))
    print(f"  {found.total()} of {made.total()} copies found: {found.total() / made.total():.1%}")
    print(f"  {len(real)} of the corpus's own {len(SAME_AS) - len(REAL_COPIES)} copies found")
    print(f"  {len(wrong)} distinct pictures merged:", *sorted(wrong), flush=True)


with tempfile.TemporaryDirectory() as scratch:
    write_pictures(Path(scratch))
    for name in sys.argv[1:] or [DEFAULT_EMBEDDER, FALLBACK_EMBEDDER, None]:
        score(Path(scratch), name)
