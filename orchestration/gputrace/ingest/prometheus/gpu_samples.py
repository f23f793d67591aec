"""The GPU exporters' series, as one row for each look at a GPU."""

import math
from collections import defaultdict
from collections.abc import Callable
from itertools import count

import numpy as np
import pyarrow as pa

from gputrace.ingest.prometheus.day import Day
from gputrace.ingest.prometheus.labels import Device, Labels, device_of, host_names, mig_profile_of, model_of
from gputrace.ingest.prometheus.metrics import ENGINE_ACTIVITY, JOB_ID, MEMORY, POWER, UTILISATION, Metric
from gputrace.ingest.prometheus.series import LabelSet
from gputrace.ingest.prometheus.server import Series
from gputrace.sql import parquet_scan

TABLE = "gpu_samples"
OwnersOf = Callable[[list[Labels]], list[str | None]]  # the job or pod that each series names
DEVICE_SCHEMA = pa.schema(
    {"host": pa.string(), "uuid": pa.string(), "gpu": pa.int32(), "mig_instance": pa.int32(), "owner": pa.string()}
)
# One scrape stamps all its metrics with the same time. jobstats names the job in a metric of its own.
LOOKS = f"""
    with looks as (
        select device, time_ms,
            avg(value) filter (measure in ({UTILISATION}, {ENGINE_ACTIVITY})) as utilisation_pct,
            avg(value) filter (measure = {MEMORY}) as memory_mib,
            avg(value) filter (measure = {POWER}) as power_w,
            max(value) filter (measure = {JOB_ID} and value > 0)::bigint::varchar as job_id,
            max(period_s)::double as scrape_period_s
        from samples join label_sets using (number) group by device, time_ms having min(measure) < {JOB_ID}
    )
    select host, uuid, gpu, mig_instance, coalesce(owner, job_id) as owner,
        make_timestamp(time_ms * 1000) as sampled_at, utilisation_pct, memory_mib, power_w, scrape_period_s
    from looks join devices using (device)
"""
# A GPU is known by its id, since the name of its host can change from one pull to the next.
KEY = "coalesce(uuid, concat(host, '/', gpu)), mig_instance, sampled_at, owner"
FULLNESS = "(utilisation_pct is not null, coalesce(memory_mib, power_w) is not null, host not like 'localhost%')"


def fetch_gpu_samples(day: Day, metrics: tuple[Metric, ...], owners_of: OwnersOf) -> list[LabelSet]:
    """Adds the table to the day. Returns the series' labels, with the device and owner that each names."""
    sql, samples = day.connection, _Samples(day)
    for metric in (metric for metric in metrics if metric.measure != ENGINE_ACTIVITY):
        samples.fetch(metric)
    # Most GPUs have engine activity beside their utilisation. It is fetched only if some GPU has nothing else.
    measured = set(samples.measured)
    for metric in (metric for metric in metrics if metric.measure == ENGINE_ACTIVITY):
        listed = (device_of(one.labels) for page in day.pages(metric.selector, only_last=True) for one in page)
        if not measured.issuperset(listed):
            samples.fetch(metric, leave_out=measured)

    sets = list(samples.label_sets.values())
    numbered = _numbered(day, [device_of(own.labels) for own in sets])
    devices: dict[tuple, int] = {}  # numbers each device and owner; replicas share one
    pairs = []
    for own, owner in zip(sets, owners_of([own.labels for own in sets]), strict=True):
        key = (*numbered[device_of(own.labels)], owner)
        pairs.append({"number": own.number, "device": devices.setdefault(key, len(devices))})
        own.columns = dict(zip(DEVICE_SCHEMA.names, key, strict=True)) | {"host_names": host_names(own.labels)}
        own.columns |= {"gpu_model": model_of(own.labels), "mig_profile": mig_profile_of(own.labels)}
    table = pa.Table.from_pylist([dict(zip(DEVICE_SCHEMA.names, key, strict=True)) for key in devices], DEVICE_SCHEMA)
    sql.register("devices", table.append_column("device", pa.array(range(len(table)), pa.int32())))
    sql.register("label_sets", pa.Table.from_pylist(pairs, pa.schema({"number": pa.int32(), "device": pa.int32()})))
    order = "host, gpu, mig_instance, sampled_at, uuid, owner"
    day.add(TABLE, LOOKS, key=KEY, fullness=FULLNESS, time="sampled_at", order=order)
    sql.execute("drop table samples")
    stored = parquet_scan(day.folder / f"{TABLE}.parquet")
    day.has_readings = bool(sql.execute(f"from {stored} where utilisation_pct is not null limit 1").fetchall())
    return sets


class _Samples:
    """Fills the table `samples` of the day's connection, with one row for each value."""

    def __init__(self, day: Day) -> None:
        self.day = day
        self.label_sets: dict[int, LabelSet] = {}  # by number
        self._with_utilisation: set[int] = set()
        day.connection.execute(
            "create table samples (number int, time_ms bigint, measure tinyint, value double, period_s float)"
        )

    @property
    def measured(self) -> list[Device]:
        """The devices with a utilisation that is no blank."""
        return [device_of(self.label_sets[number].labels) for number in self._with_utilisation]

    def fetch(self, metric: Metric, leave_out: set[Device] | None = None) -> None:
        for page in self.day.pages(metric.selector):
            if leave_out:
                page = [one for one in page if device_of(one.labels) not in leave_out]
            if page:
                self._insert(metric, page)

    def _insert(self, metric: Metric, page: list[Series]) -> None:
        sets = [self.day.log.note(metric.selector.metric, one) for one in page]
        self.label_sets |= {own.number: own for own in sets}
        lengths, values = [len(one.values) for one in page], np.concatenate([one.values for one in page])
        numbers, is_valid = np.repeat([own.number for own in sets], lengths), (values >= 0) & (values <= metric.highest)
        values = values * metric.factor
        if metric.measure in (UTILISATION, ENGINE_ACTIVITY):
            values = np.minimum(values, 100)
            self._with_utilisation.update(np.flatnonzero(np.bincount(numbers[is_valid])).tolist())
        columns = {
            "number": numbers,
            "time_ms": np.concatenate([one.times_ms for one in page]),
            "measure": np.full(len(values), metric.measure, np.int8),
            "value": pa.array(values, mask=~is_valid),
            "period_s": pa.array(np.repeat(list(map(_period_s, page)), lengths), from_pandas=True),
        }
        self.day.connection.from_arrow(pa.table(columns)).insert_into("samples")


def _numbered(day: Day, found: list[Device]) -> dict[Device, Device]:
    """Gives each device a number on its host, and each MIG slice a number on its card.

    Two exporters may number one GPU differently, so it keeps the number that it was first seen with.
    """
    stored = []
    if TABLE in day.stored:
        query = f"select distinct host, uuid, gpu, mig_instance from {parquet_scan(day.stored[TABLE])} order by all"
        stored = [Device(*row) for row in day.connection.execute(query).fetchall()]
    gpus: dict[str, int] = {}  # by the GPU's id
    for device in (*stored, *found):
        if device.uuid and device.gpu is not None:
            gpus.setdefault(device.uuid, device.gpu)
    slices = {device.uuid: device.mig_instance for device in stored if device.mig_instance is not None}
    taken: dict[tuple[str, int | None], set[int | None]] = defaultdict(set)  # by host, and by card for its slices
    for device in (*stored, *found):
        taken[device.host, None].add(device.gpu)
        if device.gpu is not None:
            taken[device.host, device.gpu].add(device.mig_instance)

    def next_free(host: str, card: int | None) -> int:
        number = next(number for number in count() if number not in taken[host, card])
        taken[host, card].add(number)
        return number

    numbered = {}
    for device in sorted(set(found), key=lambda device: (device.host, device.uuid or "")):
        host, uuid, gpu, instance = device
        if uuid and uuid not in gpus:
            gpus[uuid] = next_free(host, None)
        gpu = gpus[uuid] if uuid else gpu or 0
        if device.is_slice and instance is None:
            if uuid not in slices:
                slices[uuid] = next_free(host, gpu)
            instance = slices[uuid]
        numbered[device] = Device(host, uuid, gpu, instance)
    return numbered


def _period_s(series: Series) -> float:
    """The usual time between two samples. Gaps are rare, so the middle one of the first few steps will do."""
    steps = sorted(np.diff(series.times_ms[:6]).tolist())
    return round(steps[(len(steps) - 1) // 2] / 1000) if steps else math.nan
