"""The policies that start jobs in one order, and stop at the first that cannot be placed."""

from heapq import heappop, heappush
from typing import Any

from gputrace.studies.replay.cluster import Cluster
from gputrace.studies.replay.job import Job
from gputrace.studies.replay.policy import Policy

Line = list[tuple[Any, int, Job]]  # a heap


class InOrder(Policy):
    """A job that cannot be placed holds up the later ones that could use any of its nodes."""

    def __init__(self) -> None:
        self._lines: list[Line] = []
        self._by_pool: dict[frozenset[int], Line] = {}

    def priority(self, job: Job) -> Any:
        """The smallest starts first, and ties go by submission. It is asked once, when the job arrives."""
        return job.number

    def on_arrival(self, job: Job, cluster: Cluster) -> None:
        line = self._by_pool.get(job.request.pool)
        if line is None:
            line = self._by_pool[job.pool] = []
            self._lines.append(line)
        heappush(line, (self.priority(job), job.number, job))

    def schedule(self, cluster: Cluster) -> None:
        if len(self._lines) != 1:
            self._schedule_several(cluster)
            return
        line = self._lines[0]
        while line and cluster.start(line[0][2]):
            heappop(line)

    def _schedule_several(self, cluster: Cluster) -> None:
        open_lines, blocked = [line for line in self._lines if line], set[int]()
        while open_lines:
            line = min(open_lines, key=lambda line: line[0])
            job = line[0][2]
            if blocked.isdisjoint(job.pool) and cluster.start(job):
                heappop(line)
                if line:
                    continue
            else:
                blocked |= job.pool
            open_lines = [other for other in open_lines if other is not line]


class ShortestFirst(InOrder):
    knows_future = True

    def priority(self, job: Job) -> float:
        return job.run_s


class SmallestFirst(InOrder):
    def priority(self, job: Job) -> float:
        return job.gpus


class LeastPredictedGpuTimeFirst(InOrder):
    needs_prediction = True

    def priority(self, job: Job) -> float:
        return job.gpus * job.predicted_s
