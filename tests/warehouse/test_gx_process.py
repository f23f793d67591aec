import psutil
import pytest
from duckdb import BinderException, connect

from gputrace.checks import gx, gx_process
from gputrace.errors import GputraceError
from gputrace.home.budget import Budget

ROWS = "select range as line, range::double as gpus, timestamp '2020-01-01' as seen from range(9)"
PLACE = {"stage": "raw", "source": "ours", "table_name": "jobs", "source_partition": "all"}
SUITE = [
    {"expect": "table_row_count_to_equal", "value": {"sql": "select 9"}},
    {"expect": "table_schema_to_match", "columns": {"line": "bigint"}},
    {"expect": "column_values_to_be_between", "column": "gpus", "max_value": 4, "severity": "fail"},
    {"expect": "column_values_to_be_between", "expression": "absent + 1", "max_value": 4, "name": "mistaken"},
    {"expect": "table_row_count_to_equal", "value": 0, "rows": "select 7 as line", "name": "listed"},
]


def test_the_second_process_gives_the_same_results_and_errors_and_its_death_is_no_pass(monkeypatch):
    monkeypatch.setattr(gx_process, "_has_gx", lambda: False)
    monkeypatch.setattr(Budget, "threads", 2)
    connection, others = connect(), set(psutil.Process().children())
    with gx_process.gx_started(Budget()):
        [process] = set(psutil.Process().children()) - others
        with pytest.raises(BinderException, match="absent"):
            gx_process.run_suite(connection, "select absent", SUITE[:1], **PLACE)
        results = gx_process.run_suite(connection, ROWS, SUITE, **PLACE)
        assert results == gx.run_suite(connection, ROWS, SUITE, **PLACE)
        assert [results[number].status for number in (0, 2, 3)] == ["pass", "fail", "error"]
        process.kill()
        with pytest.raises(GputraceError, match="Great Expectations has stopped"):
            gx_process.run_suite(connection, ROWS, SUITE, **PLACE)
    assert not process.is_running()
