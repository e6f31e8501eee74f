"""Content hashes, and random choices that depend only on the seed and on what is chosen."""

import hashlib
import json
from pathlib import Path


def digest(*parts: object) -> str:
    """SHA-256 of JSON values, whatever the order of their keys."""
    return digest_bytes(json.dumps(parts, sort_keys=True, separators=(",", ":")).encode())


def digest_bytes(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()


def digest_file(path: Path) -> str:
    with path.open("rb") as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


def draw(seed: int, *subject: object) -> float:
    """A number in [0, 1) that stays the same when other samples come and go."""
    return int(digest(seed, *subject)[:13], 16) / 16**13
