import json
import subprocess
import sys

import pytest

from gputrace.home.budget import Budget
from support.homes import cli


def test_query_formats(tiny_home):
    def printed(name):
        sql = "select 1.5 as n, null as none, '=1+1' as formula, -3 as minus, '[red]x' as markup"
        return cli("query", sql, "--format", name, "--home", tiny_home).out

    assert printed("csv") == "n,none,formula,minus,markup\n1.5,,'=1+1,-3,[red]x\n"
    assert json.loads(printed("json")) == [{"n": 1.5, "none": None, "formula": "=1+1", "minus": -3, "markup": "[red]x"}]
    assert printed("table").splitlines()[2].split() == ["1.5", "NULL", "=1+1", "-3", "[red]x"]


def test_a_column_of_counts_is_grouped_alike_and_years_and_ids_are_not(tiny_home):
    sql = "from (values (2020, 2880, 123456), (2021, 138240, 7)) as t (year, jobs, job_id)"
    lines = cli("query", sql, "--home", tiny_home).out.splitlines()[2:]
    assert [line.split() for line in lines] == [["2020", "2,880", "123456"], ["2021", "138,240", "7"]]


@pytest.mark.parametrize(
    "sql",
    [
        "delete from marts.jobs",
        "create table t as select 1",
        "copy (select 1) to 'out.csv'",
        "explain analyze copy (select 1) to 'out.csv'",
        "selec",
    ],
)
def test_query_only_reads(tiny_home, sql, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    assert cli("query", sql, "--home", tiny_home, expect=1).err.startswith("error: ")
    assert not (tmp_path / "out.csv").exists()


@pytest.mark.parametrize(
    ("args", "status", "message"),
    [
        (["build", "mars"], 2, "Choose from"),
        (["build"], 2, "nothing to refresh"),
        (["build", "--from", "x"], 2, "Name the source"),
        (["build", "helios", "--from", "x", "--days", "3"], 2, "--days does not apply"),
        (["build", "helios", "--from", "x", "--memory", "lots"], 2, "--memory takes"),
        (["build", "helios", "--from", "ftp://127.0.0.1/x"], 2, "path or an http"),
        (["build", "helios", "--from", "absent.zip"], 1, "absent.zip does not exist"),
        (["query", "select 1"], 1, "no warehouse"),
        (["remove", "helios"], 2, "holds no helios"),
        (["ui", "--cron", "nightly"], 2, "five fields"),
    ],
)
def test_mistakes_get_a_message_and_the_right_status(args, status, message):
    outcome = cli(*args, expect=status)
    assert message in outcome.err and outcome.out == ""


def test_synthetic_and_real_data_never_mix(demo_home, tiny_home):
    assert "holds real data" in cli("demo", "--home", tiny_home, expect=2).err
    assert "holds synthetic" in cli("build", "helios", "--from", tiny_home / "input", "--home", demo_home, expect=2).err
    assert "SYNTHETIC" in cli("status", "--home", demo_home).out
    assert "synthetic" in cli("query", "select 1", "--home", demo_home).err


def test_a_newer_home_is_refused(home):
    (home / "home.json").write_text('{"format_version": 99}')
    for args in (["status"], ["build"], ["query", "select 1"]):
        assert "newer gputrace" in cli(*args, "--home", home, expect=1).err


@pytest.mark.parametrize("args", [["--help"], ["status"], ["query", "select 1"], ["build"]])
def test_light_commands_import_no_heavy_library(demo_home, monkeypatch, args):
    monkeypatch.setenv("GPUTRACE_HOME", str(demo_home))
    command = [sys.executable, "-X", "importtime", "-m", "gputrace", *args]
    done = subprocess.run(command, capture_output=True, text=True, check=True)
    imported = {line.rpartition("|")[2].strip() for line in done.stderr.splitlines()}
    assert "typer" in imported
    assert not imported & {"dagster", "dbt", "great_expectations", "matplotlib", "pyarrow"}


def test_a_query_stays_within_memory_unless_it_cannot(tiny_home, monkeypatch):
    monkeypatch.setattr(Budget, "duckdb_memory", 30 * 2**20)
    within = cli("query", "select current_setting('memory_limit')", "--home", tiny_home)
    assert "30.0 MiB" in within.out and not within.err
    sql = "create temp view big as from range(10000000); pivot (select len(list(range)) as n, 'a' as k from big)"
    beyond = cli("query", f"{sql} on k using max(n)", "--format", "csv", "--home", tiny_home)
    assert beyond.out.split() == ["a", "10000000"] and "runs again with no limit" in beyond.err
