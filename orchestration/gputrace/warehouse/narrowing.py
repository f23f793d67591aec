"""The DuckDB variables that narrow the raw views, models and tests to some slices. Unset, they narrow nothing.

dbt_project/macros/slices.sql and lake_views.py read them.
"""

from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager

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


def set_variables(*slices: Slice) -> str:
    return "".join(f"set variable {name} = {value};\n" for name, value in variables(slices).items())


@contextmanager
def narrowed(connection: duckdb.DuckDBPyConnection, *slices: Slice) -> Iterator[None]:
    connection.execute(set_variables(*slices))
    try:
        yield
    finally:
        connection.execute("".join(f"reset variable {name};" for name in variables(slices)))


def narrowed_to_readings(
    connection: duckdb.DuckDBPyConnection, source: str, condition: str
) -> AbstractContextManager[None]:
    """Make detail.gpu_minutes read only the lake files behind the rows of detail.span_hours that meet the condition."""
    found = connection.execute(
        f"""
        select distinct source_partition, day
        from detail.span_hours left join meta.source_slices using (source, source_partition)
        where source = {literal(source)} and source_partition is not null and {condition}
        """
    ).fetchall()
    slices = [Slice(source, name, "day", str(day)) if day else Slice(source, name) for name, day in found]
    return narrowed(connection, *slices)
