"""Backfill in the order of Slurm's multifactor priority."""

import math
from dataclasses import dataclass

from gputrace.studies.replay.cluster import Cluster
from gputrace.studies.replay.fair_tree import FairTree, Usage
from gputrace.studies.replay.job import Job
from gputrace.studies.replay.policies.backfill import Backfill


@dataclass(frozen=True)
class Weights:
    age: float
    fair_share: float
    max_age_s: float
    period_s: float  # between two calculations of all priorities
    # These are by the job's number.
    tiers: list[float]  # a higher partition tier goes first, whatever the priority
    fixed: list[float]  # the priority from its size, partition and QOS
    age_from_s: list[float]
    leaves: list[int]  # its association in the tree
    rates: list[float]  # the usage that each second of it adds


class Fairshare(Backfill):
    def __init__(self, weights: Weights, tree: FairTree, usage: Usage) -> None:
        super().__init__()
        self._weights, self._tree, self._usage = weights, tree, usage
        self._factors = [0.0] * tree.size
        self._now = self._next_calculation_s = self._timer_s = -math.inf

    def priority(self, job: Job) -> tuple[float, int]:
        weights, number = self._weights, job.number
        age_s = self._now - weights.age_from_s[number]
        age = 1 if age_s >= weights.max_age_s else max(age_s, 0) / weights.max_age_s
        fair_share = self._factors[weights.leaves[number]]
        return -weights.tiers[number], -int(weights.fixed[number] + weights.age * age + weights.fair_share * fair_share)

    def on_arrival(self, job: Job, cluster: Cluster) -> None:
        self._now = cluster.now
        super().on_arrival(job, cluster)

    def on_start(self, job: Job, cluster: Cluster) -> None:
        self._usage.change(cluster.now, self._weights.leaves[job.number], self._weights.rates[job.number])

    def on_end(self, job: Job, cluster: Cluster) -> None:
        self._usage.change(cluster.now, self._weights.leaves[job.number], -self._weights.rates[job.number])

    def schedule(self, cluster: Cluster) -> None:
        now, period_s = cluster.now, self._weights.period_s
        if self.waiting_jobs and now >= self._next_calculation_s:
            last_s = now if self._next_calculation_s == -math.inf else self._next_calculation_s
            self._now, self._next_calculation_s = now, now + period_s - (now - last_s) % period_s
            self._factors = self._tree.factors(self._usage.at(now)).tolist()
            self.reorder()
        super().schedule(cluster)
        if self.waiting_jobs > 1 and self._timer_s < self._next_calculation_s:
            self._timer_s = self._next_calculation_s
            cluster.wake_at(self._timer_s)
