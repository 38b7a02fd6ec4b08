import csv
import hashlib
import io
import json
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer
from zipfile import ZipFile

import pytest
from support import SHARED, needs_shared

from swinecat.data.sources import edid

CSC = "Central Serous Chorioretinopathy [Color Fundus]"
IMAGES = {f"{CSC}/a.jpg": b"a" * 3000, "Myopia/b.jpg": b"b" * 3000}
TOP = "Augmented Dataset/Augmented Dataset/"


def zipped(files):
    buffer = io.BytesIO()
    with ZipFile(buffer, "w") as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return buffer.getvalue()


ARCHIVE = zipped({TOP + n: c for n, c in (IMAGES | {"Pterygium/c.jpg": b"c"}).items()})


def contents(folder):
    return {
        p.relative_to(folder).as_posix(): p.read_bytes() for p in folder.rglob("*") if p.is_file()
    }


@pytest.fixture
def small_release(monkeypatch):
    files = [(name.split("/")[0], hashlib.sha256(c).hexdigest()) for name, c in IMAGES.items()]
    monkeypatch.setattr(edid, "AUGMENTED", edid.Release("augmented", 2, edid.digest(files)))


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        server = self.server
        if self.path == "/files":
            details = {
                "sha256_hash": hashlib.sha256(ARCHIVE).hexdigest(),
                "download_url": server.url + "zip",
            }
            row = {
                "filename": "Augmented Dataset.zip",
                "size": len(ARCHIVE),
                "content_details": details,
            }
            body, status, sent = (
                json.dumps([{"filename": "Original Dataset.zip"}, row]).encode(),
                200,
                None,
            )
        else:
            start = int(self.headers["Range"][6:-1]) * server.ranges
            server.starts.append(start)
            body, status = server.archive[start:], 206 if server.ranges else 200
            sent = server.cuts.pop(0) if server.cuts else None
        self.send_response(status)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body[:sent])

    def log_message(self, *_):
        pass


@pytest.fixture
def mirror(small_release, cli, tmp_path, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with HTTPServer(("127.0.0.1", 0), Mirror) as server:
        server.url = f"http://127.0.0.1:{server.server_port}/"
        server.archive, server.ranges, server.cuts, server.starts = ARCHIVE, True, [], []
        server.fetch = lambda: cli("fetch", "edid", tmp_path, "--url", server.url + "files")
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield server
        server.shutdown()


def test_a_broken_download_goes_on_where_it_stopped_and_is_not_repeated(mirror, tmp_path):
    mirror.cuts = [1000, 0, 0, 0]
    stopped = mirror.fetch()
    assert stopped.status == 2 and "again to continue" in stopped.err
    assert mirror.fetch().status == 0
    assert contents(tmp_path) == IMAGES
    assert mirror.fetch().status == 0
    assert mirror.starts == [0] + [1000] * 4


def test_a_server_that_ignores_ranges(mirror, tmp_path):
    mirror.ranges, mirror.cuts = False, [1000]
    assert (mirror.fetch().status, contents(tmp_path)) == (0, IMAGES)


def test_a_wrong_download_is_deleted(mirror, tmp_path):
    mirror.archive = ARCHIVE.replace(b"aaa", b"aab")
    assert "wrong checksum" in mirror.fetch().err
    assert contents(tmp_path) == {}


def test_the_users_own_class_folders_are_never_touched(mirror, tmp_path):
    (tmp_path / "Myopia").mkdir()
    (tmp_path / "Myopia/b.jpg").write_bytes(b"mine")
    assert (mirror.fetch().status, contents(tmp_path)) == (2, {"Myopia/b.jpg": b"mine"})


@pytest.mark.parametrize(
    "archive",
    [
        ARCHIVE,
        zipped({"EDID/Original Dataset.zip": b"other", "EDID/Augmented Dataset.zip": ARCHIVE}),
        zipped(
            {f"../../{n}": c for n, c in IMAGES.items()}
            | {"../x.jpg": b"", "Myopia/..\\y.jpg": b""}
        ),
    ],
    ids=["plain", "download all", "paths that climb"],
)
def test_an_archive_that_the_user_downloaded(small_release, cli, tmp_path, archive):
    (tmp_path / "a.zip").write_bytes(archive)
    assert cli("fetch", "edid", tmp_path / "in/edid", "--archive", tmp_path / "a.zip").status == 0
    assert contents(tmp_path) == {"a.zip": archive} | {f"in/edid/{n}": c for n, c in IMAGES.items()}


@pytest.mark.parametrize(
    ("archive", "message"),
    [(ARCHIVE, "--no-verify"), (ARCHIVE[:999], "no whole zip")],
    ids=["other", "cut"],
)
def test_an_archive_that_is_not_the_release_leaves_nothing(cli, tmp_path, archive, message):
    (tmp_path / "a.zip").write_bytes(archive)
    assert message in cli("fetch", "edid", tmp_path / "edid", "--archive", tmp_path / "a.zip").err
    assert contents(tmp_path / "edid") == {}


@needs_shared
@pytest.mark.parametrize("release", [edid.AUGMENTED, edid.ORIGINAL], ids=lambda r: r.word)
def test_the_pinned_facts_are_those_of_the_released_files(release):
    with (SHARED / "edid/files.csv").open() as listing:
        rows = [(*row["path"].split("/")[:2], row["sha256"]) for row in csv.DictReader(listing)]
    files = [(c, sha) for top, c, sha in rows if release.word in top.lower() and c != "Pterygium"]
    assert (len(files), edid.digest(files)) == (release.images, release.digest)
    assert edid.is_papers_set(label for label, _ in files) == (release is edid.AUGMENTED)
