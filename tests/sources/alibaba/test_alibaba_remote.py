import zipfile
from unittest import mock

import pytest

from gputrace.build import plan as pipeline_plan
from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.errors import GputraceError
from gputrace.home.layout import Home
from gputrace.ingest.source import Request
from gputrace.sources.alibaba import SOURCE, plan, remote
from gputrace.sources.alibaba.sample import write_days, write_summary
from support.homes import cli, ingest, read
from support.server import serving

PODS = "asi_opensource_pod_hourly.zip"


@pytest.fixture(scope="module")
def copy(tmp_path_factory):
    folder = tmp_path_factory.mktemp("archives")
    # With this limit a small archive has the ZIP64 records and offsets of one beyond 4 GB.
    with mock.patch.object(zipfile, "ZIP64_LIMIT", 1000):
        write_days(folder, range(100, 112), 24 * 1000, hours=[0, 1])
    assert b"PK\x06\x06" in (folder / PODS).read_bytes()[-120:]
    return write_summary(folder, 2000, 24 * 1000)


@pytest.fixture
def server(copy):
    with serving({f"data/{file.name}": file.read_bytes() for file in copy.iterdir()}) as running:
        yield running


def day_bytes(copy, day):
    with zipfile.ZipFile(copy / PODS) as archive:
        return sum(member.file_size for member in archive.infolist() if f"/day={day}/" in member.filename)


def test_one_day_costs_its_own_bytes_and_survives_dropped_connections(tmp_path, copy, server, monkeypatch):
    server.drops, server.statuses = [9000, 9000, 12_000], [503]
    fetched = read(tmp_path, "alibaba", server.url(f"data/{PODS}"), days="109")
    assert fetched.tables == read(tmp_path, "alibaba", copy / PODS, days="109").tables
    assert not server.drops
    # Each connection also reads the archive's directory.
    assert day_bytes(copy, 109) < server.bytes_sent < 1.1 * day_bytes(copy, 109) < (copy / PODS).stat().st_size / 10


@pytest.mark.parametrize("folder", ["data", "data/"])
def test_a_folder_address_gives_the_tables_that_it_has(tmp_path, server, folder):
    del server.files["data/asi_opensource_network_hourly.zip"]
    server.files["data"] = b"<html>Index of /data</html>"
    tasks = SOURCE.plan(Request(server.url(folder), {"days": "109"}), Home(tmp_path), [])
    assert [task.name for task in tasks] == ["day-109.pod_hourly", "day-109.server_hourly", "job_execution_summary"]
    with pytest.raises(GputraceError, match="were not found"):
        SOURCE.plan(Request(server.url("elsewhere")), Home(tmp_path), [])


def test_the_publisher_defaults_to_one_day_and_a_large_transfer_needs_yes(tmp_path, copy, server, monkeypatch):
    monkeypatch.setattr(plan, "PUBLISHER", server.url("data/"))
    monkeypatch.setattr(pipeline_plan, "LARGE_TRANSFER_BYTES", 1000)
    tasks = SOURCE.plan(Request(None, {"no_summary": True}), Home(tmp_path), [])
    assert {SOURCE.key_of(task.name) for task in tasks} == {"109"}
    assert tasks[0].transfer_bytes == day_bytes(copy, 109)
    assert not any("summary" in path for path, _ in server.requests)
    said = cli("build", "alibaba", "--home", tmp_path, expect=2).err
    assert "to fetch; needs about" in said
    assert "--yes" in said
    assert server.bytes_sent < day_bytes(copy, 109) / 2


def test_a_server_that_ignores_ranges_is_used_for_small_archives_only(tmp_path, copy, server, monkeypatch):
    server.honours_range = False
    fetched = read(tmp_path / "small", "alibaba", server.url(f"data/{PODS}"), days="109")
    assert fetched.tables == read(tmp_path, "alibaba", copy / PODS, days="109").tables
    monkeypatch.setattr(remote, "SMALL_FILE_BYTES", 1000)
    with pytest.raises(GputraceError, match="ignores HTTP Range"):
        read(tmp_path / "large", "alibaba", server.url(f"data/{PODS}"), days="109")
    assert not list(tmp_path.glob("large/*/downloads/*"))


def test_spoilt_bytes_are_found_by_the_crc(tmp_path, server):
    archive = bytearray(server.files[f"data/{PODS}"])
    archive[archive.index(b"day=109/hour=01") + 5000] ^= 1
    server.files[f"data/{PODS}"] = bytes(archive)
    with pytest.raises(GputraceError, match=r"day=109/hour=01.*CRC"):
        read(tmp_path, "alibaba", server.url(f"data/{PODS}"), days="109")


def test_a_changed_archive_stops_the_load_which_goes_on_from_the_finished_day(tmp_path, server):
    def load():
        with Build.open(Home(tmp_path), Settings()) as build:
            return ingest(build, "alibaba", server.url(f"data/{PODS}"), days="109-110")

    archive = server.files[f"data/{PODS}"]
    day_110 = range(archive.index(b"day=110/hour=00") - 100, archive.index(b"day=111/hour=00"))

    def start_of(wanted):
        return int(wanted.removeprefix("bytes=").partition("-")[0])

    def republish(path, wanted):
        if start_of(wanted) in day_110:
            server.files[path] = archive[:-2] + b"\x03\x00new"  # with a comment

    server.before_head = republish
    with pytest.raises(GputraceError, match="changed while it was being read"):
        load()
    server.requests.clear()
    assert [partition.name for partition in load()] == ["day-109.pod_hourly", "day-110.pod_hourly"]
    starts = [start_of(wanted) for _, wanted in server.requests]
    assert any(start in day_110 for start in starts)
    assert not any(archive.index(b"day=109/hour=00") <= start < day_110.start for start in starts)


def test_an_interrupted_download_of_the_summary_goes_on_where_it_stopped(tmp_path, copy, server):
    name = "asi_opensource_job_execution_summary.zip"
    size = len(server.files[f"data/{name}"])

    def cut_and_go_down(path, start, end):
        if (start, end) == (0, size):
            server.drops, server.statuses = [size // 2], [404]

    server.before_body = cut_and_go_down
    with pytest.raises(GputraceError, match="404"):
        read(tmp_path, "alibaba", server.url(f"data/{name}"))
    server.before_body = lambda *_: None
    fetched = read(tmp_path, "alibaba", server.url(f"data/{name}"))
    assert server.requests[-1][1] == f"bytes={size // 2}-{size - 1}"
    assert fetched.tables == read(tmp_path, "alibaba", copy / name).tables
    assert not list(tmp_path.glob("*/downloads/*"))


def test_a_spoilt_download_of_the_summary_is_not_kept(tmp_path, server):
    path = "data/asi_opensource_job_execution_summary.zip"
    archive = bytearray(server.files[path])
    archive[len(archive) // 2] ^= 1
    server.files[path] = bytes(archive)
    with pytest.raises(GputraceError, match=r"job_execution_summary\.zip.*CRC"):
        read(tmp_path, "alibaba", server.url(path))
    assert not list(tmp_path.glob("*/downloads/*"))
