"""The two files of samples."""

from collections.abc import Iterator

import pyarrow.compute as pc

from gputrace.errors import GputraceError
from gputrace.files.origin import Member
from gputrace.ingest.job_limits import outside_the_clock
from gputrace.ingest.rows import Rows
from gputrace.ingest.text.table import table_rows
from gputrace.ingest.writer import PartitionWriter
from gputrace.sources.genai import ZERO_S

MOST_PCT = 1000  # every file of the publisher's folder has the same three columns, and only the values differ


def read_rows(table: str, member: Member, writer: PartitionWriter) -> Iterator[Rows]:
    for rows in table_rows(member, writer.tables[table].file_columns, writer.threads):
        rows.reject_at(outside_the_clock(timestamp_anon=pc.subtract(rows.table["timestamp_anon"], ZERO_S)))
        if table == "pod_gpu_duty_cycle" and (pc.approximate_median(rows.table["value"]).as_py() or 0) > MOST_PCT:
            raise GputraceError(
                f"{member.label} does not hold percentages, so it is not the duty cycle. Give --from the folder with "
                "pod_gpu_duty_cycle_anon.tar.gz."
            )
        yield rows
