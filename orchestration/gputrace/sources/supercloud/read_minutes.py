"""Samples to minutes. Each batch gives partial sums, and a minute's partials are merged before any mean is taken."""

from dataclasses import dataclass
from datetime import date

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gputrace.ingest.text.dates import YEARS
from gputrace.sources.supercloud.read_batches import Limits

MERGE_ROWS = 200_000
MAX_GPUS = 62  # the models keep a node's GPUs as the bits of one integer
SETBACK_MINUTES = 5  # a smaller step back is a corrected clock, not the end of summer time


def _day(day: date) -> int:
    return (day - date(1970, 1, 1)).days


EPOCH_SECONDS = (_day(date(YEARS[0], 1, 1)) * 86400, _day(date(YEARS.stop, 1, 1)) * 86400, "a time in epoch seconds")
# New York shows 01:00 to 02:00 twice on the first Sunday of November.
REPEATED_HOURS = [24 * (_day(day) + 6 - day.weekday()) + 1 for day in (date(y, 11, 1) for y in range(2007, YEARS.stop))]


@dataclass(frozen=True)
class Series:
    time: str
    keys: tuple[str, ...]  # tell one series of a file from another
    limits: Limits
    is_wall_clock: bool = False


SERIES = {
    "gpu": Series(
        "timestamp",
        ("gpu_index",),
        {"timestamp": EPOCH_SECONDS, "gpu_index": (0, MAX_GPUS, f"from 0 to {MAX_GPUS - 1}")},
        is_wall_clock=True,
    ),
    "cpu": Series("epoch_time", ("step", "node", "series"), {"epoch_time": EPOCH_SECONDS}),
}


def partial_minutes(samples: pa.Table, series: Series, wanted: list[str]) -> pa.Table | None:
    """One row for each run of a series' samples within a minute; a series' runs stay in the file's order.

    `wanted` names the statistics as `<column>_<mean, sum, count, zeros or peak>`.
    """
    if not samples.num_rows:
        return None
    codes = _series_codes(samples, series)
    order = slice(None) if (codes[1:] >= codes[:-1]).all() else np.argsort(codes, kind="stable")
    minutes = samples[series.time].to_numpy().astype(np.int64) // 60
    is_first = np.zeros(len(codes), bool)
    is_first[0] = True
    for key in (codes[order], minutes[order], samples["file_number"].to_numpy()[order]):
        is_first[1:] |= key[1:] != key[:-1]
    starts = np.flatnonzero(is_first)
    firsts = starts if isinstance(order, slice) else order[starts]
    lengths = np.diff(starts, append=len(codes))
    columns = {name: samples[name].take(firsts) for name in ("file_number", *series.keys)}
    columns |= {"minute": minutes[firsts], "samples": lengths}
    for name in samples.column_names:
        statistics = {column.removeprefix(f"{name}_") for column in wanted if column.rpartition("_")[0] == name}
        if not statistics:
            continue
        values, has_gaps = samples[name].to_numpy()[order], samples[name].null_count
        columns[f"{name}_count"] = np.add.reduceat(~np.isnan(values), starts, dtype=np.int64) if has_gaps else lengths
        if statistics & {"mean", "sum"}:
            columns[f"{name}_sum"] = np.add.reduceat(np.nan_to_num(values) if has_gaps else values, starts)
        if "zeros" in statistics:
            columns[f"{name}_zeros"] = np.add.reduceat(values == 0, starts, dtype=np.int64)
        if "peak" in statistics:
            columns[f"{name}_peak"] = pa.array(np.fmax.reduceat(values, starts), from_pandas=True)
    return pa.table(columns)


class MinuteMerger:
    """Takes partials in order and gives back the minutes of files that have ended."""

    def __init__(self, series: Series) -> None:
        self.series = series
        self.keys = ["file_number", *series.keys, *(["clock_pass"] if series.is_wall_clock else []), "minute"]
        self.pending: list[pa.Table] = []
        self.new_rows = 0
        self.clocks: dict[tuple[int, int], tuple[int, int]] = {}  # a file's GPU: its latest minute and its pass

    def add(self, partials: pa.Table) -> pa.Table | None:
        if self.series.is_wall_clock:
            partials = partials.append_column("clock_pass", self._passes(partials))
        self.pending.append(partials)
        self.new_rows += partials.num_rows
        if self.new_rows < MERGE_ROWS:
            return None
        merged = self._merged()
        is_open = pc.equal(merged["file_number"], pc.max(merged["file_number"]))
        self.pending, self.new_rows = [merged.filter(is_open)], 0
        return _with_means(merged.filter(pc.invert(is_open)))

    def finish(self) -> pa.Table | None:
        return _with_means(self._merged()) if self.pending else None

    def _merged(self) -> pa.Table:
        partials = pa.concat_tables(self.pending)
        merges = {name: "max" if name.endswith("_peak") else "sum" for name in partials.column_names}
        steps = [(name, how) for name, how in merges.items() if name not in self.keys]
        merged = partials.group_by(self.keys, use_threads=False).aggregate(steps)
        merged = merged.rename_columns({f"{name}_{how}": name for name, how in steps})
        return merged.select(partials.column_names).sort_by([(key, "ascending") for key in self.keys])

    def _passes(self, partials: pa.Table) -> pa.Array:
        """In the repeated hour, 1 until the GPU's clock steps back and 2 after. Otherwise NULL."""
        passes = np.zeros(partials.num_rows, np.int32)
        repeated = np.flatnonzero(np.isin(partials["minute"].to_numpy() // 60, REPEATED_HOURS))
        for place, row in zip(repeated, partials.take(repeated).to_pylist(), strict=True):
            gpu, minute = (row["file_number"], row["gpu_index"]), row["minute"]
            latest, current = self.clocks.get(gpu, (minute, 1))
            passes[place] = 2 if latest - minute >= SETBACK_MINUTES else current
            self.clocks[gpu] = minute, passes[place]
        return pa.array(passes, mask=passes == 0)


def _series_codes(samples: pa.Table, series: Series) -> np.ndarray:
    """A small number for each series: numpy sorts those in linear time."""
    if series.keys == ("gpu_index",):
        return samples["gpu_index"].to_numpy().astype(np.uint8)
    codes = np.zeros(samples.num_rows, np.int64)
    for key in series.keys:
        encoded = samples[key].combine_chunks().dictionary_encode(null_encoding="encode")
        codes = codes * len(encoded.dictionary) + encoded.indices.to_numpy()
    return codes.astype(np.min_scalar_type(codes.max()))


def _with_means(minutes: pa.Table) -> pa.Table:
    for name in [name for name in minutes.column_names if name.endswith("_sum")]:
        count = minutes[f"{name.removesuffix('_sum')}_count"]
        total = pc.if_else(pc.equal(count, 0), None, minutes[name])
        minutes = minutes.drop_columns([name]).append_column(name, total)
        minutes = minutes.append_column(f"{name.removesuffix('_sum')}_mean", pc.divide(total, count))
    return minutes
