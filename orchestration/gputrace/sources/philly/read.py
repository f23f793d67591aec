"""Philly's five files."""

from collections.abc import Iterable
from typing import IO

from gputrace.errors import GputraceError
from gputrace.files.origin import Member
from gputrace.ingest.rows import Rows
from gputrace.ingest.source import Request
from gputrace.ingest.text.table import TextTable
from gputrace.ingest.writer import PartitionWriter
from gputrace.sources.philly.read_jobs import job_rows
from gputrace.sources.philly.read_telemetry import GpuTable, TelemetryTable


def read_members(members: Iterable[tuple[str, Member]], request: Request, writer: PartitionWriter) -> None:
    seen: dict[str, str] = {}
    for table, member in members:
        if seen.setdefault(table, member.name) != member.name:
            raise GputraceError(f"{seen[table]} and {member.name} are both {table}. Give --from one copy of the trace.")
        writer.count_file(table)
        with member.open() as stream:
            writer.add_all(table, _rows(table, stream, member.label, writer))
    if not writer.counts["cluster_job_log"].read:
        raise GputraceError(f"{seen['cluster_job_log']} holds no jobs. Download it again.")


def _rows(table: str, stream: IO[bytes], label: str, writer: PartitionWriter) -> Iterable[Rows]:
    if table == "cluster_job_log":
        return job_rows(stream, label, writer.tables[table].arrow_schema)
    if table == "cluster_machine_list":
        return TextTable(stream, label, writer.tables[table].file_columns).read(_without_totals)
    reader = GpuTable if table == "cluster_gpu_util" else TelemetryTable
    return reader(stream, label, writer.tables[table].file_columns).read(lambda rows: rows, writer.threads)


def _without_totals(rows: Rows) -> Rows:
    rows.reject_totals("machine_id", "a machine")
    return rows
