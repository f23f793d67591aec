"""Each of a job's GPUs over time, in as many steps as a chart has room for."""

import math
from dataclasses import dataclass

import duckdb

from gputrace.findings.charts import Row
from gputrace.findings.finding import grouped
from gputrace.warehouse.connection import records
from gputrace.warehouse.narrowing import narrowed_to_readings

MINUTES = """
    create or replace temp table minutes as
    select span_number, machine_id, gpu_index, trace_minute, gpu_util_pct, gpu_memory_gib, power_w, 1 as minutes
    from detail.gpu_minutes where source = $1 and job_key = $2 and trace_minute between $3 and $4
"""
# For a source that is published by the hour. It has one value for all of a pod's GPUs on a machine.
HOURS = """
    create or replace temp table minutes as
    select null::integer as span_number, machine_id, null::integer as gpu_index, trace_hour * 60 as trace_minute,
        gpu_util_pct, gpu_memory_gib, null::double as power_w, 60 as minutes
    from marts.hourly_pod_usage where source = $1 and job_key = $2 and gpu_util_pct is not null
"""
GPU = "span_number, machine_id, gpu_index"
# As in marts.idle_runs, a minute with no reading does not end an idle stretch.
TOTALS = f"""
    with counted as (
        select *, count(*) filter (gpu_util_pct != 0) over (partition by {GPU} order by trace_minute) as busy_so_far
        from minutes
    ),
    stretches as (
        select *, sum(if(gpu_util_pct = 0, minutes, 0)) over (partition by {GPU}, busy_so_far) as stretch from counted
    )
    select {GPU}, avg(gpu_util_pct) as gpu_util_pct, max(gpu_memory_gib) as peak_memory_gib,
        sum(minutes) as measured_minutes, sum(if(gpu_util_pct = 0, minutes, 0)) as idle_minutes,
        max(stretch) as longest_idle_minutes, sum(power_w) / 60000 as gpu_kwh,
        min(trace_minute) as first_minute, max(trace_minute + minutes) as stop_minute, max(minutes) as reading_minutes
    from stretches group by all order by all
"""
STEPS = f"""
    select {GPU}, (trace_minute - $2) // $3 as step, avg(gpu_util_pct) as util, max(gpu_memory_gib) as memory
    from minutes where span_number is not distinct from $1 group by all
"""


@dataclass(frozen=True)
class Gpu:
    totals: Row
    util_pct: list[float | None]  # each step's mean. None where it has no reading
    memory_gib: list[float | None]  # each step's highest


@dataclass(frozen=True)
class Timeline:
    """One attempt's GPUs."""

    span_number: int | None  # None where the readings are not by attempt
    first_minute: int  # since the trace's zero
    stop_minute: int
    step_minutes: int
    gpus: list[Gpu]

    @property
    def peak_memory_gib(self) -> float | None:
        return max(
            (gpu.totals["peak_memory_gib"] for gpu in self.gpus if gpu.totals["peak_memory_gib"] is not None),
            default=None,
        )


def read_timelines(connection: duckdb.DuckDBPyConnection, job: Row, spans: list[Row], steps: int) -> list[Timeline]:
    """Return one for each attempt with readings. Readings by the minute come from the lake."""
    own = f"job_key = {int(job['job_key'])}"
    hours = f"select min(trace_hour), max(trace_hour) from detail.span_hours where {own} and observed_gpu_hours > 0"
    [(first, last)] = connection.execute(hours).fetchall()
    if first is None:
        connection.execute(HOURS, [job["source"], job["job_key"]])
    else:
        with narrowed_to_readings(connection, job["source"], own):
            connection.execute(MINUTES, [job["source"], job["job_key"], first * 60, last * 60 + 59])
    by_span = grouped(records(connection, TOTALS), "span_number")
    by_number = {span["span_number"]: span for span in spans}
    return [_timeline(connection, by_number.get(number), gpus, steps) for number, gpus in by_span.items()]


def _timeline(connection: duckdb.DuckDBPyConnection, span: Row | None, gpus: list[Row], steps: int) -> Timeline:
    """It runs over the whole attempt, so that time with no readings shows as a gap."""
    first, stop = min(gpu["first_minute"] for gpu in gpus), max(gpu["stop_minute"] for gpu in gpus)
    if span:
        first, stop = (
            min(first, math.ceil(span["start_offset_s"] / 60)),
            max(stop, math.ceil(span["end_offset_s"] / 60)),
        )
    reading_minutes = gpus[0]["reading_minutes"]
    step_minutes = math.ceil((stop - first) / steps / reading_minutes) * reading_minutes
    count = math.ceil((stop - first) / step_minutes)
    found = {(gpu["machine_id"], gpu["gpu_index"]): Gpu(gpu, [None] * count, [None] * count) for gpu in gpus}
    for _, machine, index, step, util, memory in connection.execute(
        STEPS, [gpus[0]["span_number"], first, step_minutes]
    ).fetchall():
        found[machine, index].util_pct[step], found[machine, index].memory_gib[step] = util, memory
    return Timeline(gpus[0]["span_number"], first, stop, step_minutes, list(found.values()))
