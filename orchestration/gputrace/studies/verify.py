"""Compares a recount of spans that are drawn from the lake with `marts.idle_fractions`."""

from itertools import chain, zip_longest
from random import Random

import duckdb

from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.ingest.recount import Counts, SpanRef
from gputrace.sources import get_source
from gputrace.warehouse.comparison import SPAN_COLUMNS, Comparison, Lake, compare, sources_with_telemetry
from gputrace.warehouse.connection import open_published


def verify(home: Home, catalog: Catalog, sample_size: int, seed: int = 0) -> list[Comparison]:
    """Sources take turns in the sample, so that a large one cannot crowd out the rest."""
    with open_published(home) as connection:
        by_source = [
            _compare(connection, source, _lake_files(home, catalog, source), sample_size, seed)
            for source in sources_with_telemetry(catalog)
        ]
    in_turns = [comparison for comparison in chain(*zip_longest(*by_source)) if comparison]
    # A difference that was seen is never cut from the sample.
    return sorted(in_turns, key=lambda comparison: comparison.matches)[:sample_size]


def _lake_files(home: Home, catalog: Catalog, source: str) -> Lake:
    lake: Lake = {}
    for partition in catalog.of(source):
        for table in partition.tables:
            lake.setdefault(table, []).append(home.root / partition.file(table))
    return lake


def _compare(connection: duckdb.DuckDBPyConnection, source: str, lake: Lake, size: int, seed: int) -> list[Comparison]:
    """Spans from the lake show what the warehouse lost. Some have no reading, so spans from the warehouse follow."""
    from_warehouse = connection.execute(
        f"select {SPAN_COLUMNS} from marts.idle_fractions where source = ?"
        " order by hash(job_key, span_number, ?) limit ?",
        [source, seed, size],
    ).fetchall()
    from_lake = get_source(source).sample_spans(lake, size, Random(seed))
    spans = list(dict.fromkeys([*from_lake, *(SpanRef(*row) for row in from_warehouse)]))
    if not spans:
        return []
    stored: dict[SpanRef, list[Counts]] = {}
    for row in connection.execute(
        f"select {SPAN_COLUMNS}, {', '.join(Counts._fields)} from marts.idle_fractions"
        " where source = ? and job_id in (select unnest(?))",
        [source, [span.job_id for span in spans]],
    ).fetchall():
        stored.setdefault(SpanRef(*row[:3]), []).append(Counts(*row[3:]))
    return compare(source, lake, spans, stored)
