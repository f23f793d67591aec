"""A cluster's held, observed and idle time between any two moments, from marts.gpu_allocations."""

from collections.abc import Iterable
from datetime import datetime, timedelta
from itertools import pairwise

import duckdb

from gputrace.progress import warn
from gputrace.reports.cluster import OWN, Cluster
from gputrace.reports.period import Period
from gputrace.warehouse.narrowing import narrowed_to_readings
from gputrace.window import EPOCH

HOUR = timedelta(hours=1)
TABLE = "temp.usage"
READINGS = """
    create or replace temp table readings as
    select job_key, span_number, machine_id, make_timestamp(trace_hour * 3600000000) as starts_at,
        observed_gpu_hours, idle_gpu_hours, gpu_util_pct, shared_idle_hours
    from detail.span_hours
    where source = $source and trace_hour between $first_hour and $last_hour
        and not list_contains($cut_hours::bigint[], trace_hour)
"""
# In an hour that an edge cuts, each minute goes to its own side. The minute in which a span ends weighs less.
MINUTES = """
    insert into readings by name
    select job_key, span_number, machine_id, starts_at, gpu_util_pct,
        if(gpu_util_pct is null, null, hours) as observed_gpu_hours,
        (gpu_util_pct = 0)::integer * hours as idle_gpu_hours,
        is_shared_idle::integer * hours as shared_idle_hours
    from (
        select minutes.*, least(epoch(spans.ended_at - starts_at), 60) / 3600 as hours
        from (
            select job_key, span_number, machine_id, minute_start as starts_at, gpu_util_pct
            from detail.gpu_minutes where source = $source and trace_minute between $hour * 60 and $hour * 60 + 59
            union all by name
            select job_key, span_number, machine_id, make_timestamp(($hour * 60 + range) * 60000000) as starts_at,
                (shared_idle_minute_bits >> range) & 1 = 1 as is_shared_idle
            from detail.span_hours, range(60)
            where source = $source and trace_hour = $hour and shared_idle_hours is not null
        ) as minutes
        join marts.job_spans as spans using (job_key, span_number)
    )
"""
USAGE = f"""
    create or replace temp table usage as
    with pieces as (select unnest($starts::timestamp[]) as piece_start, unnest($ends::timestamp[]) as piece_end),
    held as (
        select *, (epoch_us(least(ended_at, piece_end)) - epoch_us(greatest(started_at, piece_start))) / 3.6e9 as hours
        from marts.gpu_allocations join pieces on started_at < piece_end and ended_at > piece_start
        where {OWN} and started_at < $until and ended_at > $since
    ),
    seen as (
        select job_key, span_number, machine_id, piece_start, fsum(observed_gpu_hours) as observed,
            fsum(idle_gpu_hours) as idle, fsum(gpu_util_pct * observed_gpu_hours) as util,
            fsum(shared_idle_hours) as shared
        from readings join pieces on starts_at >= piece_start and starts_at < piece_end
        group by all
    )
    select held.job_key, job_id, account, user_id, virtual_cluster, qos, gpu_model, held.piece_start,
        gpus * hours as gpu_hours, cards * hours as card_hours,
        model_fraction * observed as observed_gpu_hours, model_fraction * idle as idle_gpu_hours,
        model_fraction * util as util_gpu_hours,
        -- A shard counts as no GPU. Its readings are its whole card's, and its shared idle time is in cards.
        model_fraction * idle * if(gpus > 0, cards / gpus, cards) as idle_card_hours,
        if(gpus > 0, gpus, cards) * shared as shared_idle_gpu_hours
    from held left join seen
        on held.job_key = seen.job_key and held.span_number = seen.span_number and held.piece_start = seen.piece_start
        and held.machine_id is not distinct from seen.machine_id
    where gpus > 0 or cards is distinct from 0 or seen.job_key is not null
"""


def measure_usage(
    cluster: Cluster, period: Period, cuts: Iterable[datetime] = (), *, with_readings: bool = True
) -> None:
    """Fill TABLE with a row for each allocation and each piece of the period. `cuts` divide the period into pieces."""
    edges = sorted({period.since, period.until, *(cut for cut in cuts if period.since < cut < period.until)})
    cut_hours = sorted({_hour(edge) for edge in edges if (edge - EPOCH) % HOUR})
    last_hour = _hour(period.until - timedelta.resolution) if with_readings else -1
    cluster.ask(READINGS, first_hour=_hour(period.since), last_hour=last_hour, cut_hours=cut_hours)
    for hour in cut_hours if with_readings else []:
        _add_minutes(cluster, hour)
    starts, ends = map(list, zip(*pairwise(edges), strict=True))
    cluster.ask(USAGE, starts=starts, ends=ends, since=period.since, until=period.until)


def _add_minutes(cluster: Cluster, hour: int) -> None:
    if not cluster.ask("from detail.span_hours where source = $source and trace_hour = $hour limit 1", hour=hour):
        return
    start = EPOCH + hour * HOUR
    try:
        with narrowed_to_readings(cluster.connection, cluster.source, f"trace_hour = {hour}"):
            cluster.ask(MINUTES, hour=hour)
    except (duckdb.IOException, duckdb.InvalidInputException) as error:
        warn(
            f"The hour from {start} UTC counts as unmeasured, because its minutes cannot be read from the lake. {error}"
        )


def _hour(time: datetime) -> int:
    return (time - EPOCH) // HOUR
