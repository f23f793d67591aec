"""Draws the spans that a build recounts: a few short ones, all with readings in one slice."""

from collections import defaultdict
from dataclasses import dataclass

import duckdb

from gputrace.ingest.recount import Counts, SpanRef
from gputrace.ingest.slices import Kind, Slicing
from gputrace.sql import literal
from gputrace.warehouse.comparison import SPAN_COLUMNS
from gputrace.warehouse.connection import fetch

SPANS_OF_A_KIND = 4
SHORT_READINGS = 2_000  # spans with at most this many readings are drawn first
ENOUGH_READINGS = 20_000
TOO_MANY_READINGS = 500_000  # a span with more than this in one slice is never drawn
IS_SAMPLED = "job_key in (select unnest($keys::ubigint[]))"

# Each query below gives a source's counts by span and slice. A span may have several rows.
# `is_mixed` marks a machine with idle and busy GPUs at once. Only such a span tests the rule that every GPU is idle.
BY_THE_MINUTE = """
    select
        job_key, span_number, source_partition, observed_gpu_minutes, idle_gpu_minutes,
        bit_count(observed_minute_bits)::integer as observed_machine_minutes,
        bit_count(idle_minute_bits)::integer as idle_machine_minutes,
        observed_gpu_minutes as readings, idle_gpu_minutes != gpus * idle_machine_minutes as is_mixed
    from intermediate.int_telemetry_hours where source = {literal}
"""
BY_THE_HOUR = """
    select
        job_key, null::integer as span_number, source_partition,
        60 * observed_gpu_hours as observed_gpu_minutes, 60 * idle_gpu_hours as idle_gpu_minutes,
        0 as observed_machine_minutes, 0 as idle_machine_minutes,
        24 as readings, idle_gpu_hours > 0 and idle_gpu_hours < observed_gpu_hours as is_mixed
    from intermediate.int_{source}__pod_totals where observed_gpu_hours > 0
"""
BY_THE_SPAN = """
    select *, 'all' as source_partition, 1 as readings, idle_fraction > 0 and idle_fraction < 1 as is_mixed
    from marts.idle_fractions where source = {literal}
"""


@dataclass(frozen=True)
class Sample:
    counts: dict[SpanRef, list[Counts]]  # the draft's counts, without the readings of other days
    parts: set[str]  # the slices that hold the spans' jobs and these readings


class Sampler:
    def __init__(
        self, connection: duckdb.DuckDBPyConnection, source: str, slicing: Slicing, counts_sql: str, seed: str
    ) -> None:
        self.kinds = {name: piece.kind for name, piece in slicing.slices.items()}
        self.connection, self.source, self.seed = connection, source, seed
        self.pieces = counts_sql.format(source=source, literal=literal(source))

    def parts(self, candidates: list[str]) -> list[str]:
        """Choose one slice of each kind that has readings, such as one day and one group of job ids."""
        sql = f"""
            select source_partition from ({self.pieces}) where source_partition in (select unnest(?))
            group by source_partition order by bool_or(is_mixed) desc, hash(source_partition, ?)
        """
        chosen: dict[Kind, str] = {}
        if candidates:
            for part in fetch(self.connection, sql, candidates, self.seed)["source_partition"].to_pylist():
                chosen.setdefault(self.kinds.get(part, "source"), part)
        return sorted(chosen.values())

    def draw(self, part: str) -> Sample:
        spans = self._spans(part)
        if not spans:
            return Sample({}, set())
        found = self._rows(
            f"select job_key, {SPAN_COLUMNS}, {', '.join(Counts._fields)} from marts.idle_fractions"
            " where source = $source and job_id in (select unnest($ids))",
            source=self.source,
            ids=[span.job_id for span in spans],
        )
        rows = {(row[0], row[3]): row[1:] for row in found if SpanRef(*row[1:4]) in spans}
        counts = {key: Counts(*row[3:]) for key, row in rows.items()}
        keys, parts = [job_key for job_key, _ in rows], {part}
        for job_key, number, other, *theirs in self._rows(
            f"select job_key, span_number, source_partition, {', '.join(f'sum({name})' for name in Counts._fields)}"
            f" from ({self.pieces}) where {IS_SAMPLED} and source_partition != $part group by all",
            keys=keys,
            part=part,
        ):
            if (job_key, number) not in counts:
                continue
            # Days never overlap, so other days can be subtracted. Shards may, so the recount must read them all.
            if self.kinds.get(other) == "day":
                counts[job_key, number] = Counts._make(map(_less, counts[job_key, number], theirs))
            else:
                parts.add(other)
        if "job_group" in self.kinds.values():
            sql = f"select distinct source_partition from marts.job_spans where {IS_SAMPLED}"
            parts.update(own for (own,) in self._rows(sql, keys=keys))
        by_span: dict[SpanRef, list[Counts]] = defaultdict(list)
        for key, row in rows.items():
            by_span[SpanRef(*row[:3])].append(counts[key])
        return Sample(by_span, parts)

    def _spans(self, part: str) -> list[SpanRef]:
        """Draw mixed, idle and busy spans in turn, until the sample has enough readings."""
        sql = f"""
            with spans as (
                select
                    job_key, span_number, sum(readings)::bigint as size,
                    case when bool_or(is_mixed) then 0 when sum(idle_gpu_minutes) > 0 then 1 else 2 end as kind
                from ({self.pieces}) where source_partition = $part
                group by job_key, span_number having size <= {TOO_MANY_READINGS}
            ),
            drawn as (
                select *, row_number() over (
                    partition by kind order by greatest(size, {SHORT_READINGS}), hash(job_key, span_number, $seed)
                ) as turn
                from spans qualify turn <= {SPANS_OF_A_KIND}
            )
            select turn, kind, size, {SPAN_COLUMNS}
            from (select * rename (span_number as number) from drawn) as drawn
            inner join marts.idle_fractions as idle
                on drawn.job_key = idle.job_key and drawn.number is not distinct from idle.span_number
        """
        spans: list[SpanRef] = []
        readings = 0
        for _, _, size, *span in sorted(self._rows(sql, part=part, seed=self.seed), key=lambda row: row[:2]):
            if not spans or readings + size <= ENOUGH_READINGS:
                spans.append(SpanRef(*span))
                readings += size
        return spans

    def _rows(self, sql: str, **parameters: object) -> list[tuple]:
        return self.connection.execute(sql, parameters).fetchall()


def _less(total: float | None, part: float | None) -> float | None:
    return None if total is None else round(total - (part or 0), 7)
