"""`gputrace verify`, on warehouses that were spoiled after they were checked."""

import shutil

import duckdb
import pytest

from gputrace.sources import all_sources
from support.homes import build, cli
from support.traces import PHILLY_FILES, write_files


def spoil(home, sql):
    with duckdb.connect(home / "warehouse.duckdb") as connection:
        connection.execute(sql)


def test_a_wrong_count_is_noticed(home):
    spoil(home, "update marts.idle_fractions set idle_machine_minutes = idle_machine_minutes + 1")
    assert "0 of 1" in cli("verify", "--home", home, expect=1).out


def test_lost_rows_are_noticed_in_every_source(demo_home, tmp_path):
    home = shutil.copytree(demo_home, tmp_path / "home")
    spoil(home, "delete from marts.idle_fractions")
    lines = cli("verify", "--home", home, expect=1).out.splitlines()
    lost = {line.split()[0] for line in lines if "the warehouse has no row" in line}
    assert lost == {source.name for source in all_sources() if source.telemetry_table}


@pytest.mark.slow
def test_telemetry_that_meets_no_job_is_no_success(home):
    write_files(
        home / "input" / "philly", {"cluster_gpu_util": PHILLY_FILES["cluster_gpu_util"].replace("2017", "2018")}
    )
    build(home)
    assert "Nothing was verified" in cli("verify", "--home", home, expect=1).err
