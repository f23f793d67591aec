"""A pass over a large raw table costs seconds for each day or shard, so a new one must be a decision."""

import re
from collections import Counter
from pathlib import Path

import duckdb

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.home.layout import Home
from gputrace.sources import get_source
from support.homes import finish

# How often DuckDB reads a file of each table in a first build: for its raw suite, the models, and their tests and
# suites. Before you raise a number, see whether a stored model has what you need, and run the benchmark of that source.
SCANS = {
    ("philly", "cluster_gpu_util"): 10,
    ("philly", "cluster_cpu_util"): 5,
    ("philly", "cluster_mem_util"): 5,
    ("helios", "cluster_log"): 21,
    ("alibaba", "pod_hourly"): 17,
    ("alibaba", "pod_hourly_cpu_sums"): 1,
    ("alibaba", "job_execution_summary"): 15,
    ("supercloud", "gpu_minutes"): 20,
    ("slurm", "sacct"): 8,
}


def test_each_large_raw_table_is_scanned_no_more_often_than_was_decided(tmp_path, monkeypatch):
    connect, logs = duckdb.connect, tmp_path / "logs"

    def connect_with_a_log(*arguments, **named):
        connection = connect(*arguments, **named)
        connection.execute(f"call enable_logging('PhysicalOperator', storage_path = '{logs}', storage_buffer_size = 0)")
        return connection

    monkeypatch.setattr(duckdb, "connect", connect_with_a_log)
    with Build.open(Home.locate(tmp_path / "home"), Settings()) as opened:
        for name in dict.fromkeys(source for source, _ in SCANS):
            requests = get_source(name).write_sample(opened.home.root / "samples", 0.05, 0)
            opened.ingest(name, opened.plan_sample(name, requests))
        finish(opened)
    found = scans_by_table(connect().read_csv(logs / "duckdb_log_entries.csv")["message"].fetchall())
    assert {(source, table): found[table] for source, table in SCANS} == SCANS


def scans_by_table(messages):
    """The most for any one file, before and after it entered the lake. Counting rows reads no column, so is no scan."""
    reads = Counter(
        Path(match[1])
        for (message,) in messages
        if "Projections=''" not in message and (match := re.search(r"ReadRowGroup.*file=(.+), row_group_id=0", message))
    )
    pending, in_lake = Counter(), Counter()
    for file, count in reads.items():
        most = pending if file.parent.name.startswith("pending-") else in_lake
        most[file.stem] = max(most[file.stem], count)
    return pending + in_lake
