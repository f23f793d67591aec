"""The policies that rank running and waiting jobs together, and hand the GPUs down that list."""

from bisect import bisect_left, insort
from heapq import heapify, heappop, heappush, heapreplace

from gputrace.studies.replay.cluster import Cluster, Policy
from gputrace.studies.replay.job import Job

Rank = tuple[float, ...]  # the smallest is served first. Its last part is the job's number, which breaks ties
ROUNDING = 1e-7  # shares of a card are added up in floating point here


class Preemptive(Policy):
    """Running jobs that get no GPUs are preempted. A waiting job that gets some but cannot be placed is passed over."""

    def __init__(self) -> None:
        self._waiting: dict[tuple[frozenset[int], float], list[tuple[Rank, Job]]] = {}  # by pool and size, sorted
        self._running: list[tuple[Rank, Job, list[tuple[int, int, float]]]] = []  # sorted, with what each holds
        self._ranks: dict[Job, Rank] = {}  # of the running jobs

    def waiting_rank(self, job: Job, cluster: Cluster) -> Rank:
        """It must not change while the job waits."""
        raise NotImplementedError

    def running_rank(self, waiting_rank: Rank, now: float) -> Rank:
        """The rank that such a job would keep for as long as it ran, if it started now."""
        return waiting_rank

    def on_arrival(self, job: Job, cluster: Cluster) -> None:
        insort(self._waiting.setdefault((job.pool, job.gpus), []), (self.waiting_rank(job, cluster), job))

    def on_start(self, job: Job, cluster: Cluster) -> None:
        self._ranks[job] = rank = self.running_rank(self.waiting_rank(job, cluster), cluster.now)
        insort(self._running, (rank, job, cluster.held_by(job)))

    def on_end(self, job: Job, cluster: Cluster) -> None:
        del self._running[bisect_left(self._running, (self._ranks.pop(job),))]

    def schedule(self, cluster: Cluster) -> None:
        if not self._waiting:
            return
        chosen, preempted = self._choose(cluster)
        for job in preempted:
            Preemptive.on_end(self, job, cluster)
            cluster.preempt(job)
            self.on_arrival(job, cluster)
        for rank, job in chosen:
            if cluster.start(job):
                alike = self._waiting[job.pool, job.gpus]
                del alike[bisect_left(alike, (rank,))]
                if not alike:
                    del self._waiting[job.pool, job.gpus]

    def _choose(self, cluster: Cluster) -> tuple[list[tuple[Rank, Job]], list[Job]]:
        """The waiting jobs that get GPUs, and the running jobs that do not.

        Once a size no longer fits, no later job of that size does, so a long queue is never read to its end.
        """
        budget, now, running = cluster.free_gpus(), cluster.now, self._running
        heads = [(alike[0][0], 0, alike) for alike in self._waiting.values()]
        if len(heads) == 1 and len(alike := heads[0][2]) == 1 and _spend(list(budget), alike[0][1]):
            return list(alike), []
        heapify(heads)
        # The running jobs that rank before every waiting one keep their GPUs. The others' are handed out again.
        passed = bisect_left(running, (self.running_rank(heads[0][0], now),))
        for _, _, held in running[passed:]:
            for _, kind, gpus in held:
                budget[kind] += gpus
        chosen: list[tuple[Rank, Job]] = []
        preempted: list[Job] = []
        while True:
            ahead = bisect_left(running, (self.running_rank(heads[0][0], now),), passed) if heads else len(running)
            for _, job, held in running[passed:ahead]:
                is_short = False
                for _, kind, gpus in held:
                    budget[kind] -= gpus
                    is_short = is_short or budget[kind] < -ROUNDING
                if is_short:
                    preempted.append(job)
                    for _, kind, gpus in held:
                        budget[kind] += gpus
            passed = ahead
            if not heads:
                return chosen, preempted
            _, place, alike = heads[0]
            if fits := _spend(budget, alike[place][1]):
                chosen.append(alike[place])
            if fits and place + 1 < len(alike):
                heapreplace(heads, (alike[place + 1][0], place + 1, alike))
            else:
                heappop(heads)


def _spend(budget: list[float], job: Job) -> bool:
    """Take the job's GPUs from the kinds that it can use, if they have enough."""
    if len(job.pool) == 1:
        [kind] = job.pool
        if fits := budget[kind] >= job.gpus - ROUNDING:
            budget[kind] -= job.gpus
        return fits
    if sum(budget[kind] for kind in job.pool) < job.gpus - ROUNDING:
        return False
    left = job.gpus
    for kind in sorted(job.pool, key=lambda kind: -budget[kind]):
        part = min(left, budget[kind])
        budget[kind], left = budget[kind] - part, left - part
    return True


class LeastTimeLeft(Preemptive):
    knows_future = True

    def waiting_rank(self, job: Job, cluster: Cluster) -> Rank:
        ran_s = cluster.ran_s(job)
        return job.run_s - ran_s + (cluster.preemption_cost_s if ran_s else 0), job.number

    def running_rank(self, waiting_rank: Rank, now: float) -> Rank:
        return now + waiting_rank[0], waiting_rank[1]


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
        return job in self._demoted, self._first_starts.get(job, float("inf")), job.number

    def on_start(self, job: Job, cluster: Cluster) -> None:
        ran_s, is_resumed = cluster.ran_s(job), job in self._first_starts
        self._first_starts.setdefault(job, cluster.now - ran_s)
        super().on_start(job, cluster)
        if job.gpus and job not in self._demoted:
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
