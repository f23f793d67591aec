"""Compares sampled rows of `marts.idle_fractions` with a recount from the lake."""

import math
from dataclasses import dataclass
from pathlib import Path

from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.ingest.recount import Counts, SpanRef
from gputrace.sources import get_source
from gputrace.warehouse.connection import open_published


@dataclass(frozen=True)
class Comparison:
    source: str
    span: SpanRef
    in_warehouse: Counts
    recounted: list[Counts]  # one for each job with that id

    @property
    def matches(self) -> bool:
        return any(all(map(_same, self.in_warehouse, candidate)) for candidate in self.recounted)


def verify(home: Home, sample_size: int, seed: int = 0) -> list[Comparison]:
    """Sources take turns in the sample, so that a large one cannot crowd out the rest."""
    catalog = Catalog.load(home)
    with open_published(home) as connection:
        rows = connection.execute(
            f"""
            with drawn as (
                select source, unnest(min_by(spans, hash(job_key, span_number, $seed), $size)) as span
                from marts.idle_fractions as spans group by source
            )
            select source, span.cluster, span.job_id, span.span_number, {", ".join(f"span.{n}" for n in Counts._fields)}
            from drawn
            order by row_number() over (partition by source order by hash(span.job_key, span.span_number, $seed)), 1
            limit $size
            """,
            {"seed": seed, "size": sample_size},
        ).fetchall()
    comparisons = []
    for source in sorted({row[0] for row in rows}):
        sample = [(SpanRef(*row[1:4]), Counts(*row[4:])) for row in rows if row[0] == source]
        lake: dict[str, list[Path]] = {}
        for partition in catalog.of(source):
            for table in partition.tables:
                lake.setdefault(table, []).append(home.root / partition.file(table))
        recounted = get_source(source).recount(lake, [span for span, _ in sample])
        comparisons += [Comparison(source, span, counts, recounted.get(span, [])) for span, counts in sample]
    return comparisons


def _same(ours: float | None, recounted: float | None) -> bool:
    if ours is None or recounted is None:
        return ours is recounted
    return math.isclose(ours, recounted, rel_tol=1e-9, abs_tol=1e-9)
