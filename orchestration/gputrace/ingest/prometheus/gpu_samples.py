"""dcgm-exporter's and jobstats' series, as one row for each look at a GPU."""

import math
import re
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import pyarrow as pa

from gputrace.ingest.prometheus.day import Day
from gputrace.ingest.prometheus.server import Selector, Series

TABLE = "gpu_samples"
UTILISATION, MEMORY, POWER, JOB_ID = range(4)
DCGM_BLANK = 2_147_483_632  # this and all above it stand for a value that the GPU did not give
OwnerOf = Callable[[dict[str, str]], str | None]


class Metric(NamedTuple):
    selector: Selector
    measure: int
    factor: float  # to percent, MiB or watts
    highest: float  # before the factor


DCGM = (
    # Under MIG the usual metric is absent or a false 0, and each slice has another.
    Metric(Selector("DCGM_FI_DEV_GPU_UTIL", "GPU_I_ID", ""), UTILISATION, 1, 100),
    Metric(Selector("DCGM_FI_PROF_GR_ENGINE_ACTIVE", "GPU_I_ID"), UTILISATION, 100, 1),
    Metric(Selector("DCGM_FI_DEV_FB_USED"), MEMORY, 1, DCGM_BLANK - 1),
    Metric(Selector("DCGM_FI_DEV_POWER_USAGE"), POWER, 1, DCGM_BLANK - 1),
)
JOBSTATS = (
    Metric(Selector("nvidia_gpu_duty_cycle"), UTILISATION, 1, 100),
    Metric(Selector("nvidia_gpu_memory_used_bytes"), MEMORY, 2**-20, 2**50),
    Metric(Selector("nvidia_gpu_power_usage_milliwatts"), POWER, 0.001, DCGM_BLANK - 1),
    Metric(Selector("nvidia_gpu_jobId"), JOB_ID, 1, 2**53),
)
DEVICE_SCHEMA = pa.schema(
    {"host": pa.string(), "uuid": pa.string(), "gpu": pa.int32(), "mig_instance": pa.int32(), "owner": pa.string()}
)


def fetch_gpu_samples(day: Day, metrics: tuple[Metric, ...], owner_of: OwnerOf) -> dict[str | None, set[str]]:
    """Adds the table to the day. Returns the GPU models that were seen with each owner, and on each host."""
    numbers: dict[tuple, int] = {}  # of each device and owner; replicas share one
    models: dict[str | None, set[str]] = {}

    def number_of(labels: dict[str, str]) -> int:
        owner = owner_of(labels)
        for name in filter(None, [owner, host_of(labels)] if "modelName" in labels else []):
            models.setdefault(name, set()).add(labels["modelName"])
        gpu, instance = _integer(labels.get("gpu") or labels.get("minor_number")), _integer(labels.get("GPU_I_ID"))
        device = (host_of(labels), labels.get("UUID") or labels.get("uuid"), gpu, instance, owner)
        return numbers.setdefault(device, len(numbers))

    sql = day.connection
    sql.execute("create table samples (number int, time_ms bigint, measure tinyint, value double, period_s float)")
    for metric in metrics:
        for page in filter(None, day.pages(metric.selector)):
            lengths, values = [len(one.values) for one in page], np.concatenate([one.values for one in page])
            columns = {
                "number": np.repeat([number_of(one.labels) for one in page], lengths),
                "time_ms": np.concatenate([one.times_ms for one in page]),
                "measure": np.full(len(values), metric.measure, np.int8),
                "value": pa.array(values * metric.factor, mask=~((values >= 0) & (values <= metric.highest))),
                "period_s": pa.array(np.repeat(list(map(_period_s, page)), lengths), from_pandas=True),
            }
            sql.from_arrow(pa.table(columns)).insert_into("samples")
    devices = pa.Table.from_pylist([dict(zip(DEVICE_SCHEMA.names, key, strict=True)) for key in numbers], DEVICE_SCHEMA)
    sql.register("devices", devices.append_column("number", pa.array(range(len(devices)), pa.int32())))
    # One scrape stamps all its metrics with the same time. jobstats names the job in a metric of its own.
    # Two exporters may number one GPU differently, so it keeps the number that it was first seen with.
    rows = f"""
        with looks as (
            select number, time_ms,
                avg(value) filter (measure = {UTILISATION}) as utilisation_pct,
                avg(value) filter (measure = {MEMORY}) as memory_mib,
                avg(value) filter (measure = {POWER}) as power_w,
                max(value) filter (measure = {JOB_ID} and value > 0)::bigint::varchar as job_id,
                max(period_s)::double as scrape_period_s
            from samples group by number, time_ms having min(measure) < {JOB_ID}
        ),
        numbered as (
            select * replace (coalesce(
                if(uuid is null, gpu, first_value(gpu) over (partition by uuid order by number)),
                dense_rank() over (partition by host order by uuid) - 1
            )::int as gpu)
            from devices
        )
        select host, uuid, gpu, mig_instance, coalesce(owner, job_id) as owner,
            make_timestamp(time_ms * 1000) as sampled_at, utilisation_pct, memory_mib, power_w, scrape_period_s
        from looks join numbered using (number)
    """
    measured = "(utilisation_pct is not null)::int * 2 + (coalesce(memory_mib, power_w) is not null)::int"
    day.add(TABLE, rows, key="host, gpu, mig_instance, sampled_at, uuid, owner", fullness=measured, time="sampled_at")
    sql.execute("drop table samples")
    return models


def host_of(labels: dict[str, str]) -> str:
    address = re.sub(r"^(\[.*\]|[^:]*):\d+$", r"\1", labels.get("instance", "")).strip("[]")
    return labels.get("hostname") or labels.get("Hostname") or address or "(no host label)"


def _integer(text: str | None) -> int | None:
    return int(text) if text and re.fullmatch("[0-9]{1,4}", text) else None


def _period_s(series: Series) -> float:
    """The usual time between two samples. Gaps are rare, so the middle one of the first few steps will do."""
    steps = sorted(np.diff(series.times_ms[:6]).tolist())
    return round(steps[(len(steps) - 1) // 2] / 1000) if steps else math.nan
