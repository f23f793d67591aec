"""The idle rule once more, in plain Python, for builds and `verify`. It shares nothing with the models on purpose."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime
from pathlib import Path
from random import Random
from typing import Any, NamedTuple, TypeVar

Item = TypeVar("Item")


class SpanRef(NamedTuple):
    cluster: str | None
    job_id: str
    span_number: int | None


class Counts(NamedTuple):
    """As in `marts.idle_fractions`."""

    observed_machine_minutes: float | None
    idle_machine_minutes: float | None
    observed_gpu_minutes: float
    idle_gpu_minutes: float


class Reading(NamedTuple):
    machine: str
    gpu: int
    minute: datetime  # UTC
    utilisation: float | None


def count_minutes(start: datetime, end: datetime, held: dict[str, set[int]], readings: Iterable[Reading]) -> Counts:
    """Count one span, which held the GPUs `held[machine]`."""
    seen: dict[tuple[str, datetime], dict[int, list[float]]] = defaultdict(lambda: defaultdict(list))
    for machine, gpu, minute, utilisation in readings:
        if utilisation is not None and start <= minute < end and gpu in held.get(machine, ()):
            seen[machine, minute][gpu].append(utilisation)
    idle_machines = observed_gpus = idle_gpus = 0
    for (machine, _), gpus in seen.items():
        zeros = sum(sum(values) / len(values) == 0 for values in gpus.values())
        observed_gpus += len(gpus)
        idle_gpus += zeros
        idle_machines += zeros == len(held[machine])
    return Counts(len(seen), idle_machines, observed_gpus, idle_gpus)


def lake_rows(files: list[Path], where: Any = None, columns: list[str] | None = None) -> Iterator[dict[str, Any]]:
    """Rows of lake files, in order. `where` is a pyarrow expression that only narrows what is fetched."""
    import pyarrow.dataset

    for file in files:
        batches = pyarrow.dataset.dataset(str(file)).to_batches(columns=columns, filter=where, batch_readahead=2)
        for batch in batches:
            yield from batch.to_pylist()


def is_one_of(column: str, texts: Iterable[str]) -> Any:
    """A `where` for `lake_rows`. The type is stated, since none can be inferred from an empty list."""
    import pyarrow.dataset

    return pyarrow.dataset.field(column).isin(pyarrow.array(texts, pyarrow.string()))


def drawn(items: Iterable[Item], size: int, random: Random) -> list[Item]:
    """Up to `size` of the distinct items."""
    distinct = list(dict.fromkeys(items))
    return random.sample(distinct, min(size, len(distinct)))
