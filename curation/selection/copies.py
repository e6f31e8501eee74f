"""The workspace's own copies of picked images."""

from collections.abc import Sequence

from ...core.errors import EditwrightError
from ...core.formats.hashing import digest_bytes
from ...core.images import UnreadableImage, decode, encode
from ...core.progress import cores, in_parallel, progress
from ...core.project import OpenProject
from ...core.samples.records import Picture
from ...core.workspace.catalog import IMPORTED, RENDERED, SourceFile
from ..sources.listing import addresser
from ..sources.reading import Reader, order


def copy_in(project: OpenProject, files: Sequence[SourceFile]) -> dict[str, str]:
    """Store clean copies: upright, sRGB, at most `max_side`, with no metadata. Returns each image's asset."""
    address_of = addresser(project)

    def read(file: SourceFile) -> tuple[str, bytes]:
        try:
            data = reader.read(address_of(file))
            if digest_bytes(data) == file.image:
                return file.image or "", data
        except UnreadableImage:
            pass
        if file.source == IMPORTED:
            raise EditwrightError(
                f"The original of {file.path} in {IMPORTED} has changed or gone. Delete it if it is there, and import "
                "its table again."
            )
        raise EditwrightError(
            f"{file.path} in {file.source} has changed or gone since stage 2 read it. Run `editwright collect`."
        )

    def store(loaded: tuple[str, bytes]) -> str:
        decoded = decode(loaded[1], project.settings.collect.max_side)
        return project.assets.add(encode(decoded.image, lossless=decoded.lossless))

    assets = {}
    with Reader() as reader, progress("Copying picks", len(files)) as advance:
        loaded = map(read, sorted(files, key=lambda file: order(address_of(file))))
        for (image, _), asset in in_parallel(store, loaded, min(cores(), 8)):
            assets[image] = asset
            advance(1)
    return assets


def restore_copies(project: OpenProject) -> None:
    """Make again any copy that was deleted from the workspace."""
    files = {image: file for image, file in project.catalog.picked().items() if file.source != RENDERED}
    pictures = {picture for sample in project.ledger.samples() for picture in sample.pictures}
    gone = [
        picture for picture in pictures if picture.image in files and not project.assets.path(picture.asset).exists()
    ]
    restored = copy_in(project, [files[picture.image] for picture in gone])
    derivations = project.ledger.derivations()

    def again(picture: Picture) -> str:
        if picture.asset not in derivations:
            return restored[picture.image]
        from ...core.samples.deriving import derived

        return project.assets.add(derived(project.assets.open(restored[picture.image]), derivations[picture.asset]))

    wrong = [files[picture.image].path for picture in gone if again(picture) != picture.asset]
    if wrong:
        raise EditwrightError(
            f"The deleted copy of {wrong[0]} now comes out differently. Restore work/images from a backup, or set "
            "`max_side` under [collect] back to what it was for one run."
        )
