"""The one file of instances."""

from collections.abc import Iterator

from gputrace.files.origin import Member
from gputrace.ingest.job_limits import beyond_limits, outside_the_clock
from gputrace.ingest.rows import Rows
from gputrace.ingest.text.table import table_rows
from gputrace.ingest.writer import PartitionWriter

TIMES = ("creation_time", "scheduled_time", "deletion_time")


def read_rows(table: str, member: Member, writer: PartitionWriter) -> Iterator[Rows]:
    return table_rows(member, writer.tables[table].file_columns, writer.threads, _checked)


def _checked(rows: Rows) -> Rows:
    times = {name: rows.table[name] for name in TIMES}
    rows.reject_at(outside_the_clock(**times) | beyond_limits(gpus=rows.table["gpu_request"]))
    return rows
