"""Images as a judge gets them. Every one is prepared alike, so its format tells nothing about its maker."""

from collections.abc import Iterable, Sequence
from pathlib import Path

from PIL import Image

from ...core.formats.hashing import digest, digest_bytes
from ...core.images import UnreadableImage, decode, encode
from ...core.progress import cores, in_parallel, progress
from ...core.workspace.assets import name_of
from ...core.workspace.folder import Workspace
from ...release.contents.manifest import ImageRules


class Pictures:
    """Prepares image files by a release's rules, and keeps them as assets of a workspace."""

    def __init__(self, workspace: Workspace, rules: ImageRules) -> None:
        self.assets = workspace.assets
        self.db = workspace.db
        self._rules = rules
        self._dry_run = workspace.scratch is not None
        self._named: set[str] = set()  # a dry run needs only the assets' names
        self._brief: set[str] = set()

    def known(self, sha: str) -> str | None:
        """The asset for a file with this hash, if that was prepared."""
        asset = self.db.fact(self._key(sha))
        return asset if asset and (asset in self._named or self.assets.path(asset).exists()) else None

    def prepare(self, data: bytes) -> str:
        """Return the asset for an image file. Raises `UnreadableImage`."""
        sha = digest_bytes(data)
        asset = self.known(sha)
        if asset:
            return asset
        decoded = decode(data, self._rules.max_side)
        asset = self.add(decoded.image)
        with self.db.transaction():
            self.db.set_fact(self._key(sha), asset)
            self.db.set_fact(f"size:{sha}", decoded.size)
        return asset

    def prepare_briefly(self, data: bytes) -> str:
        """Like `prepare`, but the asset stays only until `remove_brief`, unless it was there before."""
        encoded = self._encoded(decode(data, self._rules.max_side).image)
        if not self.assets.path(name_of(encoded)).exists():
            self._brief.add(name_of(encoded))
        return self.assets.add(encoded)

    def remove_brief(self) -> None:
        while self._brief:
            self.assets.path(self._brief.pop()).unlink(missing_ok=True)

    def size_of(self, sha: str) -> tuple[int, int]:
        """The size that a prepared file had before it was reduced."""
        return tuple(self.db.fact(f"size:{sha}"))

    def sha_of(self, path: Path, part: str = "") -> str | None:
        """The hash of an image that was prepared from this file, or from a part of it, if it was not touched since."""
        sha = self.db.fact(_stamp(path, part))
        return sha if sha and self.known(sha) else None

    def prepare_from(self, path: Path, part: str, data: bytes) -> str:
        """Like `prepare`, but it returns the image's hash, which `sha_of` then knows."""
        self.prepare(data)
        self.db.set_fact(_stamp(path, part), digest_bytes(data))
        return digest_bytes(data)

    def prepare_file(self, path: Path) -> str:
        """Like `prepare`, but a file that has not been touched is not read again."""
        try:
            stamp = _stamp(path)
            sha = self.db.fact(stamp)
            asset = self.known(sha) if sha else None
            if asset:
                return asset
            data = path.read_bytes()
        # Any other error, such as a lack of permission, is ours to mend and must not cost the model its score.
        except (FileNotFoundError, IsADirectoryError, NotADirectoryError) as error:
            raise UnreadableImage(path, f"cannot be read ({error.strerror})") from error
        self.db.set_fact(stamp, digest_bytes(data))
        return self.prepare(data)

    def prepare_all(self, groups: Iterable[Sequence[bytes]], total: int, label: str = "Reading the release") -> None:
        with progress(label, total) as advance:
            for _ in in_parallel(lambda group: [*map(self.prepare, group)], groups, min(cores(), 8)):
                advance(1)

    def add(self, image: Image.Image) -> str:
        data = self._encoded(image)
        if not self._dry_run:
            return self.assets.add(data)
        self._named.add(name_of(data))
        return name_of(data)

    def _encoded(self, image: Image.Image) -> bytes:
        return encode(image, lossless=False, quality=self._rules.jpeg_quality)

    def _key(self, sha: str) -> str:
        return f"prepared:{sha}:{self._rules.max_side}:{self._rules.jpeg_quality}"


def _stamp(path: Path, part: str = "") -> str:
    stat = path.stat()
    place = f"{path.absolute()}\0{part}" if part else str(path.absolute())
    return "file:" + digest(place, stat.st_size, stat.st_mtime_ns, stat.st_ctime_ns)[:32]
