"""Gives pulled samples to spans once more, in plain Python, for `verify`. docs/prometheus.md has the rules."""

from collections import defaultdict
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from datetime import date, datetime, time, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import pyarrow.dataset as ds

from gputrace.ingest.recount import Counts, Reading, count_minutes, is_one_of, lake_rows

Row = dict[str, Any]
Gpu = tuple[int, int | None]  # its number, and a MIG slice's number on it
MINUTE = timedelta(minutes=1)


class Sample(NamedTuple):
    gpu: Gpu
    owner: str | None
    time: datetime
    minute: datetime
    utilisation: float | None


@dataclass(frozen=True)
class Holder:
    """A span on one node."""

    key: object  # tells it from the others on the node
    names: frozenset[str]  # what a label may call it
    start: datetime
    end: datetime
    shares_cards: bool
    gpus: int | None = None  # the devices that it holds here, if that is known
    even_gpus: int | None = None  # its share of the span's GPUs, if they divide evenly among the nodes
    is_whole: bool = False  # whether it holds every GPU of the node

    def claims(self, samples: Iterable[Sample]) -> set[tuple[Gpu, datetime]]:
        return {(s.gpu, s.minute) for s in samples if s.owner in self.names and self.start <= s.minute < self.end}


class PulledDay:
    """One cluster's samples of one day."""

    def __init__(self, samples: Path, series: Path | None, day: date) -> None:
        self.file, self.start = samples, datetime.combine(day, time())
        self.end = self.start + timedelta(1)
        keys, measures = ["host", "gpu", "mig_instance", "owner"], ["sampled_at", "utilisation_pct"]
        totals = [("sampled_at", name) for name in ("min", "max", "count")] + [("utilisation_pct", "count")]
        table = ds.dataset(str(samples)).to_table(keys + measures)
        self.labelled: list[Row] = table.group_by(keys).aggregate(totals).to_pylist()
        self.names: dict[str, set[str]] = {row["host"]: {row["host"]} for row in self.labelled}  # by host
        if series:
            listed = ds.dataset(str(series)).to_table(["host", "host_names"], ds.field("host").is_valid()).to_pydict()
            for host, names in zip(listed["host"], listed["host_names"], strict=True):
                self.names.get(host, set()).update(names)

    def gpus_of(self, hosts: set[str]) -> set[Gpu]:
        """A card that is listed beside its MIG slices, and has no reading, is no GPU of its own."""
        rows = [row for row in self.labelled if row["host"] in hosts]
        divided = {row["gpu"] for row in rows if row["mig_instance"] is not None}
        return {
            (row["gpu"], row["mig_instance"])
            for row in rows
            if row["mig_instance"] is not None or row["utilisation_pct_count"] or row["gpu"] not in divided
        }

    def samples(self, hosts: set[str], own: Holder) -> list[Sample]:
        """Where cards are shared, it matters which the other jobs were named on at any time of the day."""
        where, gpus = is_one_of("host", hosts), self.gpus_of(hosts)
        if not own.shares_cards:
            where &= (ds.field("sampled_at") >= own.start) & (ds.field("sampled_at") < own.end + MINUTE)
        columns = ["gpu", "mig_instance", "owner", "sampled_at", "utilisation_pct"]
        return [
            Sample((gpu, instance), owner, at, at.replace(second=0, microsecond=0), utilisation)
            for gpu, instance, owner, at, utilisation in map(dict.values, lake_rows([self.file], where, columns))
            if (gpu, instance) in gpus
        ]


class PulledDays:
    def __init__(self, lake: dict[str, list[Path]]) -> None:
        firsts = ((file, ds.dataset(str(file)).head(1).to_pylist()) for file in lake.get("gpu_samples", []))
        self._files = {(row["cluster"], row["sampled_at"].date()): file for file, rows in firsts for row in rows}
        self._series = {file.parent: file for file in lake.get("series", [])}
        self._opened: dict[Path, PulledDay] = {}

    def between(self, cluster: str, start: datetime, end: datetime) -> list[PulledDay]:
        found = []
        for day in (start.date() + timedelta(n) for n in range((end.date() - start.date()).days + 1)):
            if file := self._files.get((cluster, day)):
                if file not in self._opened:
                    self._opened[file] = PulledDay(file, self._series.get(file.parent), day)
                found.append(self._opened[file])
        return found


def count_on_node(
    own: Holder, others: Callable[[], list[Holder]], samples: list[Sample], node_gpus: int, *, labels_are_by_card: bool
) -> Counts:
    """Count a span's minutes on one node and day. `others` finds the node's GPU spans, and is called only if needed."""
    claims = own.claims(samples)
    if labels_are_by_card and own.gpus is not None and len({gpu for gpu, _ in claims}) > own.gpus:
        return Counts(0, 0, 0, 0)
    crowded = _crowded_minutes(own, claims, others, samples)
    during = [s for s in samples if s.minute >= own.start and s.time < own.end and s.minute not in crowded]
    if claims or own.is_whole:
        chosen = [s for s in during if s.owner in own.names or (own.is_whole and s.owner is None)]
        numbers = {gpu: number for number, gpu in enumerate({s.gpu for s in chosen})}
        readings = [Reading("", numbers[s.gpu], s.minute, s.utilisation) for s in chosen]
        held = max(len(numbers), own.gpus or 0)  # a GPU that was held and never seen keeps its machine from being idle
    else:
        held = own.even_gpus or 0
        readings = _busiest([s for s in during if s.owner is None], node_gpus)
    return count_minutes(own.start, own.end, {"": set(range(held))}, readings)


def added(counts: list[Counts]) -> Counts:
    return Counts(*(sum(value or 0 for value in column) for column in zip(Counts(0, 0, 0, 0), *counts, strict=True)))


def _crowded_minutes(
    own: Holder, claims: set[tuple[Gpu, datetime]], others: Callable[[], list[Holder]], samples: list[Sample]
) -> set[datetime]:
    """Return the minutes in which a busy reading may be another job's."""
    is_named_twice = any(s.owner and s.owner not in own.names and (s.gpu, s.minute) in claims for s in samples)
    if claims and not own.shares_cards and not is_named_twice:
        return set()
    minutes, sampled, own_gpus = set[datetime](), {s.minute for s in samples}, {gpu for gpu, _ in claims}
    for other in others():
        start, end = max(own.start, other.start), min(own.end, other.end)
        if other.key == own.key or start >= end:
            continue
        other_claims = other.claims(samples) if claims else set()
        minutes |= {minute for _, minute in claims & other_claims}
        may_share_a_card = not other_claims or any(gpu in own_gpus for gpu, _ in other_claims)
        if not claims or (own.shares_cards and other.shares_cards and may_share_a_card):
            minutes |= {minute for minute in sampled if start - MINUTE < minute < end}
    return minutes


def _busiest(samples: list[Sample], node_gpus: int) -> list[Reading]:
    """Number each minute's GPUs from the busiest. One with no reading might be busy, so it comes before those at 0."""
    values: dict[datetime, dict[Gpu, list[float]]] = defaultdict(lambda: defaultdict(list))
    for sample in samples:
        if sample.utilisation is not None:
            values[sample.minute][sample.gpu].append(sample.utilisation)
    readings = []
    for minute, by_gpu in values.items():
        means = sorted((sum(own) / len(own) for own in by_gpu.values()), reverse=True)
        unread = node_gpus - len(means)
        readings += [Reading("", place if mean else place + unread, minute, mean) for place, mean in enumerate(means)]
    return readings
