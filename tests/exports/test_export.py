import csv
import json
import shutil

import duckdb
import pyarrow.parquet as pq
import pytest
from hypothesis import given, strategies

from gputrace.exports import marts
from gputrace.spreadsheet import escape_formula, escape_formula_sql
from support.homes import build, cli, rows


def export(home, name, out, *flags, expect=0):
    return cli("export", name, "--out", out, "--home", home, *flags, expect=expect)


def test_swf_has_a_line_for_each_attempt_and_accounts_for_the_rest(small_home, tmp_path):
    result = export(small_home, "swf", tmp_path / "t.swf", "--source", "philly")
    lines = (tmp_path / "t.swf").read_text().splitlines()
    assert [line for line in lines if not line.startswith(";")] == [
        "1 0 60 1740 2 -1 -1 2 -1 -1 0 1 -1 -1 -1 1 -1 -1",
        "2 1200 300 600 4 -1 -1 4 -1 -1 5 2 -1 -1 -1 1 -1 -1",
        "3 1800 600 1200 2 -1 -1 2 -1 -1 1 1 -1 -1 -1 1 1 0",
    ]
    assert {"; UnixStartTime: 1507024800", "; MaxProcs: 6"} <= set(lines)
    assert "Left out 2 jobs: 1 never started; 1 no usable span" in result.err
    assert "Left out 1 span" in result.err
    assert result.out == f"{tmp_path / 't.swf'}\n"
    assert [path.name for path in tmp_path.iterdir()] == ["t.swf"]


def test_swf_takes_its_size_from_the_capacity_of_the_period(small_home, tmp_path):
    export(small_home, "swf", tmp_path / "t.swf", "--source", "helios", "--cluster", "venus")
    assert "; MaxProcs: 24\n" in (tmp_path / "t.swf").read_text()


@pytest.mark.parametrize(
    ("flags", "expected"),
    [
        ([], ["0,16,0,,unknown,3600,86340", "1,1,86340,,unknown,100,0"]),
        (["--load", "4"], ["0,16,0,,unknown,3600,21585", "1,1,21585,,unknown,100,0"]),
        (["--min-run", "101", "--virtual-cluster", "vcA"], ["0,16,0,,unknown,3600,0"]),
        (["--gpu-only", "--until", "2020-04-02"], ["0,16,0,,unknown,3600,0"]),
        (["--since", "2020-04-02T02:00+02:00"], ["0,1,0,,unknown,100,0"]),
    ],
)
def test_tiresias_counts_from_the_first_chosen_job(small_home, tmp_path, flags, expected):
    export(small_home, "tiresias", tmp_path / "t.csv", "--source", "helios", *flags)
    header = "job_id,num_gpu,submit_time,iterations,model_name,duration,interval"
    assert (tmp_path / "t.csv").read_text().splitlines() == [header, *expected]


def test_per_job_joins_attempts_and_the_options_are_recorded(small_home, tmp_path):
    export(small_home, "swf", tmp_path / "t.swf", "--source", "philly", "--per-job", "--min-run", "601")
    lines = (tmp_path / "t.swf").read_text().splitlines()
    assert [line for line in lines if not line.startswith(";")] == ["1 0 60 2940 2 -1 -1 2 -1 -1 1 1 -1 -1 -1 1 -1 -1"]
    assert "; Note: Exported with: --source philly --per-job --min-run 601.0" in lines


def test_a_sample_has_the_jobs_asked_for_and_follows_its_seed(demo_home, tmp_path):
    def drawn(jobs, seed):
        export(
            demo_home, "helios", tmp_path / "t.csv", "--source", "helios", "--gpu-only", "--jobs", jobs, "--seed", seed
        )
        options = json.loads((tmp_path / "t.csv.options.json").read_text())["options"]
        assert options == {"--source": "helios", "--gpu-only": True, "--jobs": jobs, "--seed": seed}
        return set((tmp_path / "t.csv").read_text().splitlines()[1:])

    sample = drawn(50, 1)
    assert len(sample) == 50 and sample == drawn(50, 1) != drawn(50, 2)
    assert sample < drawn(60, 1)


def test_one_sources_tables_come_with_its_licence_alone(small_home, tmp_path):
    export(small_home, "parquet", tmp_path, "--source", "philly")
    assert set(pq.read_table(tmp_path / "jobs.parquet")["source"].to_pylist()) == {"philly"}
    assert not list(tmp_path.glob("helios*"))
    licences = (tmp_path / "LICENCES.txt").read_text()
    assert "Licence: CC BY 4.0" in licences and "Jeon" in licences and "Helios" not in licences


def test_helios_keeps_its_fields_and_defuses_formulas(small_home, tmp_path):
    export(small_home, "helios", tmp_path / "log.csv", "--source", "helios")
    assert (tmp_path / "log.csv").read_text().splitlines()[1:] == [
        "9,'-2+3,vcB,0,4,1,NODE_FAIL,2020-04-01 00:00:00,2020-04-01 00:00:00,2020-04-01 00:00:30,30,0,9",
        "10,'=cmd(),vcA,16,64,2,COMPLETED,2020-04-01 00:01:00,2020-04-01 00:02:00,2020-04-01 01:02:00,3600,60,10",
        '11,"a,b",vcA,1,4,1,CANCELLED,2020-04-02 00:00:00,2020-04-02 00:00:05,2020-04-02 00:01:45,100,5,11',
    ]


def test_a_helios_export_loads_back_with_the_same_gpu_time(small_home, tmp_path):
    export(small_home, "helios", tmp_path / "log.csv", "--source", "philly")
    build(tmp_path / "back", "helios", tmp_path / "log.csv", cluster="again")
    loaded = rows(tmp_path / "back", "select job_id, gpu_seconds from marts.jobs order by all")
    assert loaded == [("late", 2400), ("retry", 3480), ("retry-2", 2400)]
    assert rows(small_home, "select sum(gpu_seconds) from marts.jobs where source = 'philly'") == [(8280,)]


def test_every_mart_is_written_whole(small_home, tmp_path):
    export(small_home, "parquet", tmp_path)
    export(small_home, "csv", tmp_path)
    for (table,) in rows(small_home, "select table_name from duckdb_tables() where schema_name = 'marts'"):
        [(count,)] = rows(small_home, f"select count(*) from marts.{table}")
        assert pq.read_table(tmp_path / f"{table}.parquet").num_rows == count
        assert len((tmp_path / f"{table}.csv").read_text().splitlines()) == count + 1
    assert "=cmd()" in pq.read_table(tmp_path / "jobs.parquet")["user_id"].to_pylist()
    assert "'=cmd()" in [job["user_id"] for job in csv.DictReader((tmp_path / "jobs.csv").read_text().splitlines())]
    assert not (tmp_path / "SYNTHETIC.txt").exists()


def test_synthetic_data_says_so_until_real_data_replaces_it(small_home, tmp_path):
    home, out = tmp_path / "copy", tmp_path / "out"
    home.mkdir()
    with duckdb.connect(shutil.copy(small_home / "warehouse.duckdb", home)) as connection:
        connection.execute("update audit.loads set is_synthetic = true")
    assert "synthetic" in export(home, "csv", out).err
    export(home, "swf", out / "t.swf", "--source", "helios")
    export(home, "tiresias", out / "t.csv", "--source", "helios")
    for name in ("SYNTHETIC.txt", "t.swf", "t.csv.SYNTHETIC.txt"):
        assert "SYNTHETIC data" in (out / name).read_text()
    export(small_home, "tiresias", out / "t.csv", "--source", "helios")
    assert not (out / "t.csv.SYNTHETIC.txt").exists()


def test_a_failed_export_leaves_the_old_files(small_home, tmp_path, monkeypatch):
    def fail_halfway(connection, folder, source):
        (folder / "jobs.csv").write_text("half")
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(marts, "write_csv", fail_halfway)
    (tmp_path / "jobs.csv").write_text("old")
    assert "disk is full" in export(small_home, "csv", tmp_path, expect=1).err
    assert [(path.name, path.read_text()) for path in tmp_path.iterdir()] == [("jobs.csv", "old")]


@pytest.mark.parametrize("name", ["warehouse.duckdb", "catalog.json", "lake/x.swf", "exports/../home.json"])
def test_the_homes_own_files_are_not_overwritten(small_home, tmp_path, name):
    (tmp_path / "link").symlink_to(small_home)
    result = export(small_home, "swf", tmp_path / "link" / name, "--source", "helios", expect=2)
    assert "part of a gputrace home" in result.err


@pytest.mark.parametrize(
    ("name", "flags", "status", "message"),
    [
        ("swf", ["--source", "alibaba"], 2, "holds no alibaba"),
        ("swf", [], 2, "--source one of: helios, philly"),
        ("swf", ["--source", "helios", "--cluster", "Mars"], 2, "--cluster one of: Venus"),
        ("swf", ["--source", "helios", "--since", "1/2/2020"], 2, "such as 2020-05-01"),
        ("swf", ["--source", "helios", "--since", "2021-01-01"], 1, "3 submitted before --since"),
        ("swf", ["--source", "helios", "--virtual-cluster", "vcZ"], 2, "It has: vcA, vcB"),
        ("swf", ["--source", "helios", "--load", "0"], 2, "--load takes a number"),
        ("swf", ["--source", "helios", "--seed", "1"], 2, "Add --jobs"),
        ("csv", ["--since", "2021-01-01"], 2, "whole tables"),
        ("xlsx", [], 2, "Choose from: swf"),
    ],
)
def test_refusals_give_the_cause_and_write_nothing(small_home, tmp_path, name, flags, status, message):
    assert message in export(small_home, name, tmp_path / "out", *flags, expect=status).err
    assert not list(tmp_path.iterdir())


def test_a_trace_without_arrivals_is_not_replayed(demo_home, tmp_path):
    assert "no arrival times" in export(demo_home, "swf", tmp_path / "out", "--source", "alibaba", expect=2).err


@given(strategies.text("=@+-.1a\t\r\n ", max_size=5))
def test_sql_and_python_defuse_the_same_text(text):
    assert duckdb.execute(f"select {escape_formula_sql('$1')}", [text]).fetchall() == [(escape_formula(text),)]
