"""A replay's results: a row for each job, and their summary."""

from functools import cached_property
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gputrace.studies.details import filled_table, timestamps
from gputrace.studies.predict import rank_correlation
from gputrace.studies.replay.simulation import Simulation, Timeline
from gputrace.studies.replay.workload import RUNNING, SCORED, WAITING

SHORTEST_RUN_S = 10  # bounded slowdown (Feitelson et al., 1997) keeps jobs of a few seconds from ruling the mean


class Scores:
    """A job's attempts are joined here: its wait and its run time are their sums."""

    def __init__(self, simulation: Simulation, timeline: Timeline) -> None:
        self.simulation, self.timeline, self.workload = simulation, timeline, simulation.workload
        self._rows = np.flatnonzero(self.workload.roles == SCORED)
        self._firsts = np.flatnonzero(np.diff(self.workload.job_of[self._rows], prepend=-1))
        self.wait_s = self._joined(np.add, timeline.wait_s)
        self.run_s = self._joined(np.add, self.workload.numbers("run_s"))
        self.recorded_wait_s = self._joined(np.add, self.workload.numbers("recorded_wait_s"))

    def summary(self, *, predictor: str | None, knows_future: bool) -> dict[str, Any]:
        workload, left_out = self.workload, self.simulation.left_out
        is_warm = np.isin(workload.roles, (RUNNING, WAITING))
        return {
            "jobs": len(self.wait_s),
            "left_out": sum(part.jobs for part in left_out),
            "mean_completion_s": _mean(self.wait_s + self.run_s),
            "mean_wait_s": _mean(self.wait_s),
            "queued_jobs": None if len(self.wait_s) and np.isnan(self.wait_s).all() else int((self.wait_s > 0).sum()),
            "predictor": predictor,
            "knows_future": knows_future,
            "gpus": self.simulation.hardware.gpus,
            "recorded_mean_wait_s": _mean(self.recorded_wait_s),
            "median_wait_s": _percentile(self.wait_s, 50),
            "p99_wait_s": _percentile(self.wait_s, 99),
            "recorded_p99_wait_s": _percentile(self.recorded_wait_s, 99),
            "wait_rank_correlation": self._rank_correlation(),
            "mean_slowdown": _mean(self.slowdown),
            "p99_slowdown": _percentile(self.slowdown, 99),
            "user_fairness": self._fairness(),
            "utilisation_pct": self._utilisation_pct(),
            "preemptions": int(self.timeline.preemptions[self._rows].sum()),
            "warm_jobs": workload.count_jobs(is_warm),
            "left_out_gpu_hours": float(sum(part.gpu_hours for part in left_out)),
            "gpu_hours": float(np.nansum(workload.numbers("gpu_seconds")[is_warm | (workload.roles == SCORED)]) / 3600),
            "never_started": workload.never_started,
        }

    def wait_percentiles_s(self) -> list[float] | None:
        return _percentile(self.wait_s, range(1, 101))

    def jobs(self, policy: str, *, has_dates: bool) -> pa.Table:
        timeline, firsts = self.timeline, self.workload.table.take(self._rows[self._firsts])
        submit_s, eligible_s = (firsts[name].to_numpy() for name in ("submit_s", "eligible_s"))
        start_s, end_s = self._joined(np.minimum, timeline.first_start_s), self._joined(np.maximum, timeline.end_s)
        return filled_table(
            len(firsts),
            policy=policy,
            **{name: firsts[name] for name in ("job_key", "job_id", "virtual_cluster")},
            gpus=self._joined(np.maximum, self.workload.numbers("gpus")),
            submitted_at=timestamps(submit_s, has_dates),
            started_at=timestamps(start_s, has_dates),
            ended_at=timestamps(end_s, has_dates),
            wait_s=_with_nulls(self.wait_s),
            preemptions=self._joined(np.add, timeline.preemptions),
            submit_offset_s=submit_s,
            start_offset_s=start_s,
            end_offset_s=end_s,
            cluster=self.workload.cluster,
            **{name: firsts[name] for name in ("user_id", "account")},
            eligible_at=timestamps(eligible_s, has_dates),
            run_s=self.run_s,
            attempts=np.diff(self._firsts, append=len(self._rows)),
            slowdown=_with_nulls(self.slowdown),
            recorded_wait_s=_with_nulls(self.recorded_wait_s),
        )

    @cached_property
    def slowdown(self) -> np.ndarray:
        return np.maximum(1, (self.wait_s + self.run_s) / np.maximum(self.run_s, SHORTEST_RUN_S))

    def _joined(self, how: np.ufunc, values: np.ndarray) -> np.ndarray:
        values = values[self._rows]
        return values if len(self._firsts) == len(values) else how.reduceat(values, self._firsts)

    def _rank_correlation(self) -> float | None:
        known = ~np.isnan(self.recorded_wait_s + self.wait_s)
        return rank_correlation(self.wait_s[known], self.recorded_wait_s[known]) if known.any() else None

    def _fairness(self) -> float | None:
        """Jain's index of the users' mean slowdowns: 1 if all are equal, and 1/n if one user has all of it."""
        users = pc.dictionary_encode(self.workload.table["user_id"].combine_chunks()).indices.fill_null(-1).to_numpy()
        users = users[self._rows[self._firsts]]
        known = (users >= 0) & ~np.isnan(self.slowdown)
        if not known.any():
            return None
        jobs = np.bincount(users[known])
        means = np.bincount(users[known], self.slowdown[known])[jobs > 0] / jobs[jobs > 0]
        return float(means.sum() ** 2 / (len(means) * (means**2).sum()))

    def _utilisation_pct(self) -> float | None:
        """From the first arrival to the last, so that a long job which ends alone does not pull it down."""
        arrivals_s = self.workload.scored_submits_s
        if not len(arrivals_s):
            return None
        (rows, start_s, end_s), held_s, length_s = self.timeline.runs, 0.0, 0.0
        for window in self.workload.scored_periods:
            period = np.clip([window.since_s, window.until_s], arrivals_s[0], arrivals_s[-1])
            held_s += np.sum(
                self.workload.numbers("gpus")[rows] * (np.clip(end_s, *period) - np.clip(start_s, *period))
            )
            length_s += period[1] - period[0]
        if not length_s or np.isnan(held_s):  # NaN is from the record of a log with no starts
            return None
        return float(100 * held_s / (self.simulation.hardware.gpus * length_s))


def _mean(values: np.ndarray) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None


def _percentile(values: np.ndarray, percent: int | range) -> Any:
    """A value that occurs, not one between two. A range of percents gives a list of them."""
    known = values[~np.isnan(values)]
    return np.percentile(known, percent, method="inverted_cdf").tolist() if len(known) else None


def _with_nulls(values: np.ndarray) -> pa.Array:
    return pa.array(values, mask=np.isnan(values))
