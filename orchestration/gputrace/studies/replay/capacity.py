"""A cluster's recent jobs, replayed on its own nodes and on a few more or fewer."""

import math
import shlex
from dataclasses import replace
from datetime import timedelta
from functools import cached_property
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from gputrace.studies.replay.hardware import OTHERS, kinds_of
from gputrace.studies.replay.options import Options
from gputrace.studies.replay.policies import RECORDED
from gputrace.studies.replay.study import Result, Study
from gputrace.warehouse.choice import have_dates
from gputrace.warehouse.coverage import Coverage
from gputrace.window import EPOCH, Window

# These keep a report to seconds for each cluster.
DAYS, MAX_JOBS, MAX_KINDS = 28, 20_000, 3
PREDICTOR = "recent"

_LATEST_JOBS = f"""
select submit_offset_s from marts.jobs
where source = ? and cluster = ? and submit_offset_s >= ? and submit_offset_s < ? and gpus > 0 and run_s > 0
order by submit_offset_s desc limit {MAX_JOBS}
"""


class CapacityPlan:
    """Nothing is worked out until it is asked for."""

    def __init__(self, connection: DuckDBPyConnection, source: str, cluster: str, period: Window) -> None:
        self.connection, self.source, self.cluster, self.period = connection, source, cluster, period

    @cached_property
    def study(self) -> Study | None:
        """None for a cluster with no jobs in the period, or whose size is not known."""
        place = [self.source, self.cluster, self.period.since_s, self.period.until_s]
        submits_s = self.connection.execute(_LATEST_JOBS, place).fetchnumpy()["submit_offset_s"]
        coverage = Coverage.read(self.connection, self.source, self.cluster)
        if not len(submits_s := submits_s[coverage.includes(submits_s)]):
            return None
        # In a gap the log lacks most jobs, so the replay begins after the last one.
        unbroken = [stretch for stretch in coverage.stretches() if stretch.since_s <= submits_s.max()][-1]
        submits_s = submits_s[submits_s >= unbroken.since_s]
        if self.period.since_s == -math.inf:
            submits_s = submits_s[submits_s >= submits_s.max() - DAYS * 86400]
        window = replace(self.period, since_s=float(math.floor(submits_s.min())))
        study = Study(self.connection, self.source, self.cluster, window, Options(predictor=PREDICTOR))
        if study.real.basis == "peak" or not study.real.gpus or not len(study.workload(study.real).scored_submits_s):
            return None
        return study

    @cached_property
    def has_dates(self) -> bool:
        return have_dates(self.connection, self.source, [self.cluster])

    def day_of(self, seconds: float) -> str:
        return f"{EPOCH + timedelta(seconds=seconds):%Y-%m-%d}" if self.has_dates else f"day {seconds // 86400:.0f}"

    @property
    def policy(self) -> str:
        return (self.study and self.study.settings.policy) or "backfill"

    @cached_property
    def baselines(self) -> dict[str, Result]:
        """The record, and the replay on the real nodes."""
        if not self.study:
            return {}
        simulation = self.study.simulation(self.study.real)
        return {name: self.study.replay(simulation, name) for name in (RECORDED, self.policy)}

    def what_ifs(self) -> list[dict[str, Any]]:
        """A summary for each kind of node and change in their count, 0 included."""
        if not (study := self.study):
            return []
        rows = []
        for kind in kinds_of(study.real.nodes)[:MAX_KINDS]:
            like = kind[0].name or OTHERS
            for added in changes(len(kind)):
                result = self.baselines[self.policy]
                if added:
                    result = study.replay(study.simulation(study.real.with_added(like, added)), self.policy)
                rows.append({"like": like, "node": str(kind[0]), "added": added, "nodes": len(kind) + added})
                rows[-1] |= result.summary
        return rows

    def command(self, *more: str) -> str:
        """The command that gives the same figures."""
        words = ["gputrace", "simulate", "--source", self.source, "--cluster", self.cluster, "--policy", self.policy]
        window = self.study.window if self.study else self.period
        for flag, seconds in (("--since", window.since_s), ("--until", window.until_s)):
            if np.isfinite(seconds):
                words += [
                    flag,
                    (EPOCH + timedelta(seconds=seconds)).isoformat() if self.has_dates else f"{seconds:.0f}",
                ]
        return shlex.join([*words, "--predictor", PREDICTOR, *more])


def changes(nodes: int) -> list[int]:
    """A tenth fewer, two more, and about a tenth and a quarter more."""
    tenth, quarter = max(1, round(nodes / 10)), max(4, round(nodes / 4))
    return sorted({-tenth if nodes > 1 else 0, 0, 2, tenth, quarter})
