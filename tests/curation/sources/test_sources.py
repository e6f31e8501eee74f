import gzip
import io
import json
import os
import subprocess
import tarfile
import threading
import zipfile
from collections import Counter
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import datasets
import openpyxl
import polars as pl
import pytest
from PIL import Image

from editwright.core.formats.hashing import digest_bytes
from support.curator import COMMAND, bytes_in, editwright, rows_of, task
from support.photos import jpeg, number_of


def scan(path, *options):
    result = editwright("scan", path, "--json", *options)
    assert result.code == 0, result.err
    return {file["path"]: file for file in json.loads(result.out)["files"]}


def pack(path, members):
    if path.suffix == ".zip":
        with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED) as archive:
            for name, data in members.items():
                archive.writestr(name, data)
        return path
    with tarfile.open(path, "w:gz" if path.suffix == ".gz" else "w") as archive:
        for name, data in members.items():
            info = tarfile.TarInfo(name)
            info.size = len(data)
            archive.addfile(info, io.BytesIO(data))
    return path


def parquet(path, numbers):
    features = {
        "image": datasets.Image(),
        "kind": datasets.ClassLabel(names=["cat", "dog"]),
        "licence": datasets.Value("string"),
    }
    rows = [
        {"image": n and {"bytes": jpeg(n), "path": None}, "kind": (n or 0) % 2, "licence": "cc by 4.0"} for n in numbers
    ]
    datasets.Dataset.from_list(rows, datasets.Features(features)).to_parquet(path, batch_size=3)
    return path


def released(curator):
    curator.draft()
    rows = rows_of(curator.release("--preview"))
    return {number_of(Image.open(io.BytesIO(row["source_images"][0]["bytes"]))): row for row in rows}


@pytest.fixture
def web():
    """A loopback server. `pages` maps a path to replies, of which the last repeats."""

    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            path = self.path.split("?")[0]
            server.hits[path] += 1
            replies = server.pages.get(path, [(404, {}, b"")])
            status, headers, body = replies[min(server.hits[path], len(replies)) - 1]
            self.send_response(status)
            for name, value in headers.items():
                self.send_header(name, value)
            self.end_headers()
            self.wfile.write(body * (self.command == "GET"))

        do_HEAD = do_GET

        def log_message(self, *args):
            pass

    server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
    server.pages, server.hits, server.url = {}, Counter(), f"http://127.0.0.1:{server.server_port}"
    threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
    yield server
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("name", ["a.zip", "a.tar", "a.tar.gz"])
def test_archives_give_their_images_and_metadata_and_let_nothing_out(curator, tmp_path, name):
    (folder := tmp_path / "source/inner").mkdir(parents=True)
    members = {
        "./001.jpg": jpeg(11),
        "./001.json": json.dumps({"licence": "CC BY 4.0", "author": "Studio A", "exif": {"a": 1}}).encode(),
        "猫/no-suffix": jpeg(12),
        "猫/metadata.csv": b"file_name,license\nno-suffix,MIT\n",
        "__MACOSX/._001.jpg": b"fork",
        "../escaped.jpg": jpeg(13),
        f"{tmp_path}/absolute.jpg": jpeg(14),
        "cut.jpg": jpeg(15)[:1500],
    }
    archive = pack(folder / name, members)
    before = bytes_in(tmp_path / "source")
    files = scan(archive)
    assert Counter(file["reason"] for file in files.values() if file["status"] == "rejected") == {
        "its name points outside the archive": 2,
        "the file is truncated": 1,
    }
    assert files["001.jpg"]["author"] == "Studio A"
    curator.set(sources=[{"path": str(folder.parent)}])
    assert {number: row["license"] for number, row in released(curator).items()} == {11: "CC-BY-4.0", 12: "MIT"}
    assert "pick" in curator.why(f"{name}/001.jpg")
    assert bytes_in(tmp_path / "source") == before and not [*tmp_path.rglob("escaped*"), *tmp_path.rglob("absolute*")]


def test_a_damaged_archive_costs_only_what_is_lost(tmp_path):
    whole = pack(tmp_path / "cut.tar", {f"{n}.jpg": jpeg(n) for n in range(1, 5)}).read_bytes()
    (tmp_path / "cut.tar").write_bytes(whole[: len(whole) // 2])
    (tmp_path / "junk.zip").write_text("not a zip")
    (tmp_path / "junk.parquet").write_text("not Parquet")
    with tarfile.open(tmp_path / "link.tar", "w") as archive:
        link = tarfile.TarInfo("link.jpg")
        link.type, link.linkname = tarfile.SYMTYPE, str(tmp_path / "junk.zip")
        archive.addfile(link)
    files = scan(tmp_path)
    assert (files["cut.tar/1.jpg"]["status"], files["link.tar/link.jpg"]["status"]) == ("ok", "skipped")
    assert all("damaged or truncated" in files[name]["reason"] for name in ("cut.tar", "junk.zip", "junk.parquet"))


@pytest.mark.parametrize("encoding", ["utf-8", "gbk"])
def test_zip_names_in_an_undeclared_encoding_are_read(tmp_path, encoding):
    name = "风景.jpg".encode(encoding)
    data = pack(tmp_path / "a.zip", {"x" * len(name): jpeg(1)}).read_bytes()
    (tmp_path / "a.zip").write_bytes(data.replace(b"x" * len(name), name))
    assert list(scan(tmp_path / "a.zip")) == ["风景.jpg"]


def test_parquet_rows_bring_their_columns_and_only_picks_are_copied(curator, tmp_path):
    curator.set(sources=[{"path": str(parquet(tmp_path / "train.parquet", [11, None, *range(12, 19)]))}])
    curator.set_tasks(task(quota=9, pool={"where": {"kind": "Dog"}}))
    rows = released(curator)
    assert sorted(rows) == [11, 13, 15, 17] and rows[11]["license"] == "CC-BY-4.0"
    assert len(bytes_in(curator.root / "work/images")) == 4
    curator.set(sources=[{"path": str(tmp_path / "train.parquet"), "column": "photo"}])
    assert "Set `column` to one of: image" in curator.error("collect")


def test_a_hub_dataset_is_downloaded_by_the_real_client_and_pinned(curator, web, tmp_path):
    commit, data = "a" * 40, parquet(tmp_path / "train.parquet", [21, 22, 23]).read_bytes()
    names = ["data/train-0.parquet", "data/test-0.parquet"]
    info = json.dumps({"id": "lab/photos", "sha": commit, "siblings": [{"rfilename": name} for name in names]}).encode()
    tree = json.dumps(
        [{"type": "file", "path": name, "size": len(data), "oid": digest_bytes(data)[:40]} for name in names]
    ).encode()
    headers = {"X-Repo-Commit": commit, "ETag": f'"{digest_bytes(data)[:40]}"', "Content-Length": len(data)}
    web.pages = {
        "/api/datasets/lab/photos/revision/main": [(200, {}, info)],
        f"/api/datasets/lab/photos/tree/{commit}": [(200, {}, tree)],
        f"/datasets/lab/photos/resolve/{commit}/data/train-0.parquet": [(200, headers, data)],
    }
    curator.set(sources=[{"dataset": "lab/photos", "include": ["data/train-*"]}])

    def collect():
        env = os.environ | {
            "HF_ENDPOINT": web.url,
            "HF_HOME": str(tmp_path / "hf"),
            "HF_HUB_CACHE": str(tmp_path / "hf/hub"),
        }
        return subprocess.run([*COMMAND, "-C", curator.root, "collect"], env=env, capture_output=True, text=True)

    assert "3 usable images" in (result := collect()).stdout, result.stderr
    web.hits.clear()
    assert "3 usable images" in collect().stdout and not web.hits
    curator.set(sources=[{"dataset": "lab/missing"}])
    assert 'Cannot download the dataset "lab/missing"' in collect().stderr


def test_urls_are_retried_limited_and_fetched_once(curator, web):
    web.pages = {
        "/a.jpg": [(503, {"Retry-After": "0"}, b""), (200, {}, jpeg(31))],
        "/moved": [(302, {"Location": "/b.jpg"}, b"")],
        "/b.jpg": [(200, {"X-Robots-Tag": "otherbot: noai"}, jpeg(32))],
        "/later.jpg": [(500, {"Retry-After": "0"}, b"")] * 2 + [(200, {}, jpeg(33))],
        "/huge.jpg": [(200, {}, b"0" * 300_000)],
        "/private.jpg": [(200, {"X-Robots-Tag": "noimageai"}, jpeg(34))],
        "/page.jpg": [(200, {}, b"<html>")],
    }
    urls = [web.url + path for path in (*web.pages, "/gone.jpg") if path != "/b.jpg"] + ["photos/photo-1.jpg"]
    pl.DataFrame({"Link": urls, "caption": "text"}).write_csv(curator.root / "list.csv")
    curator.set(
        sources=[{"urls": "list.csv", "column": "link", "license": "CC0"}],
        download={"retries": 1, "max_megabytes": 0.2},
    )
    assert curator.run("collect")["files"]["ok"] == 2
    reasons = {
        "huge": "too large",
        "private": "opts out",
        "page": "not an image",
        "gone": "HTTP 404",
        "later": "HTTP 500",
    }
    assert all(reason in curator.why(f"{web.url}/{name}.jpg") for name, reason in reasons.items())
    assert "not a web address" in curator.why("photos/photo-1.jpg")
    before = web.hits.copy()
    rows = released(curator)
    assert web.hits - before == {"/later.jpg": 1} and rows[33]["attribution"][0]["url"] == f"{web.url}/later.jpg"


@pytest.mark.parametrize("name", ["l.txt", "l.txt.gz", "l.tsv", "l.csv.gz", "l.json", "l.jsonl", "l.parquet"])
def test_url_lists_come_in_all_of_img2datasets_formats(curator, web, name):
    web.pages = {f"/{n}": [(200, {}, jpeg(n))] for n in (1, 2)}
    table, stream = pl.DataFrame({"url": [web.url + path for path in web.pages], "caption": "a, b"}), io.BytesIO()
    writers = {
        "txt": lambda out: out.write("\r\n".join(table["url"]).encode()),
        "tsv": lambda out: table.write_csv(out, separator="\t"),
        "jsonl": table.write_ndjson,
    }
    (writers.get(kind := name.split(".")[1]) or getattr(table, f"write_{kind}"))(stream)
    (curator.root / name).write_bytes(gzip.compress(stream.getvalue()) if name.endswith("gz") else stream.getvalue())
    curator.set(sources=[{"urls": name}])
    assert curator.run("collect")["files"]["ok"] == 2


def test_a_spreadsheet_that_lost_the_zeros_still_names_its_files(tmp_path):
    for name, number in (("007.JPG", 1), ("010.jpg", 2), ("10.jpg", 3)):
        (tmp_path / name).write_bytes(jpeg(number))
    book = openpyxl.Workbook()
    for row in (["File Name", "License"], [7, "cc0"], [10, "MIT"]):
        book.active.append(row)
    book.save(tmp_path / "Metadata.xlsx")
    assert [scan(tmp_path)[name]["license"] for name in ("007.JPG", "010.jpg", "10.jpg")] == ["CC0-1.0", None, "MIT"]


def test_a_huge_file_is_refused_without_being_read(tmp_path):
    with (tmp_path / "huge.tiff").open("wb") as stream:
        stream.truncate(2 * 10**9)
    assert scan(tmp_path)["huge.tiff"]["reason"] == "larger than the limit of 1,000 MB"


def test_every_format_in_the_corpus_decodes(shared):
    files = scan(shared / "corpus/formats", "--min-side", 1)
    screened = ("blank", "blurred", "too narrow", "too dark", "mostly white", "overexposed")
    assert len(files) > 40 and all(
        file["reason"].startswith(screened) for file in files.values() if file["status"] == "rejected"
    )
    statuses = Counter(
        file["status"] for name, file in scan(shared / "corpus/orientation").items() if name.endswith("jpg")
    )
    assert statuses == {"ok": 1, "duplicate": 7}


def test_include_keeps_the_sidecars_that_hold_licences_and_other_json_is_ignored(curator):
    (curator.root / "photos/photo-1.json").write_text('{"license": "CC BY-NC 4.0"}')
    (curator.root / "photos/photo-2.json").write_text("[[10, 20], [30, 40]]")
    curator.set(sources=[{"path": "photos", "license": "CC0", "include": ["*-[12].jpg"]}])
    assert curator.run("collect")["files"]["ok"] == 2 and "CC-BY-NC-4.0" in curator.why("photo-1.jpg")


def test_an_oversized_cell_in_a_metadata_table_costs_no_licence(curator):
    rows = f"file_name,license,notes\nphoto-1.jpg,MIT,{'x' * 1_000_001}\nphoto-2.jpg,MIT,short\n"
    (curator.root / "photos/metadata.csv").write_text(rows)
    result = curator.attempt("collect")
    assert result.code == 0 and "metadata.csv:2: `notes` has 1,000,001 characters" in result.err
    with curator.open() as project:
        assert sorted(file.path for file in project.catalog.files() if file.license == "MIT") == [
            "photo-1.jpg",
            "photo-2.jpg",
        ]
