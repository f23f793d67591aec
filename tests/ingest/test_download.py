import hashlib
import random
import time

import pytest

from gputrace.errors import GputraceError
from gputrace.files.download import download
from gputrace.files.remote import probe
from gputrace.home.layout import Home
from gputrace.ingest.archive_source import Pin
from gputrace.sources import get_source
from support.homes import cli, read
from support.server import serving
from support.traces import PHILLY_FILES, tar_bytes

DATA = random.Random(0).randbytes(300_000)


@pytest.fixture
def server():
    with serving({"file": DATA, "trace.tar.gz": tar_bytes(PHILLY_FILES), "page": b"<html>Not found</html>"}) as server:
        yield server


def pin_philly(monkeypatch, server, size=None, sha256=None):
    data = server.files["trace.tar.gz"]
    pin = Pin(server.url("trace.tar.gz"), size or len(data), sha256 or hashlib.sha256(data).hexdigest())
    monkeypatch.setattr(get_source("philly"), "pins", (pin,))


def test_dropped_connections_resume_where_they_stopped(server, tmp_path):
    remote = probe(server.url("file"))
    server.statuses, server.drops = [503, 429], [30_000] * 8
    assert download(remote, Home(tmp_path)).read_bytes() == DATA
    assert server.bytes_sent == len(DATA) + 1


def test_a_server_that_ignores_range_starts_again(server, tmp_path):
    server.honours_range, server.drops = False, [100_000]
    assert download(probe(server.url("file")), Home(tmp_path)).read_bytes() == DATA


def test_a_transfer_that_keeps_failing_is_resumed_by_the_next_run(server, tmp_path):
    remote = probe(server.url("file"))
    server.drops = [200_000] + [0] * 6
    with pytest.raises(GputraceError, match="cut short"):
        download(remote, Home(tmp_path))
    assert download(remote, Home(tmp_path)).read_bytes() == DATA
    assert server.requests[-1] == ("file", "bytes=200000-299999")


def test_a_file_that_changes_midway_is_not_spliced(server, tmp_path):
    remote = probe(server.url("file"))
    server.drops = [100_000]
    server.before_body = lambda *_: server.files.update(file=DATA[::-1])
    with pytest.raises(GputraceError, match="changed"):
        download(remote, Home(tmp_path))


@pytest.mark.parametrize(("path", "message"), [("absent", "404"), ("page", "web page")])
def test_a_wrong_address_names_the_cause(server, tmp_path, path, message):
    with pytest.raises(GputraceError, match=message):
        read(tmp_path, "philly", server.url(path))


def test_the_publishers_file_must_have_the_pinned_checksum(server, tmp_path, monkeypatch):
    pin_philly(monkeypatch, server, sha256="0" * 64)
    with pytest.raises(GputraceError, match="wrong checksum"):
        read(tmp_path, "philly", None)
    assert list((tmp_path / "read-home" / "downloads").iterdir()) == []
    pin_philly(monkeypatch, server)
    assert len(read(tmp_path, "philly", None).tables["cluster_job_log"]) == 3


def test_a_large_download_shows_size_and_licence_and_needs_yes(server, tmp_path, monkeypatch):
    pin_philly(monkeypatch, server, size=600_000_000)
    said = cli("build", "philly", "--home", tmp_path, expect=2).err
    assert "600 MB" in said and "CC BY 4.0" in said and "--yes" in said
    assert server.requests == []


def test_a_busy_server_is_asked_again_when_it_says(server, tmp_path, monkeypatch):
    pauses = []
    monkeypatch.setattr(time, "sleep", pauses.append)
    remote = probe(server.url("file"))
    server.statuses, server.retry_after = [429], "7"
    assert download(remote, Home(tmp_path)).read_bytes() == DATA
    assert pauses == [7]


def test_a_range_that_the_server_refuses_is_asked_for_once(server, tmp_path):
    remote = probe(server.url("file"))
    server.statuses = [416] * 50
    with pytest.raises(GputraceError, match="changed while it was being read"):
        download(remote, Home(tmp_path))
    assert len(server.statuses) == 49


def test_a_source_may_pin_several_files(tmp_path, monkeypatch):
    files = {name: text.encode() for name, text in PHILLY_FILES.items()}
    with serving(files) as server:
        pins = tuple(Pin(server.url(name), len(data), hashlib.sha256(data).hexdigest()) for name, data in files.items())
        monkeypatch.setattr(get_source("philly"), "pins", pins)
        assert read(tmp_path, "philly", None).tables.keys() == files.keys()
