"""The DuckDB variables that narrow the raw views, models and tests to some slices. Unset, they narrow nothing.

dbt_project/macros/slices.sql and lake_views.py read them.
"""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager

import duckdb

from gputrace.ingest.slices import ALL, Slice
from gputrace.sql import literal, text_list


def variables(slices: Sequence[Slice]) -> dict[str, str]:
    """Each variable's value, in SQL. No slices at all select no rows."""
    sources, names = sorted({piece.source for piece in slices}), sorted({piece.name for piece in slices})
    values = {}
    if ALL not in sources:
        values["gputrace_sources"] = text_list(sources)
    if ALL not in names:
        values["gputrace_slices"] = text_list(names)
    if days := [piece.day for piece in slices if piece.day]:
        values["gputrace_first_day"] = f"date {literal(str(min(days)))}"
        values["gputrace_last_day"] = f"date {literal(str(max(days)))}"
    return values


def set_variables(piece: Slice) -> str:
    return "".join(f"set variable {name} = {value};\n" for name, value in variables([piece]).items())


@contextmanager
def narrowed(connection: duckdb.DuckDBPyConnection, piece: Slice) -> Iterator[None]:
    connection.execute(set_variables(piece))
    try:
        yield
    finally:
        connection.execute("".join(f"reset variable {name};" for name in variables([piece])))
