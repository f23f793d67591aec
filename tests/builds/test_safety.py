"""The warehouse survives, shown with real processes."""

import os
import shutil
import signal
import subprocess
import sys
import threading

import duckdb
import pytest

import gputrace
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from support import processes
from support.homes import COMMAND, build, marts, rows
from support.server import serving
from support.traces import HELIOS_LOG, helios_folder, zip_bytes

NEW_LOG = HELIOS_LOG.replace("ann", "eve")
READ_EVERY_TABLE = """
import duckdb
connection = duckdb.connect("copy.duckdb", read_only=True)
for schema, name in connection.execute("select schema_name, table_name from duckdb_tables()").fetchall():
    connection.execute(f"select max(columns(*)) from {schema}.{name}").fetchall()
print(duckdb.__version__[0], connection.execute("select count(*) from marts.jobs").fetchall())
"""


@pytest.mark.slow
def test_kill_9_at_every_stage(lean_home, tmp_path):
    old, undisturbed = marts(lean_home), shutil.copytree(lean_home, tmp_path / "undisturbed")
    with serving({"data.zip": zip_bytes({"data/Venus/cluster_log.csv": NEW_LOG})}) as server:
        build(undisturbed, "helios", server.url("data.zip"))
        command, log = ["build", "helios", "--from", server.url("data.zip"), "--home", lean_home], tmp_path / "log"

        # Download: part of the file arrives, and the server stalls on the rest.
        stalled, released = threading.Event(), threading.Event()
        server.drops = [200]
        server.before_body = lambda _, start, __: start and (stalled.set(), released.wait(300))
        downloading = processes.start(command, log)
        assert stalled.wait(300)
        downloading.kill()
        released.set()
        assert processes.finish(downloading) == -signal.SIGKILL
        assert [part.stat().st_size for part in (lean_home / "downloads").iterdir()] == [200]

        for stage in [
            ("gputrace.ingest.writer:PartitionWriter.add", "after"),
            ("gputrace.warehouse.records.write_checks", "after"),
            ("gputrace.home.catalog.write_json", "after"),  # the new catalogue is written, the swap is not done
        ]:
            assert processes.finish(processes.start(command, log, killed_at=stage)) == -signal.SIGKILL, log.read_text()
            assert marts(lean_home) == old
            assert Catalog.load(Home(lean_home)).partitions["helios", "all"].origin == "input/helios"

        after_swap = ("gputrace.home.catalog._promote_next", "before")
        assert processes.finish(processes.start(command, log, killed_at=after_swap)) == -signal.SIGKILL
        assert marts(lean_home) == marts(undisturbed) != old
        assert processes.finish(processes.start(command, log)) == 0
    assert "Nothing to do" in log.read_text()
    assert marts(lean_home) == marts(undisturbed)
    assert not (lean_home / ".work").exists() and len(list(lean_home.glob("lake/helios/*/*"))) == 1


@pytest.mark.slow
def test_a_write_that_the_disk_refuses_loses_nothing(lean_home, tmp_path):
    """A limit on file size stands in for a full disk, since mounting a small one needs root."""
    before = (lean_home / "warehouse.duckdb").read_bytes()
    command = ["build", "helios", "--from", helios_folder(tmp_path / "new", NEW_LOG), "--home", lean_home]
    assert processes.finish(processes.start(command, tmp_path / "log", max_file_bytes=len(before) // 2)) == 1
    said = (tmp_path / "log").read_text()
    assert "The disk is full" in said and "Traceback" not in said
    assert (lean_home / "warehouse.duckdb").read_bytes() == before and not (lean_home / ".work").exists()


@pytest.mark.slow
def test_builds_take_turns_and_neither_block_nor_are_blocked_by_readers(home, tmp_path):
    new = helios_folder(tmp_path / "new", NEW_LOG)
    logs = [tmp_path / "first", tmp_path / "second"]
    with gputrace.connect(home) as notebook:
        with Home(home).lock():
            builds = [processes.start(["build", "helios", "--from", new, "--home", home], log) for log in logs]
            processes.wait_for(lambda: all(log.exists() and "waiting" in log.read_text() for log in logs))
        processes.wait_for(Home(home).draft.exists)
        query = [*COMMAND, "query", "--home", home, "--format", "csv", "select count(*) from marts.jobs"]
        assert subprocess.run(query, capture_output=True, text=True, check=True).stdout.split()[-1] == "6"
        assert [processes.finish(process) for process in builds] == [0, 0]
        assert sorted("Nothing to do" in log.read_text() for log in logs) == [False, True]
        assert notebook.execute("select count(*) from marts.jobs where user_id = 'ann'").fetchall() == [(1,)]
        assert rows(home, "select count(*) from marts.jobs where user_id = 'eve'") == [(1,)]


@pytest.fixture(params=[1, 2])
def major(request, monkeypatch):
    """The major version of DuckDB that a new Python process imports."""
    if request.param == 1:
        if not os.environ.get("OLD_DUCKDB"):
            pytest.skip("$OLD_DUCKDB must name a folder with DuckDB 1.1 installed, as in .ci/run")
        monkeypatch.setenv("PYTHONPATH", os.environ["OLD_DUCKDB"])
    return request.param


def test_the_file_alone_answers_queries(demo_home, tmp_path, major):
    shutil.copy(demo_home / "warehouse.duckdb", tmp_path / "copy.duckdb")
    answer = subprocess.check_output([sys.executable, "-c", READ_EVERY_TABLE], cwd=tmp_path, text=True)
    assert answer.strip() == f"{major} {rows(demo_home, 'select count(*) from marts.jobs')}"


READ_THE_READINGS = """
import sys, duckdb
with duckdb.connect(sys.argv[1], read_only=True) as connection:
    print(connection.execute("set enable_progress_bar = false; " + sys.argv[2]).fetchall())
"""


def test_a_plain_client_in_another_folder_reads_the_views_of_a_moved_home(demo_home, tmp_path, major):
    moved = tmp_path / "it's [moved]"
    shutil.copytree(demo_home / "lake", moved / "lake")
    shutil.copy(demo_home / "warehouse.duckdb", moved)
    sql = "select source, count(*), sum(job_key % 997), round(avg(gpu_util_pct), 6) from detail.gpu_minutes"
    sql += " group by 1 order by 1"
    command = [sys.executable, "-c", READ_THE_READINGS, moved / "warehouse.duckdb", sql]
    expected = rows(demo_home, sql)
    assert len(expected) >= 4 and subprocess.check_output(command, cwd="/", text=True).strip() == str(expected)


def test_the_file_has_the_format_of_duckdb_1_0(tiny_home):
    assert rows(tiny_home, "select tags['storage_version'] from duckdb_databases() where not internal") == [
        ("v1.0.0+",)
    ]


def test_a_client_that_opened_the_file_for_writing_does_not_block_a_build(lean_home, tmp_path):
    command = ["build", "helios", "--from", helios_folder(tmp_path / "new", NEW_LOG), "--home", lean_home]
    with duckdb.connect(lean_home / "warehouse.duckdb") as notebook:
        notebook.execute("create table mine as select 1")
        assert processes.finish(processes.start(command, tmp_path / "log")) == 0
    assert rows(lean_home, "select count(*) from marts.jobs where user_id = 'eve'") == [(1,)]
