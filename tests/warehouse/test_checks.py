"""Each kind of check, failing on planted bad data."""

import json
from dataclasses import replace

import duckdb
import pytest

from gputrace.checks.gx import run_suite
from gputrace.checks.results import ChecksFailed
from gputrace.ingest.text.table import TextTable
from support.homes import build, cli, read, rows
from support.traces import HELIOS_CAPACITY, HELIOS_LOG, helios_folder, write_files

ROWS = "select * from (values (1, 'a'), (50, null)) as planted (n, label)"


@pytest.mark.parametrize(
    ("entry", "status", "observed"),
    [
        ({"expect": "table_schema_to_match", "columns": {"n": "integer", "label": "varchar"}}, "pass", "as expected"),
        (
            {"expect": "table_schema_to_match", "columns": {"n": "double", "gone": "date"}},
            "fail",
            "n is integer, not double; gone is missing",
        ),
        ({"expect": "table_row_count_to_equal", "value": {"sql": "select 3"}}, "fail", "2"),
        (
            {"expect": "column_values_to_be_between", "column": "n", "max_value": 10},
            "warn",
            "`n` should be at most 10 in every row. But 1 of 2 rows break that rule, such as n 50.",
        ),
        (
            {"expect": "column_values_to_be_between", "expression": "-n", "min_value": -1, "severity": "fail"},
            "fail",
            "such as n 50",
        ),
        (
            {"expect": "column_values_to_be_in_set", "column": "label", "value_set": ["b"]},
            "warn",
            "such as n 1, label a",
        ),
        ({"expect": "column_values_to_not_be_null", "column": "label"}, "warn", "1 of 2"),
        ({"expect": "column_values_to_not_be_null", "column": "absent"}, "error", "absent"),
        ({"expect": "column_values_to_not_be_null", "column": "label", "severity": "critical"}, "fail", "such as n 50"),
        ({"expect": "table_row_count_to_equal", "value": 0, "severity": "info"}, "warn", "2"),
        ({"expect": "the_impossible"}, "error", "the_impossible"),
    ],
)
def test_expectations_report_what_they_saw(entry, status, observed):
    (result,) = run_suite(duckdb.connect(), ROWS, [entry], stage="raw", source="s", table_name="t")
    assert result.status == status
    assert observed in result.observed


def test_every_warning_about_rows_names_some_and_has_a_query_that_lists_them_all(demo_home):
    found = rows(
        demo_home, "select observed, query from audit.check_results where status = 'warn' and engine != 'reader'"
    )
    assert len(found) > 5
    for observed, query in found:
        assert ", such as " in observed
        listed = cli("query", query, "--format", "csv", "--home", demo_home).out.splitlines()[1:]
        assert len(listed) == int(observed.split()[0].replace(",", ""))


def test_a_reader_that_loses_a_row_is_caught(tmp_path, monkeypatch):
    parse = TextTable.parse
    monkeypatch.setattr(TextTable, "parse", lambda *args: replace(rows := parse(*args), table=rows.table.slice(1)))
    with pytest.raises(ChecksFailed, match=r"cluster_log: The number of rows should be 3\. The check found 2\."):
        build(tmp_path / "home", "helios", helios_folder(tmp_path / "in"))
    assert not (tmp_path / "home" / "lake").exists()


def test_rejects_up_to_the_limit_are_kept_with_a_reason(tmp_path):
    result = read(tmp_path, "helios", helios_folder(tmp_path / "in", HELIOS_LOG + "9,short\n"), max_rejects=25)
    assert [(r["line"], r["raw_text"], r["reason"]) for r in result.rejects] == [
        (5, "9,short", "the row has 2 fields where the header has 12")
    ]


def test_surprises_warn_and_still_publish(tiny_home):
    warnings = rows(tiny_home, "select distinct check_name from audit.check_results where status = 'warn'")
    assert {"job_ids_are_not_repeated", "readings_are_not_repeated", "input_is_whole"} <= {name for (name,) in warnings}


def plant(project, model, old, new):
    (path,) = project.glob(f"models/**/{model}.sql")
    assert old in path.read_text()
    path.write_text(path.read_text().replace(old, new))


@pytest.mark.usefixtures("without_dagster")
def test_planted_mistakes_in_the_models_fail_the_build_and_change_nothing(home, own_project):
    before = (home / "warehouse.duckdb").read_bytes()
    plant(own_project, "int_helios__placements", "where gpus > 0", "where gpus > 1")
    plant(own_project, "idle_by_duration", "count(*) as jobs", "count(*)::varchar as jobs")
    plant(own_project, "philly_machines", "from listed", "from listed cross join range(2)")
    said = cli("build", "--home", home, expect=1).err
    assert "unchanged" in said and "Traceback" not in said
    checks = json.loads((home / "last_build.json").read_text())["checks"]
    failed = {check["check_name"]: check for check in checks if check["status"] in ("fail", "error")}
    assert failed.keys() == {
        *("span_gpu_time_is_in_the_hours", "span_gpu_time_is_billed"),
        *("idle_by_duration_runs", "philly_machines_has_its_grain"),
    }
    assert "jobs | VARCHAR | BIGINT" in failed["idle_by_duration_runs"]["observed"]
    assert (home / "warehouse.duckdb").read_bytes() == before
    assert "FAILED" in cli("status", "--home", home).out


def test_rows_lost_between_stages_fail_the_build(home, own_project):
    plant(own_project, "stg_philly__cluster_machine_list", "}}\n", "}} where machine_id != 'm1'\n")
    with pytest.raises(ChecksFailed, match=r"stg_philly__cluster_machine_list: .*should be 2\. The check found 1"):
        build(home)


@pytest.mark.usefixtures("without_dagster")
@pytest.mark.slow
def test_a_complete_source_is_compared_and_a_gap_only_warns(home, own_project):
    declared = own_project / "models" / "staging" / "helios" / "_helios__sources.yml"
    declared.write_text(declared.read_text().replace("rows: 3362981", "rows: 3").replace("rows: 724", "rows: 2"))
    plant(own_project, "int_helios__figures", "('Venus', 246708,", "('Venus', 3,")
    build(home)
    sql = "select ours, status from audit.published_figures where figure in ('Venus: jobs', 'Venus: gpu_jobs')"
    assert sorted(rows(home, sql)) == [(2, "differs"), (3, "match")]

    september = helios_folder(home / "september", HELIOS_LOG.replace("2020-04", "2020-09").replace("vcB", "vcA"))
    write_files(september, {"Venus/cluster_gpu_number.csv": HELIOS_CAPACITY.replace("2020-04", "2020-09")})
    replayed = "select ours, status from audit.published_figures where figure = 'Venus: sjf mean_completion_s'"
    assert rows(home, replayed) == [(None, "not_checked")]
    cli("build", "helios", "--from", september, "--studies", "--home", home)
    assert rows(home, replayed) == [((4800 + 7200) / 2, "differs")]
