"""A Parquet file in batches, and its columns in the declared types, whatever types the file has."""

import json
import math
from collections.abc import Iterable, Iterator
from typing import IO

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from gputrace.errors import GputraceError
from gputrace.files.origin import check_file_type
from gputrace.ingest.rows import Rows
from gputrace.ingest.schema import Column, RawTable
from gputrace.ingest.text.values import parse_distinct

BATCH_ROWS = 131_072
# Text that the file stores in fewer bytes a row is read as a dictionary, which is several times faster.
REPETITIVE_TEXT_BYTES = 8
NOT_CONVERTIBLE = (pa.ArrowInvalid, pa.ArrowNotImplementedError)


def batches(file: IO[bytes], label: str, table: RawTable, warnings: list[str]) -> Iterator[Rows]:
    """The declared columns, still in the file's types, with `line` counting its rows from 1."""
    check_file_type(file.read(512), label)
    try:
        metadata = pq.read_metadata(file)
        names = _declared_names(metadata.schema.to_arrow_schema().names, label, table, warnings)
        reader = pq.ParquetFile(
            file,
            metadata=metadata,
            read_dictionary=_repetitive_text(metadata),
            buffer_size=1 << 20,
            pre_buffer=False,
            page_checksum_verification=True,
        )
        done = 0
        for batch in reader.iter_batches(BATCH_ROWS, columns=list(names), use_threads=False):
            data = pa.table({name: batch[found] for found, name in names.items()})
            yield _numbered(data, label, done)
            done += batch.num_rows
        if done != metadata.num_rows:
            raise pa.ArrowInvalid(f"{done:,} of its {metadata.num_rows:,} rows could be read")
    except (pa.ArrowException, OSError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        raise GputraceError(
            f"{label} is cut short, damaged or not a Parquet file ({str(error).strip()}). Download or copy it again."
        ) from error


def conform(rows: Rows, columns: Iterable[Column]) -> None:
    """Give these columns their declared types, and reject the rows that cannot have them."""
    for column in columns:
        if column.name not in rows.table.column_names:
            rows.set(column.name, pa.nulls(rows.table.num_rows, column.arrow_type))
        values = rows.table[column.name]
        is_label = column.data_type == "varchar" and values.type == pa.dictionary(pa.int32(), pa.string())
        if values.type != column.arrow_type and not is_label:
            _convert(rows, column)
        if column.data_type == "double" and not math.isfinite(pc.sum(rows.table[column.name]).as_py() or 0):
            values = rows.table[column.name]
            rows.set(column.name, pc.if_else(pc.is_nan(values), None, values))
            rows.reject(pc.is_inf(values), f"{column.name} is infinite")
        if column.required and rows.table[column.name].null_count:
            rows.reject(pc.is_null(rows.table[column.name]), f"{column.name} is empty")


def _repetitive_text(metadata: pq.FileMetaData) -> list[str]:
    if not metadata.num_row_groups:
        return []
    chunks = map(metadata.row_group(0).column, range(metadata.num_columns))
    return [
        chunk.path_in_schema
        for chunk in chunks
        if chunk.physical_type == "BYTE_ARRAY"
        and chunk.total_uncompressed_size < REPETITIVE_TEXT_BYTES * chunk.num_values
    ]


def _numbered(data: pa.Table, label: str, done: int) -> Rows:
    def raw_text(line: int) -> str:
        return json.dumps(data.slice(line - done - 1, 1).to_pylist()[0], default=str)

    lines = pa.array(np.arange(done + 1, done + 1 + data.num_rows))
    return Rows(label, data.append_column("line", lines), data.num_rows, raw_text=raw_text)


def _declared_names(found: list[str], label: str, table: RawTable, warnings: list[str]) -> dict[str, str]:
    declared = {column.name for column in table.file_columns}
    names = {name: name.strip().lower() for name in found if name.strip().lower() in declared}
    if len(set(names.values())) < sum(name in names for name in found):
        raise GputraceError(f"{label} has two columns of one name. Remove one of them.")
    absent = [column for column in table.file_columns if column.name not in names.values()]
    if needed := [column.name for column in absent if not column.optional]:
        raise GputraceError(
            f"{label} lacks the columns {', '.join(needed)} of {table.name}; it has {', '.join(found[:30])}. "
            "Use the publisher's file."
        )
    if absent:
        warnings.append(f"{label} lacks {', '.join(column.name for column in absent)}, which are loaded as NULL.")
    return names


def _convert(rows: Rows, column: Column) -> None:
    values = rows.table[column.name].combine_chunks()
    if pa.types.is_dictionary(values.type):
        values = values.dictionary_decode()
    try:
        # Unsafe only in that a byte count beyond 2^53 is rounded.
        rows.set(column.name, values.cast(column.arrow_type, safe=column.data_type != "double"))
        return
    except NOT_CONVERTIBLE as error:
        if values.type not in (pa.string(), pa.large_string(), pa.binary(), pa.large_binary()):
            raise GputraceError(
                f"{rows.file}: {column.name} has the type {values.type}, which cannot be read as {column.data_type}. "
                "Use the publisher's file."
            ) from error

    def parse(text: str | bytes | None) -> object:
        try:
            return pa.scalar((text or "").strip() or None, values.type).cast(column.arrow_type).as_py()
        except NOT_CONVERTIBLE:
            raise ValueError(f"{column.name} cannot be read as {column.data_type}") from None

    converted, reasons = parse_distinct(values, parse, column.arrow_type)
    rows.set(column.name, converted)
    rows.reject_at(reasons)
