"""One partition of Supercloud: a whole table, or a shard's GPU or CPU folder."""

from collections.abc import Iterable
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from gputrace.errors import GputraceError
from gputrace.files.origin import Member
from gputrace.home.layout import Home
from gputrace.ingest.rows import Rows
from gputrace.ingest.source import Task
from gputrace.ingest.text.table import table_rows
from gputrace.ingest.writer import PartitionWriter
from gputrace.parallel import ordered_map
from gputrace.progress import byte_progress, count_text
from gputrace.safe_text import printable
from gputrace.sources.supercloud import SOURCE
from gputrace.sources.supercloud.copies import Load
from gputrace.sources.supercloud.files import LABELS, LISTING, LOG, WHOLE_TABLES, File
from gputrace.sources.supercloud.read_batches import Batch, Batcher, parse_batch
from gputrace.sources.supercloud.read_log import checked_log
from gputrace.sources.supercloud.read_minutes import SERIES, MinuteMerger, partial_minutes
from gputrace.sources.supercloud.read_samples import read_samples

NO_ROWS = pa.table({})


def read_partition(task: Task, home: Home, writer: PartitionWriter) -> None:
    name, load = task.name, task.payload
    writer.facts |= load.facts
    if name.endswith(".samples"):
        read_samples(load, task.request.options["keep_samples"], home, writer)
    elif name == LISTING:
        writer.store(LISTING, _describe(load.files))
    elif name in WHOLE_TABLES:
        for member in load.copy.members(load.files, home):
            _read_table(name, member, writer)
        for shown, digest in load.digests.items():
            writer.note_input(shown, digest)
    else:
        _read_shard(name, load, home, writer)


def labelled_ids(members: Iterable[Member]) -> set[str]:
    columns = SOURCE.schema.tables[LABELS].file_columns
    blocks = (rows for member in members for rows in table_rows(member, columns))
    return {job for rows in blocks for job in rows.table["id_job"].to_pylist()}


def stored_values(file: Path, columns: list[str]) -> set[tuple[str, ...]]:
    """The distinct rows of a lake file's text columns, with an empty text for NULL."""
    table = pq.ParquetFile(file).read(columns)
    return set(zip(*(table[column].fill_null("").to_pylist() for column in columns), strict=True))


def _read_table(table: str, member: Member, writer: PartitionWriter) -> None:
    writer.count_file(table)
    finish = checked_log if table == LOG else lambda rows: rows
    for rows in table_rows(member, writer.tables[table].file_columns, writer.threads, finish):
        writer.add(table, rows)
    if table == LOG and not writer.counts[LOG].read:
        raise GputraceError(f"{member.label} holds no jobs. Download it again.")


def _read_shard(name: str, load: Load, home: Home, writer: PartitionWriter) -> None:
    folder = name.partition(".")[2]
    series, sums, described = SERIES[folder], f"{folder}_minutes", _describe(load.files)
    wanted = writer.tables[sums].arrow_schema.names
    merger = MinuteMerger(series)

    def reduce(batch: Batch) -> tuple[str, list[Rows], pa.Table | None]:
        """The batch's table, its rows to account for and, of a time series, the sums that replace them."""
        if batch.table != folder:
            return batch.table, parse_batch(batch, {}), None
        parsed = parse_batch(batch, series.limits)
        partials = partial_minutes(pa.concat_tables(rows.table for rows in parsed), series, wanted)
        return folder, [Rows(r.file, NO_ROWS, r.read, r.rejects, summarised=len(r.table)) for r in parsed], partials

    def with_names(rows: pa.Table) -> pa.Table:
        for column in {"id_job", "node"} - set(rows.column_names):
            rows = rows.append_column(column, described[column].take(rows["file_number"]))
        return rows

    for file in load.files:
        writer.count_file(str(file.table))
    writer.store(f"{folder}_files", described)
    writer.store(sums, NO_ROWS)
    with byte_progress(name, sum(file.size for file in load.files)) as advance:
        batcher = Batcher(writer.tables, advance)
        batches = batcher.batches(zip(load.files, load.copy.members(load.files, home), strict=True))
        for table, parsed, partials in ordered_map(reduce, batches, writer.threads):
            for rows in parsed:
                if rows.table.num_rows:
                    rows.table = with_names(rows.table)
                writer.add(table, rows)
            if partials and (minutes := merger.add(partials)):
                writer.store(sums, with_names(minutes))
    if minutes := merger.finish():
        writer.store(sums, with_names(minutes))
    if empty := batcher.empty_files:
        writer.warnings.append(f"no rows in {count_text(len(empty), 'empty file')}, such as {empty[0]}.")


def _describe(files: list[File]) -> pa.Table:
    return pa.table(
        {
            "file_number": pa.array(range(len(files)), pa.int32()),
            "file": [printable(file.name) for file in files],
            "table_name": [file.table for file in files],
            "shard": [file.shard for file in files],
            "id_job": [file.job_id for file in files],
            "node": pa.array([file.node and printable(file.node) for file in files], pa.string()),
            "bytes": [file.size for file in files],
        }
    )
