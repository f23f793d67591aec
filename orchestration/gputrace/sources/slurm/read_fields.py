"""Fields that are read as text first, because they need tidying before they have a type."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from gputrace.ingest.rows import Rows
from gputrace.ingest.schema import Column
from gputrace.ingest.text.dates import STATED_OFFSET
from gputrace.ingest.text.values import Converter

NO_TEXT = pa.scalar(None, pa.string())


def as_text(columns: Sequence[Column]) -> list[Column]:
    return [replace(column, data_type="varchar", required=False) for column in columns]


def give_types(rows: Rows, columns: Iterable[Column], converter: Converter) -> None:
    texts = {column: rows.table[column.name].combine_chunks() for column in columns}
    for column, values in texts.items():
        converter.learn(values, column)
    reasons: dict[int, str] = {}
    for column, values in texts.items():
        typed, bad = converter.convert(values, column)
        rows.set(column.name, typed)
        if column.data_type == "timestamp":  # --timezone must not move a time that states its own offset
            rows.set(f"{column.name}_is_utc", matches(values, STATED_OFFSET))
        reasons = bad | reasons
    rows.reject_at(reasons)


def derive(rows: Rows, name: str, source: str, parse: Callable[[str], Any], arrow_type: pa.DataType) -> None:
    """Set a column by parsing each distinct text of another once. A ValueError rejects the rows that have it."""
    distinct = rows.table[source].combine_chunks().dictionary_encode()
    values, reasons = [], {}
    for index, text in enumerate(distinct.dictionary.to_pylist()):
        try:
            values.append(parse(text))
        except ValueError as error:
            values.append(None)
            reasons[index] = f"{source} {text[:60]!r} {error}"
    rows.set(name, pa.array(values, arrow_type).take(distinct.indices))
    if reasons:
        bad = pc.indices_nonzero(pc.is_in(distinct.indices, pa.array(list(reasons), pa.int32()))).to_pylist()
        rows.reject_at({row: reasons[distinct.indices[row].as_py()] for row in bad})


def matches(texts: pa.Array, pattern: str) -> pa.Array:
    return pc.fill_null(pc.match_substring_regex(texts, pattern, ignore_case=True), False)
