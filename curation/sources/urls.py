"""Lists of URLs, in the formats that img2dataset takes. Downloads are kept, since links rot."""

import gzip
import threading
import time
import zlib
from collections.abc import Generator, Mapping
from contextlib import closing
from importlib.metadata import version
from pathlib import Path
from typing import TYPE_CHECKING

from ...core.errors import EditwrightError
from ...core.formats.files import read_bytes, write_atomically
from ...core.formats.hashing import digest
from ...core.formats.tables import column_name, read_rows, rows_of_lines, rows_within_limits
from ...core.progress import in_parallel, notice, progress
from ...core.project import OpenProject
from ...core.retrying import backoff, is_transient, retry_after
from ...core.settings import Download, Source
from .items import Item
from .metadata import ALIASES, columns_of

if TYPE_CHECKING:
    import httpx

_OPT_OUTS = {"noai", "noimageai", "noindex", "noimageindex"}
_AGENT = "editwright"
_LONGEST_WAIT = 120.0


class _Failed(Exception):
    """Why a download failed, whether that may pass, and how long the server asks to wait."""

    def __init__(self, reason: str, *, transient: bool = False, wait: float | None = None) -> None:
        super().__init__(reason)
        self.transient = transient
        self.wait = wait


def downloads_of(project: OpenProject) -> Path:
    return project.work / "downloads"


def list_urls(project: OpenProject, source: Source) -> list[Item]:
    """List a source's URLs, after fetching those that are new or failed before for a reason that may pass."""
    rows = _rows(project.resolve(source.urls), source.column)
    folder = downloads_of(project)
    limits = project.settings.download
    rule = f"{limits.max_megabytes:g}"
    failures = dict(project.db.rows("SELECT url, reason FROM failed_urls WHERE rule = ?", rule))
    files = {url: _file_name(url) for url in rows}
    have = {f"{path.parent.name}/{path.name}" for path in folder.glob("*/*")}
    due = {url: folder / files[url] for url in rows if url not in failures and files[url] not in have}
    if due:
        notice(f"Downloading {len(due):,} image(s) that {source.urls} lists.")
        with closing(_fetch_all(due, limits)) as failed:
            for url, failure in failed:
                failures[url] = str(failure)
                if not failure.transient:
                    project.db.run("INSERT OR REPLACE INTO failed_urls VALUES (?, ?, ?)", url, rule, str(failure))
    return [
        Item(url, files[url], "", "downloaded", "rejected" if url in failures else "ok", failures.get(url, ""), columns)
        for url, columns in rows.items()
    ]


def _file_name(url: str) -> str:
    key = digest(url)[:32]
    return f"{key[:2]}/{key}"


def _rows(path: Path, column: str) -> dict[str, dict[str, str]]:
    """Each URL in a list, or in a folder of lists, with its columns."""
    if path.is_dir():
        lists = sorted(child for child in path.iterdir() if child.is_file() and not child.name.startswith((".", "_")))
        return {url: columns for child in lists for url, columns in _rows(child, column).items()}
    data = read_bytes(path)
    if path.suffix.lower() == ".gz":
        try:
            data = gzip.decompress(data)
            path = path.with_suffix("")
        except (OSError, EOFError, zlib.error) as error:
            raise EditwrightError(f"{path} cannot be unpacked ({error}). Copy it again.") from error
    name = column_name(column or "url")
    is_plain_list = path.suffix.lower() == ".txt"
    rows = rows_of_lines(path, name, data) if is_plain_list else read_rows(path, [name], ALIASES, data=data)
    urls = {}
    for row in rows_within_limits(path, rows):
        if row[name]:
            urls[row[name]] = {"url": row[name]} if is_plain_list else {"url": row[name]} | columns_of(row.cells)
    return urls


def _fetch_all(paths: Mapping[str, Path], limits: Download) -> Generator[tuple[str, _Failed]]:
    """Download each URL to its path, and yield those that fail."""
    import httpx

    stop = threading.Event()
    headers = {"User-Agent": f"{_AGENT}/{version('editwright')}"}
    pool = httpx.Limits(max_connections=limits.concurrency)
    with (
        httpx.Client(timeout=limits.timeout, follow_redirects=True, headers=headers, limits=pool) as client,
        progress("Downloading", len(paths)) as advance,
    ):

        def fetch(url: str) -> _Failed | None:
            return _fetch(client, url, paths[url], limits, stop)

        for url, failure in in_parallel(fetch, list(paths), limits.concurrency, stop):
            if failure:
                yield url, failure
            advance(1)


def _fetch(client: "httpx.Client", url: str, path: Path, limits: Download, stop: threading.Event) -> _Failed | None:
    attempt = 0
    while True:
        try:
            write_atomically(path, _download(client, url, limits))
            return None
        except _Failed as failure:
            wait = backoff(attempt) if failure.wait is None else failure.wait
            if not failure.transient or attempt == limits.retries or wait > _LONGEST_WAIT:
                return failure
            if stop.wait(wait):  # The run was stopped meanwhile.
                return failure
        attempt += 1


def _download(client: "httpx.Client", url: str, limits: Download) -> bytes:
    import httpx

    if not url.lower().startswith(("http://", "https://")):
        raise _Failed("not a web address: it must start with http:// or https://")
    too_large = _Failed(f"download too large: over max_megabytes, which is {limits.max_megabytes:g}")
    deadline = time.monotonic() + 10 * limits.timeout
    data = bytearray()
    try:
        with client.stream("GET", url) as reply:
            if not reply.is_success:
                transient = is_transient(reply.status_code)
                raise _Failed(
                    f"download failed: HTTP {reply.status_code}", transient=transient, wait=retry_after(reply.headers)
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
                    raise _Failed("download failed: too slow", transient=True)
    except httpx.TransportError as error:
        raise _Failed(f"download failed: {type(error).__name__}", transient=True) from error
    except (httpx.HTTPError, httpx.InvalidURL, ValueError) as error:
        raise _Failed(f"download failed: {error}") from error
    return bytes(data)


def _opts_out(header: str) -> bool:
    agent, _, rules = header.lower().rpartition(":")
    return agent.strip() in ("", _AGENT) and not _OPT_OUTS.isdisjoint(rule.strip() for rule in rules.split(","))
