"""Writes one partition's Parquet files and keeps the account of its rows."""

from collections.abc import Callable, Iterable
from contextlib import closing
from pathlib import Path
from typing import Any

import pyarrow as pa
import pyarrow.parquet as pq

from gputrace.errors import GputraceError
from gputrace.home.catalog import REJECTS, TableCounts
from gputrace.home.layout import flush_to_disk
from gputrace.ingest.rows import Rows
from gputrace.ingest.schema import RawTable
from gputrace.parallel import read_ahead

ROW_GROUP_ROWS = 245_760
RAW_TEXT_CHARS = 2000
# A wrong file can have millions of bad rows; there is no need to read them all to refuse it.
EARLY_STOP_REJECTS = 200_000
REJECTS_SCHEMA = pa.schema(
    [
        ("table_name", pa.string()),
        ("file", pa.string()),
        ("line", pa.int64()),
        ("reason", pa.string()),
        ("raw_text", pa.string()),
        ("is_known_defect", pa.bool_()),
    ]
)


class PartitionWriter:
    """Call it from one thread; readers parse on `threads` others."""

    def __init__(self, folder: Path, tables: dict[str, RawTable], threads: int, max_rejects_pct: float) -> None:
        self.folder, self.tables, self.threads, self.max_rejects_pct = folder, tables, threads, max_rejects_pct
        self.counts: dict[str, TableCounts] = {}
        self.warnings: list[str] = []  # shown to the user and kept in audit.check_results
        self.facts: dict[str, Any] = {}  # kept in the manifest and in audit.loads.facts
        self.hide_names: Callable[[str], str] = str  # for an error that quotes a row, since errors are logged
        self._first_reject: dict[str, str] = {}
        self._files: dict[str, ParquetFile] = {}
        self._with_bad_bytes: set[str] = set()  # the files that have been warned about

    def count_file(self, table: str) -> None:
        self._counts(table).files += 1

    def note_input(self, name: str, sha256: str) -> None:
        """Remember a file that was read, for `cite`."""
        self.facts.setdefault("sha256", {})[name] = sha256

    def add(self, table: str, rows: Rows) -> None:
        """Store the good rows and account for all of them."""
        counts = self._counts(table)
        counts.read += rows.read
        counts.loaded += rows.table.num_rows
        counts.summarised += rows.summarised
        counts.rejected += len(rows.rejects)
        counts.known_defects += sum(reject.is_known_defect for reject in rows.rejects)
        self.store(table, rows.table)
        if rows.bad_bytes and rows.file not in self._with_bad_bytes:
            self._with_bad_bytes.add(rows.file)
            self.warnings.append(f"{rows.bad_bytes} Until then, each such byte is stored as a mark and its hex value.")
        if rows.rejects:
            self._store_rejects(table, rows)
        if counts.rejected - counts.known_defects > max(EARLY_STOP_REJECTS, counts.read * 0.9):
            self._check_reject_limit(table)

    def add_all(self, table: str, parts: Iterable[Rows]) -> None:
        """`add` each part, while another thread reads the next."""
        with closing(read_ahead(iter(parts))) as ready:
            for rows in ready:
                self.add(table, rows)

    def store(self, table: str, data: pa.Table) -> None:
        """Store rows with no accounting: the sums that stand for summarised rows. Absent columns are NULL."""
        self._counts(table).stored += data.num_rows
        if data.num_rows:
            schema = self.tables[table].arrow_schema
            columns = [data[f.name] if f.name in data.column_names else pa.nulls(len(data), f.type) for f in schema]
            self._files[table].write(pa.Table.from_arrays(columns, names=schema.names).cast(schema))

    def finished_file(self, table: str) -> Path:
        """For a reader that looks at its own rows. No more can be added to this table."""
        self._files[table].finish()
        return self._files[table].path

    def finish(self) -> None:
        for table in self.counts:
            self._check_reject_limit(table)
        for file in self._files.values():
            file.finish()

    def _counts(self, table: str) -> TableCounts:
        if table not in self.counts:
            self.counts[table] = TableCounts()
            self._files[table] = ParquetFile(self.folder / f"{table}.parquet", self.tables[table].arrow_schema)
        return self.counts[table]

    def _store_rejects(self, table: str, rows: Rows) -> None:
        rejects = sorted(rows.rejects, key=lambda reject: reject.line or 0)
        if first := next((reject for reject in rejects if not reject.is_known_defect), None):
            self._first_reject.setdefault(table, f"{rows.file}, line {first.line}: {self.hide_names(first.reason)}")
        if REJECTS not in self._files:
            self._files[REJECTS] = ParquetFile(self.folder / f"{REJECTS}.parquet", REJECTS_SCHEMA)
        lines, reasons, texts, known = zip(*rejects, strict=True)
        texts = tuple(text and text[:RAW_TEXT_CHARS] for text in texts)
        columns = [[table] * len(lines), [rows.file] * len(lines), lines, reasons, texts, known]
        self._files[REJECTS].write(pa.table(columns, schema=REJECTS_SCHEMA))

    def _check_reject_limit(self, table: str) -> None:
        counts = self.counts[table]
        bad = counts.rejected - counts.known_defects
        if bad * 100 > self.max_rejects_pct * counts.read:
            raise TooManyRejects(
                f"{bad:,} of {counts.read:,} rows of {table} ({bad / counts.read:.1%}) were rejected; the limit is "
                f"{self.max_rejects_pct:g}%. The first: {self._first_reject[table]}. "
                "Correct the file, or raise --max-rejects to load the rest.",
                table,
            )


class TooManyRejects(GputraceError):
    def __init__(self, message: str, table: str = "") -> None:
        super().__init__(message)
        self.table = table


class ParquetFile:
    """Gathers small batches into row groups large enough to scan quickly."""

    def __init__(self, path: Path, schema: pa.Schema) -> None:
        self.path = path
        # Measurements and line numbers rarely repeat, and building dictionaries of them is most of the writing time.
        text = [field.name for field in schema if pa.types.is_string(field.type)]
        lists = [f"{field.name}.list.element" for field in schema if pa.types.is_list(field.type)]
        steps = {f.name: "DELTA_BINARY_PACKED" for f in schema if f.name == "line" or pa.types.is_timestamp(f.type)}
        # Nothing filters on a measurement, so its minimum and maximum would be worked out for no one.
        whole = [field.name for field in schema if pa.types.is_integer(field.type)]
        self.writer = pq.ParquetWriter(
            path,
            schema,
            compression="zstd",
            compression_level=1,
            use_dictionary=text + lists,
            write_statistics=[*text, *steps, *whole],
            column_encoding=steps or None,
            write_batch_size=16_384,
        )
        self.waiting: list[pa.Table] = []
        self.waiting_rows = 0

    def write(self, data: pa.Table) -> None:
        self.waiting.append(data)
        self.waiting_rows += data.num_rows
        if self.waiting_rows >= ROW_GROUP_ROWS // 2 or len(self.waiting) >= 2000:
            self._flush()

    def finish(self) -> None:
        self._flush()
        self.writer.close()
        flush_to_disk(self.path)

    def _flush(self) -> None:
        if self.waiting:
            self.writer.write_table(pa.concat_tables(self.waiting), row_group_size=2 * ROW_GROUP_ROWS)
        self.waiting, self.waiting_rows = [], 0
