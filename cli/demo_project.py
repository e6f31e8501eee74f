"""The demo's project: the starter taxonomy with small quotas, on the photos that scikit-image installs."""

import re
from importlib.resources import files
from pathlib import Path

from ..core.errors import EditwrightError
from ..core.formats.files import write_atomically
from ..core.formats.folders import METADATA_NAMES
from ..core.formats.tables import read_table
from ..core.settings import FILE_NAME, load_settings
from ..taxonomy.tree import preset_text
from .scaffold import create_project, source_entry

_CREDITS = Path(__file__).with_name("templates") / "demo-photos.csv"
_QUOTA = 2


def prepare_demo(root: Path, images: Path | None, license: str) -> None:
    """Leaves a demo of the same photos as it is, so that it goes on where it stopped."""
    wanted = source_entry(images, license)
    if (
        images
        and images.is_dir()
        and not license
        and not any(path.name.lower() in METADATA_NAMES for path in images.rglob("*"))
    ):
        raise EditwrightError(
            f"The photos in {images} need a licence before they can be released. "
            "Add --license ID (LICENSE=ID with make), or put a metadata.csv beside them."
        )
    if (root / FILE_NAME).exists():
        sources = load_settings(root / FILE_NAME).sources
        if wanted not in [{"path": source.path, "license": source.license} for source in sources]:
            raise EditwrightError(
                f"{root} is a project with other photos or another licence. "
                "Choose a new folder (PROJECT=DIR with make)."
            )
        return
    if not images:
        _copy_photos(root / wanted["path"])
    taxonomy = re.sub(r"quota: \d+", f"quota: {_QUOTA}", preset_text("starter"))
    # The bundled photos are few, so tasks have to share them.
    create_project(root, taxonomy, images, license, {"collect": {"max_uses": 2 if images else 8}})


def _copy_photos(folder: Path) -> None:
    if (folder / "metadata.csv").exists() and (folder / "metadata.csv").read_bytes() != _CREDITS.read_bytes():
        raise EditwrightError(f"{folder} holds other photos. Choose an empty folder for the demo.")
    for row in read_table(_CREDITS, ["file_name"]):
        write_atomically(folder / row["file_name"], (files("skimage") / "data" / row["file_name"]).read_bytes())
    write_atomically(folder / "metadata.csv", _CREDITS.read_bytes())
