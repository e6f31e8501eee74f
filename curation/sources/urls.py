"""Lists of URLs, in the formats that img2dataset takes. Downloads are kept, since links rot."""

import gzip
import threading
import time
from importlib.metadata import version
from pathlib import Path
from typing import Any

from ...core.errors import EditwrightError
from ...core.formats.files import read_bytes, read_text, write_atomically
from ...core.formats.hashing import digest
from ...core.formats.tables import column_name, read_table
from ...core.progress import in_parallel, notice, progress
from ...core.project import OpenProject
from ...core.retrying import PASSING, backoff, retry_after
from ...core.settings import Download, Source
from .items import Item
from .metadata import ALIASES, columns_of

_OPT_OUTS = {"noai", "noimageai", "noindex", "noimageindex"}
_AGENT = "editwright"
_LONGEST_WAIT = 120.0


class _Failed(Exception):
    def __init__(self, reason: str, *, passing: bool = False, wait: float | None = None) -> None:
        super().__init__(reason)
        self.passing, self.wait = passing, wait


def downloads_of(project: OpenProject) -> Path:
    return project.work / "downloads"


def list_urls(project: OpenProject, source: Source) -> list[Item]:
    """Fetches what is new, and what failed before for a reason that may pass."""
    rows, folder, limits = (
        _rows(project.resolve(source.urls), source.column),
        downloads_of(project),
        project.settings.download,
    )
    rule = f"{limits.max_megabytes:g}"
    failures = dict(project.db.rows("SELECT url, reason FROM failed_urls WHERE rule = ?", rule))
    files = {url: f"{key[:2]}/{key}" for url in rows for key in [digest(url)[:32]]}
    have = {f"{path.parent.name}/{path.name}" for path in folder.glob("*/*")}
    if due := [url for url in rows if url not in failures and files[url] not in have]:
        import httpx

        notice(f"Downloading {len(due):,} image(s) that {source.urls} lists.")
        stop, headers = threading.Event(), {"User-Agent": f"{_AGENT}/{version('editwright')}"}
        pool = httpx.Limits(max_connections=limits.concurrency)
        with (
            httpx.Client(timeout=limits.timeout, follow_redirects=True, headers=headers, limits=pool) as client,
            progress("Downloading", len(due)) as advance,
        ):

            def fetch(url: str) -> _Failed | None:
                return _fetch(client, url, folder / files[url], limits, stop)

            for url, failure in in_parallel(fetch, due, limits.concurrency, stop):
                if failure:
                    failures[url] = str(failure)
                    if not failure.passing:
                        project.db.run("INSERT OR REPLACE INTO failed_urls VALUES (?, ?, ?)", url, rule, str(failure))
                advance(1)
    return [
        Item(url, files[url], "", "downloaded", "rejected" if url in failures else "ok", failures.get(url, ""), columns)
        for url, columns in rows.items()
    ]


def _rows(path: Path, column: str) -> dict[str, dict[str, str]]:
    if path.is_dir():
        lists = sorted(child for child in path.iterdir() if child.is_file() and not child.name.startswith((".", "_")))
        return {url: columns for child in lists for url, columns in _rows(child, column).items()}
    data = read_bytes(path)
    if path.suffix.lower() == ".gz":
        try:
            path, data = path.with_suffix(""), gzip.decompress(data)
        except (OSError, EOFError) as error:
            raise EditwrightError(f"{path} cannot be unpacked ({error}). Copy it again.") from error
    if path.suffix.lower() == ".txt":
        return {url: {"url": url} for line in read_text(path, data).splitlines() if (url := line.strip())}
    name = column_name(column or "url")
    rows = read_table(path, [name], ALIASES, data=data)
    return {row[name]: {"url": row[name]} | columns_of(row.cells) for row in rows if row[name]}


def _fetch(client: Any, url: str, path: Path, limits: Download, stop: threading.Event) -> _Failed | None:
    attempt = 0
    while True:
        try:
            write_atomically(path, _download(client, url, limits))
            return None
        except _Failed as failure:
            wait = backoff(attempt) if failure.wait is None else failure.wait
            if not failure.passing or attempt == limits.retries or wait > _LONGEST_WAIT or stop.wait(wait):
                return failure
        attempt += 1


def _download(client: Any, url: str, limits: Download) -> bytes:
    import httpx

    if not url.lower().startswith(("http://", "https://")):
        raise _Failed("not a web address: it must start with http:// or https://")
    too_large = _Failed(f"download too large: over max_megabytes, which is {limits.max_megabytes:g}")
    deadline, data = time.monotonic() + 10 * limits.timeout, bytearray()
    try:
        with client.stream("GET", url) as reply:
            if not reply.is_success:
                passing = reply.status_code in PASSING or reply.status_code >= 500
                raise _Failed(
                    f"download failed: HTTP {reply.status_code}", passing=passing, wait=retry_after(reply.headers)
                )
            if any(map(_opts_out, reply.headers.get_list("x-robots-tag"))):
                raise _Failed("its owner opts out: the server sends X-Robots-Tag")
            if int(reply.headers.get("content-length", 0)) > limits.max_megabytes * 1e6:
                raise too_large
            for part in reply.iter_bytes():
                data += part
                if len(data) > limits.max_megabytes * 1e6:
                    raise too_large
                if time.monotonic() > deadline:
                    raise _Failed("download failed: too slow", passing=True)
    except httpx.TransportError as error:
        raise _Failed(f"download failed: {type(error).__name__}", passing=True) from error
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise _Failed(f"download failed: {error}") from error
    return bytes(data)


def _opts_out(header: str) -> bool:
    agent, _, rules = header.lower().rpartition(":")
    return agent.strip() in ("", _AGENT) and not _OPT_OUTS.isdisjoint(rule.strip() for rule in rules.split(","))
