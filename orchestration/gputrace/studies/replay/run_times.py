"""The predicted run times of a workload's jobs."""

from collections.abc import Callable
from functools import cached_property

import numpy as np
import pyarrow.compute as pc
from duckdb import DuckDBPyConnection

from gputrace.studies.arrivals import Arrivals
from gputrace.studies.inputs import Estimates
from gputrace.studies.predict import FIRST_GUESS_S, Prediction, recent
from gputrace.studies.replay.workload import SCORED, Workload
from gputrace.window import Window

Predictor = Callable[[Arrivals, slice], Prediction]


class RunTimes:
    """The window's jobs get the chosen predictor. The others, which are not scored, get `recent`."""

    def __init__(
        self, connection: DuckDBPyConnection, source: str, cluster: str, window: Window, chosen: Predictor | Estimates
    ) -> None:
        self.connection, self.source, self.cluster = connection, source, cluster
        self.window, self.chosen = window, chosen
        self.fallback_jobs = 0  # how many of the window's jobs `recent` stood in for

    def of(self, workload: Workload, is_needed: np.ndarray, *, is_strict: bool) -> np.ndarray:
        """With `is_strict`, a file of estimates must have each scored job that is needed."""
        predicted_s, is_scored = np.full(len(workload), np.nan), is_needed & (workload.roles == SCORED)
        if isinstance(self.chosen, Estimates):
            if is_strict:
                self.chosen.require(workload.table["job_id"].filter(is_scored), self.cluster)
            predicted_s = self.chosen.of(workload.table["job_id"])
        elif is_scored.any():
            predicted_s = self._by_row(workload, self._in_window)
        if (is_needed & np.isnan(predicted_s)).any():
            others_s = self._by_row(workload, self._recent)
            # No predictor knows a job that has no GPU or no submit time.
            predicted_s = np.where(np.isnan(predicted_s), np.nan_to_num(others_s, nan=FIRST_GUESS_S), predicted_s)
        return predicted_s

    @cached_property
    def _history(self) -> Arrivals:
        return Arrivals.read(self.connection, self.source, self.cluster)

    @cached_property
    def _in_window(self) -> np.ndarray:
        values, wanted = np.full(len(self._history), np.nan), self._history.positions(self.window)
        if wanted.start < wanted.stop and not isinstance(self.chosen, Estimates):
            prediction = self.chosen(self._history.part(slice(0, wanted.stop)), wanted)
            values[wanted], self.fallback_jobs = prediction.run_s, int(prediction.is_fallback.sum())
        return values

    @cached_property
    def _recent(self) -> np.ndarray:
        return recent(self._history, slice(None)).run_s if self._history else np.zeros(0)

    def _by_row(self, workload: Workload, values: np.ndarray) -> np.ndarray:
        places = pc.index_in(workload.table["job_key"], self._history.table["job_key"].combine_chunks())
        return np.r_[values, np.nan][places.fill_null(-1).to_numpy()]
