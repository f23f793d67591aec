"""The six tables, which have no header."""

from collections.abc import Iterator

import pyarrow.compute as pc

from gputrace.files.origin import Member
from gputrace.ingest.job_limits import beyond_limits, outside_the_clock
from gputrace.ingest.rows import Rows
from gputrace.ingest.text.table import HeaderlessTable, table_rows
from gputrace.ingest.writer import PartitionWriter

TIMES = ("start_time", "end_time")


def read_rows(table: str, member: Member, writer: PartitionWriter) -> Iterator[Rows]:
    return table_rows(member, writer.tables[table].file_columns, writer.threads, _checked, HeaderlessTable)


def _checked(rows: Rows) -> Rows:
    names = rows.table.column_names
    rows.reject_at(outside_the_clock(**{name: rows.table[name] for name in TIMES if name in names}))
    if "plan_gpu" in names:
        gpus = pc.divide(pc.multiply(rows.table["inst_num"], rows.table["plan_gpu"]), 100)
        rows.reject_at(beyond_limits(gpus=gpus))
    return rows
