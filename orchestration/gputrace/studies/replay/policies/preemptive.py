"""The policies that rank running and waiting jobs together, and preempt those that rank worse."""

import math
from bisect import bisect_left, insort
from heapq import heapify, heappop, heappush, heapreplace

from gputrace.studies.replay.cluster import Cluster
from gputrace.studies.replay.job import Job
from gputrace.studies.replay.policy import Policy
from gputrace.studies.replay.request import Request

Rank = tuple[float, ...]  # the smallest is served first. Its last part is the job's number, which breaks ties
ROUNDING = 1e-7  # for sums of shares of a card


class Preemptive(Policy):
    """Each waiting job in turn starts, if need be in place of running jobs that rank worse, or is passed over."""

    def __init__(self) -> None:
        self._waiting: dict[Request, list[tuple[Rank, Job]]] = {}  # sorted
        self._running: list[tuple[Rank, Job]] = []  # sorted
        self._ranks: dict[Job, Rank] = {}  # of the running jobs

    def waiting_rank(self, job: Job, cluster: Cluster) -> Rank:
        """It must not change while the job waits."""
        raise NotImplementedError

    def running_rank(self, waiting_rank: Rank, now: float) -> Rank:
        """The rank that such a job would keep for as long as it ran, if it started now."""
        return waiting_rank

    def on_arrival(self, job: Job, cluster: Cluster) -> None:
        insort(self._waiting.setdefault(job.request, []), (self.waiting_rank(job, cluster), job))

    def on_start(self, job: Job, cluster: Cluster) -> None:
        self._ranks[job] = rank = self.running_rank(self.waiting_rank(job, cluster), cluster.now)
        insort(self._running, (rank, job))

    def on_end(self, job: Job, cluster: Cluster) -> None:
        del self._running[bisect_left(self._running, (self._ranks.pop(job),))]

    def schedule(self, cluster: Cluster) -> None:
        failed: set[Request] = set()  # a later job with the same request would fail too
        heads = sorted((alike[0] for alike in self._waiting.values()), reverse=True)
        while heads:
            rank, job = heads.pop()
            if self._start(rank, job, cluster) or self._start_instead(rank, job, cluster):
                heads = sorted((alike[0] for key, alike in self._waiting.items() if key not in failed), reverse=True)
            else:
                failed.add(job.request)

    def _start(self, rank: Rank, job: Job, cluster: Cluster) -> bool:
        if not cluster.start(job):
            return False
        alike = self._waiting[job.request]
        del alike[bisect_left(alike, (rank,))]
        if not alike:
            del self._waiting[job.request]
        return True

    def _start_instead(self, rank: Rank, job: Job, cluster: Cluster) -> bool:
        worse = self._running[bisect_left(self._running, (self.running_rank(rank, cluster.now),)) :]
        rivals = [other for _, other in reversed(worse) if not job.pool.isdisjoint(other.pool)]
        free = cluster.free_gpus()
        if sum(free[kind] for kind in job.pool) + sum(other.gpus for other in rivals) < job.gpus - ROUNDING:
            return False
        if not (victims := rivals and cluster.victims(job, rivals)):
            return False
        for victim in victims:
            self._preempt(victim, cluster)
        return self._start(rank, job, cluster)

    def _preempt(self, job: Job, cluster: Cluster) -> None:
        Preemptive.on_end(self, job, cluster)
        cluster.preempt(job)
        self.on_arrival(job, cluster)


class LeastTimeLeft(Preemptive):
    """On equal nodes it follows the Helios paper, which hands out GPUs without asking where they are."""

    knows_future = True

    def waiting_rank(self, job: Job, cluster: Cluster) -> Rank:
        ran_s = cluster.ran_s(job)
        return job.run_s - ran_s + (cluster.preemption_cost_s if ran_s else 0), job.number

    def running_rank(self, waiting_rank: Rank, now: float) -> Rank:
        return now + waiting_rank[0], waiting_rank[1]

    def schedule(self, cluster: Cluster) -> None:
        if cluster.has_real_nodes:
            super().schedule(cluster)
        elif self._waiting:
            chosen, preempted = self._hand_out(cluster.free_gpus()[0] + ROUNDING, cluster.now)
            for job in preempted:
                self._preempt(job, cluster)
            for rank, job in chosen:
                self._start(rank, job, cluster)

    def _hand_out(self, budget: float, now: float) -> tuple[list[tuple[Rank, Job]], list[Job]]:
        """Go down the ranks with the GPUs. Return the waiting jobs that get some, and the running jobs that do not.

        Once a size no longer fits, no later job of that size does, so a long queue is never read to its end.
        """
        running, heads = self._running, [(alike[0][0], 0, alike) for alike in self._waiting.values()]
        if len(heads) == 1 and len(alike := heads[0][2]) == 1 and alike[0][1].gpus <= budget:
            return list(alike), []
        heapify(heads)
        # The running jobs that rank before every waiting one keep their GPUs. The others' are handed out again.
        passed = bisect_left(running, (self.running_rank(heads[0][0], now),))
        budget += sum([job.gpus for _, job in running[passed:]])
        chosen: list[tuple[Rank, Job]] = []
        preempted: list[Job] = []
        while True:
            ahead = bisect_left(running, (self.running_rank(heads[0][0], now),), passed) if heads else len(running)
            for _, job in running[passed:ahead]:
                if job.gpus <= budget:
                    budget -= job.gpus
                else:
                    preempted.append(job)
            passed = ahead
            if not heads:
                return chosen, preempted
            _, place, alike = heads[0]
            if fits := alike[place][1].gpus <= budget:
                budget -= alike[place][1].gpus
                chosen.append(alike[place])
            if fits and place + 1 < len(alike):
                heapreplace(heads, (alike[place + 1][0], place + 1, alike))
            else:
                heappop(heads)


class LeastAttainedService(Preemptive):
    """Tiresias-L (Gu et al., NSDI 2019). A job drops to the second queue once it has had this much GPU time.

    In each queue, jobs go by their first start, and those that have not started come last.
    """

    threshold_gpu_s = 3200.0

    def __init__(self) -> None:
        super().__init__()
        self._first_starts: dict[Job, float] = {}
        self._demoted: set[Job] = set()
        self._due: list[tuple[float, int, Job]] = []  # a heap: when each running job reaches the threshold
        self._due_s: dict[Job, float] = {}  # a preemption puts that off

    def waiting_rank(self, job: Job, cluster: Cluster) -> Rank:
        if job.gpus * cluster.ran_s(job) >= self.threshold_gpu_s:
            self._demoted.add(job)
        return job in self._demoted, self._first_starts.get(job, math.inf), job.number

    def on_start(self, job: Job, cluster: Cluster) -> None:
        ran_s, is_resumed = cluster.ran_s(job), job in self._first_starts
        self._first_starts.setdefault(job, cluster.now - ran_s)
        super().on_start(job, cluster)
        if job.gpus and job not in self._demoted and math.isfinite(self.threshold_gpu_s):
            left_s = self.threshold_gpu_s / job.gpus - ran_s + (cluster.preemption_cost_s if is_resumed else 0)
            self._due_s[job] = due_s = cluster.now + max(left_s, 1e-3)
            heappush(self._due, (due_s, job.number, job))
            cluster.wake_at(due_s)

    def on_end(self, job: Job, cluster: Cluster) -> None:
        super().on_end(job, cluster)
        del self._first_starts[job]
        self._demoted.discard(job)
        self._due_s.pop(job, None)

    def schedule(self, cluster: Cluster) -> None:
        while self._due and self._due[0][0] <= cluster.now:
            due_s, _, job = heappop(self._due)
            if job in self._ranks and self._due_s.get(job) == due_s:
                Preemptive.on_end(self, job, cluster)
                self._demoted.add(job)
                Preemptive.on_start(self, job, cluster)
        super().schedule(cluster)
