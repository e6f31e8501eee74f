"""A project with many drafted samples, written straight into its workspace."""

from pathlib import Path

import yaml

from editwright.core.formats.hashing import digest_bytes
from editwright.core.project import open_project
from editwright.core.project.privacy import privacy_recipe
from editwright.core.samples.records import Clearance, Content, Drafting, Origin, Picture, Question, Revision, Sample
from editwright.core.workspace.catalog import SourceFile
from editwright.evaluation.protocols import PROTOCOLS
from editwright.taxonomy.tree import load_taxonomy


def filled_project(root: Path, count: int, jpeg: bytes, *, cleared: bool = False) -> None:
    """Each sample's image is `jpeg`, made distinct by a few bytes after its end."""
    task = {
        "id": "recolour",
        "name": "Recolour",
        "quota": count,
        "suitable": "-",
        "guidance": "Name a colour.",
        "examples": ["Make it red."],
    }
    root.mkdir(exist_ok=True)
    (root / "editwright.toml").write_text('format = 1\nname = "bench"\n[anonymize]\npolicy = "exclude"\n')
    (root / "taxonomy.yaml").write_text(
        yaml.safe_dump({"format": 1, "subsets": [{"name": "a", "categories": [{"name": "a", "tasks": [task]}]}]})
    )
    checklist = tuple(Question(dimension="IF", question=f"Is part {n} of the object green?") for n in range(6))
    with open_project(root, protocols=PROTOCOLS) as project, project.db.transaction():
        project.set_tasks(load_taxonomy(root / "taxonomy.yaml", PROTOCOLS))
        files, ledger, recipe = [], project.ledger, privacy_recipe(project)
        for n in range(count):
            path = project.assets.path(asset := digest_bytes(data := jpeg + b"%d" % n) + ".jpg")
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_bytes(data)
            content = Content(sources=(asset,), instructions={"en": f"Paint object {n} green."}, checklist=checklist)
            revision = ledger.add_revision(Revision(sample=f"s{n}", content=content, origin=Origin.MODEL, author="-"))
            ledger.save(
                Sample(f"s{n}", "recolour", n, (Picture(asset, asset),), drafting=Drafting.DONE, revision=revision)
            )
            files.append(SourceFile("-", asset, asset.encode(), "", asset, "ok", license="CC0-1.0"))
            if cleared:
                ledger.save_clearance(Clearance(f"s{n}", recipe, "exclude:-", (asset,)))
        project.catalog.replace(files)
