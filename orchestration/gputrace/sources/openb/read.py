"""The pod list and the node list."""

from collections.abc import Iterator

from gputrace.files.origin import Member
from gputrace.ingest.job_limits import beyond_limits, outside_the_clock
from gputrace.ingest.rows import Rows
from gputrace.ingest.text.table import table_rows
from gputrace.ingest.writer import PartitionWriter
from gputrace.sources.openb import FULL_LISTS

TIMES = ("creation_time", "scheduled_time", "deletion_time")


def read_rows(table: str, member: Member, writer: PartitionWriter) -> Iterator[Rows]:
    columns = writer.tables[table].file_columns
    if table != "pod_list":
        return table_rows(member, columns, writer.threads)
    # Several of the other lists have as many rows as the real one, so only the name keeps them from passing for it.
    if member.stem.startswith("openb_pod_list_") and not member.stem.startswith(FULL_LISTS[table]):
        writer.facts["resampled"] = member.stem
    return table_rows(member, columns, writer.threads, _checked)


def _checked(rows: Rows) -> Rows:
    pods = rows.table
    rows.reject_at(outside_the_clock(**{name: pods[name] for name in TIMES}) | beyond_limits(gpus=pods["num_gpu"]))
    return rows
