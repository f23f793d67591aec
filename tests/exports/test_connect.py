import subprocess
import sys

import duckdb
import pytest

import gputrace
from gputrace.errors import GputraceError
from support.homes import build
from support.traces import HELIOS_LOG

COUNT = "select count(*) from marts.jobs"


def test_the_connection_is_read_only_and_gives_data_frames(small_home, monkeypatch):
    monkeypatch.setenv("GPUTRACE_HOME", str(small_home))
    with gputrace.connect() as connection:
        frame = connection.sql("select * from marts.jobs").df()
        assert frame.groupby("source").size().to_dict() == {"helios": 3, "philly": 4}
        with pytest.raises(duckdb.Error, match="read-only"):
            connection.execute("delete from marts.jobs")


def test_connecting_imports_no_large_library(small_home):
    script = "import sys, gputrace; gputrace.connect(sys.argv[1]); print(*sys.modules)"
    modules = subprocess.check_output([sys.executable, "-c", script, small_home], text=True).split()
    assert "duckdb" in modules
    assert not {"dagster", "dbt", "great_expectations", "pandas", "pyarrow", "typer"} & set(modules)


def test_an_open_connection_neither_blocks_a_rebuild_nor_hides_it(lean_home, tmp_path):
    (tmp_path / "log.csv").write_text("".join(HELIOS_LOG.splitlines(keepends=True)[:2]))
    with gputrace.connect(lean_home) as old:
        build(lean_home, "helios", tmp_path / "log.csv", cluster="Venus")
        with gputrace.connect(lean_home) as new:
            assert (old.execute(COUNT).fetchall(), new.execute(COUNT).fetchall()) == ([(6,)], [(4,)])


def test_a_home_without_a_warehouse_says_how_to_get_one(tmp_path):
    with pytest.raises(GputraceError, match="gputrace demo"):
        gputrace.connect(tmp_path)
