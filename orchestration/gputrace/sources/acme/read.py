"""The job log of Seren or Kalos."""

from collections.abc import Iterator
from functools import partial

import pyarrow.compute as pc

from gputrace.files.origin import Member
from gputrace.ingest.job_limits import beyond_limits
from gputrace.ingest.rows import Rows
from gputrace.ingest.text.table import TextTable
from gputrace.ingest.writer import PartitionWriter

KALOS_COLUMNS = {"mem_per_pod_gb", "shared_mem_per_pod", "fail_time", "stop_time"}


def read_rows(table: str, member: Member, writer: PartitionWriter) -> Iterator[Rows]:
    with member.open() as stream:
        text = TextTable(stream, member.label, writer.tables[table].file_columns)
        named = [cluster for cluster in ("Seren", "Kalos") if cluster.lower() in member.stem]
        by_header = "Kalos" if KALOS_COLUMNS & text.header.places.keys() else "Seren"
        yield from text.read(partial(_finish, named[0] if len(named) == 1 else by_header), writer.threads)


def _finish(cluster: str, rows: Rows) -> Rows:
    rows.set("cluster", cluster)
    jobs = rows.table
    run_s = pc.seconds_between(jobs["start_time"], jobs["end_time"])
    wait_s = pc.seconds_between(jobs["submit_time"], jobs["start_time"])
    rows.reject_at(beyond_limits(run_s=run_s, wait_s=wait_s, gpus=jobs["gpu_num"], nodes=jobs["node_num"]))
    return rows
