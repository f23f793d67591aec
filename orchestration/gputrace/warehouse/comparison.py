"""Compares the counts in `marts.idle_fractions` with a source's independent recount from the lake."""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path

from gputrace.home.catalog import Catalog, Partition
from gputrace.ingest.recount import Counts, SpanRef
from gputrace.sources import get_source

Lake = dict[str, list[Path]]  # the Parquet files of each raw table
# In an hourly trace, a pod has no span number and may appear in several clusters, so only its id identifies it.
SPAN_COLUMNS = "if(span_number is null, null, cluster) as cluster, job_id, span_number"


@dataclass(frozen=True)
class Comparison:
    source: str
    span: SpanRef
    in_warehouse: Counts | None
    recounted: Counts | None

    @property
    def matches(self) -> bool:
        return self.matches_within(1e-9)

    def matches_within(self, minutes: float) -> bool:
        if not self.in_warehouse or not self.recounted:
            return False
        return all(_same(*pair, minutes) for pair in zip(self.in_warehouse, self.recounted, strict=True))


def telemetry_partitions(catalog: Catalog, source: str) -> list[Partition]:
    tables = get_source(source).telemetry_table, *get_source(source).other_telemetry_tables
    return [p for p in catalog.of(source) if any(table in p.tables and p.tables[table].stored for table in tables)]


def sources_with_telemetry(catalog: Catalog) -> list[str]:
    return [source for source in sorted(catalog.sources) if telemetry_partitions(catalog, source)]


def compare(source: str, lake: Lake, spans: list[SpanRef], stored: Mapping[SpanRef, list[Counts]]) -> list[Comparison]:
    recounted = get_source(source).recount(lake, spans)
    comparisons = []
    for span in spans:  # several jobs may share an id, so both sides are sorted by their counts and then paired
        pairs = zip_longest(_observed(stored.get(span, [])), _observed(recounted.get(span, [])))
        comparisons += [Comparison(source, span, *pair) for pair in pairs]
    return comparisons


def _observed(candidates: list[Counts]) -> list[Counts]:
    observed = [counts for counts in candidates if counts.observed_gpu_minutes]
    return sorted(observed, key=lambda counts: [count or 0 for count in counts])


def _same(ours: float | None, recounted: float | None, minutes: float) -> bool:
    if ours is None or recounted is None:
        return ours is recounted
    return math.isclose(ours, recounted, rel_tol=1e-9, abs_tol=minutes)
