"""Six kinds of copy of 50 photos, among all of the corpus's distinct photos, beside a perceptual hash alone."""

import sys
import tempfile
from collections import Counter
from pathlib import Path

import imagehash
from measuring import corpus

from editwright.core.images import load_image
from editwright.curation.scan import scan
from support.photos import COPIES

photos = sorted(corpus("photos").glob("*.jpg"))
with tempfile.TemporaryDirectory() as scratch:
    hashes = {}
    for number, path in enumerate(photos):
        (image := load_image(path)).save(Path(scratch, f"{number}-original.png"), compress_level=1)
        hashes[number, "original"] = imagehash.phash(image)
        for kind, change in COPIES.items() if number < 50 else ():
            change(image).save(
                copy := Path(scratch, f"{number}-{kind}.jpg"), quality=30 if kind == "recompressed" else 90
            )
            hashes[number, kind] = imagehash.phash(load_image(copy))
    alone = Counter(kind for (number, kind), value in hashes.items() if value - hashes[number, "original"] <= 8)
    print(
        "pHash within 8 bits:",
        {kind: alone[kind] for kind in COPIES},
        f"{sum(alone[kind] for kind in COPIES) / 300:.1%}",
    )
    for embedder in sys.argv[1:] or ["facebook/dinov2-small", "timm/resnet18.a1_in1k", None]:
        files = scan(Path(scratch), embedder, 128)
        pairs = [(file.path[:-4].split("-"), file.duplicate_of.split("-")[0]) for file in files if file.duplicate_of]
        found = Counter(kind for (number, kind), of in pairs if number == of)
        print(
            f"scan with {embedder or 'no embedder'}:",
            {kind: found[kind] for kind in COPIES},
            f"{found.total() / 300:.1%}; {sum(number != of for (number, _), of in pairs)} distinct photos merged;",
            f"{sum(file.status == 'rejected' for file in files)} files screened out",
            flush=True,
        )
