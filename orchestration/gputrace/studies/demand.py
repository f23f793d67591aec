"""A cluster's busy and total nodes, every ten minutes."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from duckdb import DuckDBPyConnection

from gputrace.warehouse.connection import fetch
from gputrace.warehouse.coverage import Coverage
from gputrace.window import Window

STEP_S = 600
STEPS_A_DAY = 86400 // STEP_S


@dataclass(frozen=True)
class Demand:
    cluster: str
    has_dates: bool
    first_step: int  # counted from the trace's zero
    busy: np.ndarray
    total: np.ndarray
    covered: np.ndarray  # for each step, whether the log covers it. The others are not learnt from or scored

    @classmethod
    def from_samples(
        cls, cluster: str, seconds: np.ndarray, busy: np.ndarray, total: np.ndarray, *, has_dates: bool = True
    ) -> "Demand":
        """A step takes its largest samples. One with none repeats the step before it."""
        steps = (seconds // STEP_S).astype(np.int64)
        places = steps - steps.min()
        filled = np.unique(places)
        latest = filled[np.searchsorted(filled, np.arange(filled[-1] + 1), "right") - 1]
        peaks = np.zeros((2, len(latest)), np.int64)
        for peak, samples in zip(peaks, (busy, total), strict=True):
            np.maximum.at(peak, places, samples)
        return cls(cluster, has_dates, int(steps.min()), peaks[0, latest], peaks[1, latest], np.ones(len(latest), bool))

    @classmethod
    def read(cls, connection: DuckDBPyConnection, source: str, cluster: str) -> "Demand | None":
        columns = "start_offset_s, busy_nodes, total_nodes, step_start"
        steps = fetch(
            connection, f"select {columns} from marts.node_demand where source = ? and cluster = ?", source, cluster
        )
        if not len(steps):
            return None
        seconds, busy, total = (column.to_numpy() for column in steps.columns[:3])
        demand = cls.from_samples(cluster, seconds, busy, total, has_dates=not steps["step_start"].null_count)
        covered_s = seconds[Coverage.read(connection, source, cluster).includes(seconds)]
        return replace(demand, covered=np.isin(demand.start_s, covered_s))

    def all_covered(self) -> "Demand":
        """For a window that the user chose, in which a step with no data repeats the one before it."""
        return replace(self, covered=np.ones(len(self.busy), bool))

    @cached_property
    def start_s(self) -> np.ndarray:
        return (self.first_step + np.arange(len(self.busy))) * float(STEP_S)

    def positions(self, window: Window) -> slice:
        return slice(*np.searchsorted(self.start_s, [window.since_s, window.until_s]).tolist())
