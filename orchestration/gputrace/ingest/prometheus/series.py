"""The table `series`: every label of every series that a day's pull has read. The server forgets them."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass, field
from typing import Any

import pyarrow as pa

from gputrace.ingest.prometheus.labels import Labels
from gputrace.ingest.prometheus.server import Series

TABLE = "series"
SCHEMA = pa.schema(
    {name: pa.string() for name in ("metric", "labels", "host", "uuid", "owner", "gpu_model", "mig_profile")}
    | {"host_names": pa.list_(pa.string()), "gpu": pa.int32(), "mig_instance": pa.int32()}
    | {"first_at": pa.timestamp("us"), "last_at": pa.timestamp("us"), "last_value": pa.float64()}
)


@dataclass
class LabelSet:
    """The series that differ only in their metric's name."""

    number: int
    labels: Labels
    seen: dict[str, tuple[int, int, float]] = field(default_factory=dict)  # by metric: first and last ms, last value
    columns: dict[str, Any] = field(default_factory=dict)  # for a GPU's series, its device and owner


class SeriesLog:
    def __init__(self) -> None:
        self._sets: dict[frozenset[tuple[str, str]], LabelSet] = {}

    def note(self, metric: str, series: Series) -> LabelSet:
        """Call it with each page of a series, in order of time."""
        labels = {name: value for name, value in series.labels.items() if name != "__name__"}
        own = self._sets.setdefault(frozenset(labels.items()), LabelSet(len(self._sets), labels))
        first_ms = own.seen[metric][0] if metric in own.seen else int(series.times_ms[0])
        own.seen[metric] = first_ms, int(series.times_ms[-1]), float(series.values[-1])
        return own

    def table(self, as_stored: Callable[[Labels], Labels]) -> pa.Table:
        return pa.Table.from_pylist(list(self._rows(as_stored)), SCHEMA)

    def _rows(self, as_stored: Callable[[Labels], Labels]) -> Iterator[dict[str, Any]]:
        for own in self._sets.values():
            labels = json.dumps(as_stored(own.labels), sort_keys=True)
            for metric, (first_ms, last_ms, value) in own.seen.items():
                times = {"first_at": first_ms * 1000, "last_at": last_ms * 1000}
                yield {"metric": metric, "labels": labels, "last_value": value, **times, **own.columns}
