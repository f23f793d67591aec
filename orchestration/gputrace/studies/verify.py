"""Compares a recount of spans that are drawn from the lake with `marts.idle_fractions`."""

import math
from dataclasses import dataclass
from itertools import chain, zip_longest
from pathlib import Path
from random import Random

import duckdb

from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.ingest.recount import Counts, SpanRef
from gputrace.sources import get_source
from gputrace.warehouse.connection import open_published

# A pod of a trace that is published by the hour has no span number, and may be in several clusters.
SPAN_COLUMNS = "if(span_number is null, null, cluster), job_id, span_number"


@dataclass(frozen=True)
class Comparison:
    source: str
    span: SpanRef
    in_warehouse: Counts | None
    recounted: Counts | None

    @property
    def matches(self) -> bool:
        return bool(self.in_warehouse and self.recounted and all(map(_same, self.in_warehouse, self.recounted)))


def sources_with_telemetry(catalog: Catalog) -> list[str]:
    return sorted(
        {
            partition.source
            for partition in catalog.partitions.values()
            for table, counts in partition.tables.items()
            if counts.stored and table in _telemetry_tables(partition.source)
        }
    )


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


def _telemetry_tables(source: str) -> tuple[str | None, ...]:
    return get_source(source).telemetry_table, *get_source(source).other_telemetry_tables


def _lake_files(home: Home, catalog: Catalog, source: str) -> dict[str, list[Path]]:
    lake: dict[str, list[Path]] = {}
    for partition in catalog.of(source):
        for table in partition.tables:
            lake.setdefault(table, []).append(home.root / partition.file(table))
    return lake


def _compare(
    connection: duckdb.DuckDBPyConnection, source: str, lake: dict[str, list[Path]], size: int, seed: int
) -> list[Comparison]:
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
    recounted = get_source(source).recount(lake, spans)
    comparisons = []
    for span in spans:  # an id may name several jobs, which are paired in the order of their counts
        observed = [counts for counts in recounted.get(span, []) if counts.observed_gpu_minutes]
        pairs = zip_longest(sorted(stored.get(span, []), key=_order), sorted(observed, key=_order))
        comparisons += [Comparison(source, span, *pair) for pair in pairs]
    return comparisons


def _order(counts: Counts) -> list[float]:
    return [count or 0 for count in counts]


def _same(ours: float | None, recounted: float | None) -> bool:
    if ours is None or recounted is None:
        return ours is recounted
    return math.isclose(ours, recounted, rel_tol=1e-9, abs_tol=1e-9)
