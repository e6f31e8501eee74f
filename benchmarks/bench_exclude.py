"""How many photos of people the `exclude` policy holds back, with the embedded model."""

import tempfile
from pathlib import Path

from measuring import corpus

from editwright.anonymize.hiding import face_hider
from editwright.core.images import encode, load_image
from editwright.core.models import Vlm
from editwright.core.models.people import sign_of_person
from editwright.core.project import open_project
from editwright.evaluation.protocols import PROTOCOLS

faces = corpus("faces")
groups = {
    "group photos": sorted(faces.glob("groups/2*.jpg")),
    "close-ups, 3 of each person": [p for who in sorted(faces.glob("identities/*")) for p in sorted(who.iterdir())[:3]],
    "dogs, with no person": [faces / "groups/dogs.jpg"],
}
with tempfile.TemporaryDirectory() as folder:
    Path(folder, "editwright.toml").write_text('format = 1\nname = "bench"\n')
    with open_project(Path(folder), protocols=PROTOCOLS) as project:
        vlm = Vlm(project.drafter, face_hider(project))
        for name, paths in groups.items():
            assets = [project.assets.add(encode(load_image(path), lossless=False)) for path in paths]
            print(f"Held back, {name}: {sum(bool(sign_of_person(vlm, a)) for a in assets)} of {len(assets)}")
