"""Deleting slices, and the check that a model writes only the slices that it was asked for."""

import duckdb
import pytest

from gputrace.checks.results import ChecksFailed
from gputrace.ingest.slices import Slice
from gputrace.warehouse.graph import Node
from gputrace.warehouse.sliced_tables import check_stays_inside, count_rows_outside, delete_slices
from support.homes import build

NODE = Node("t", "t", "table", "main", "t", None, True, [], "", "", [], {}, "", "", "t.sql", ("day",), True)
DAY = Slice("a", "day-1", "day", "1")


@pytest.fixture
def connection():
    with duckdb.connect() as opened:
        rows = "('a', 'day-1'), ('a', 'day-2'), ('b', 'day-1'), ('c', 'day-1'), ('c', 'all')"
        yield opened.execute(f"create table t as from (values {rows}) as rows(source, source_partition)")


def test_only_the_named_slices_are_deleted(connection):
    delete_slices(connection, NODE, [])
    delete_slices(connection, NODE, [DAY.id, Slice("c").id])
    assert connection.execute("from t order by all").fetchall() == [("a", "day-2"), ("b", "day-1")]


@pytest.mark.parametrize(
    ("slices", "row", "is_stray"),
    [
        ([DAY], ("a", "day-1"), False),
        ([Slice("a")], ("a", "day-9"), False),
        ([DAY], ("a", "day-2"), True),
        ([DAY], ("b", "day-1"), True),
        ([DAY], ("a", "all"), True),
        ([DAY], (None, None), True),
        ([], ("a", "day-1"), True),
    ],
)
def test_a_row_of_another_slice_fails_the_check(connection, slices, row, is_stray):
    before = count_rows_outside(connection, NODE, slices)
    connection.execute("insert into t values (?, ?)", row)
    assert any(result.stops_build for result in check_stays_inside(connection, NODE, slices, before)) == is_stray


@pytest.mark.slow
def test_a_planted_model_that_writes_outside_its_slice_fails_the_build(home, own_project):
    """Only Philly's rows are asked for again, and the model reads the jobs of every source."""
    planted = own_project / "models" / "intermediate" / "shared" / "int_planted.sql"
    planted.write_text(
        "{{ config(materialized='incremental', meta={'slice_by': 'source'}) }}\n"
        "select source, job_key from {{ ref('jobs') }}"
    )
    build(home)
    before, log = (home / "warehouse.duckdb").read_bytes(), home / "input" / "philly" / "cluster_job_log"
    log.write_text(log.read_text() + "\n")
    with pytest.raises(ChecksFailed) as caught:
        build(home)
    assert [(r.source, r.check_name) for r in caught.value.results if r.stops_build] == [
        ("philly", "int_planted_stays_in_its_slices")
    ]
    assert (home / "warehouse.duckdb").read_bytes() == before
