"""EASY backfill: a later job may start if, by the time limits, it does not delay the first one that waits."""

import sys
from heapq import heapify, heappop, heappush
from typing import Any

from gputrace.studies.replay.cluster import Cluster
from gputrace.studies.replay.job import Job
from gputrace.studies.replay.policies.line import Key, Line
from gputrace.studies.replay.policy import Policy
from gputrace.studies.replay.request import Request

DEFAULT_DEPTH = 500  # Slurm's default for bf_max_job_test


class Backfill(Policy):
    """Nodes are kept for the first waiting job of each pool, as Slurm keeps them in each partition."""

    needs_estimate = True
    depth: int | None = None  # how many jobs of each pool are tried. A replay sets the cluster's, where this is None

    def __init__(self) -> None:
        self._keys: dict[Job, Key] = {}
        self._lines: dict[frozenset[int], Line] = {}

    def priority(self, job: Job) -> Any:
        """The smallest starts first, and ties go by submission. It is asked on arrival, and by `reorder`."""
        return 0

    def reorder(self) -> None:
        """Ask for every waiting job's priority again."""
        for job in self._keys:
            self._keys[job] = self.priority(job), job.number
        for line in self._lines.values():
            line.sort_again()

    @property
    def waiting_jobs(self) -> int:
        return len(self._keys)

    def on_arrival(self, job: Job, cluster: Cluster) -> None:
        pool = job.request.pool
        if pool not in self._lines:
            self._lines[pool] = Line(pool, self._keys, self.depth or DEFAULT_DEPTH)
        self._keys[job] = self.priority(job), job.number
        self._lines[pool].add(job)

    def schedule(self, cluster: Cluster) -> None:
        if self._keys:
            self._start_first_jobs(cluster)
            self._backfill(cluster)

    def keep_room_for(self, job: Job, cluster: Cluster) -> None:
        cluster.reserve(job)

    def _start_first_jobs(self, cluster: Cluster) -> None:
        keys = self._keys
        heads = [(keys[line.front[0]], line) for line in self._lines.values() if line.front]
        heapify(heads)
        while heads:
            line = heappop(heads)[1]
            if not cluster.start(job := line.front[0]):
                self.keep_room_for(job, cluster)
                line.untried.add(job)  # it met only some of the reservations, so it is tried anew if it is passed
                continue
            line.remove(job)
            if line.front:
                heappush(heads, (keys[line.front[0]], line))

    def _backfill(self, cluster: Cluster) -> None:
        """Try the lines' other jobs, all in one order: each that is new, and each that room may have opened for."""
        keys = self._keys
        turns: list[tuple[Key, list[Job], Line, bool]] = []  # a heap. Each list of jobs has its next one last
        for line in self._lines.values():
            if len(line.front) < 2:
                continue
            first, new = line.front[0], line.untried
            room = cluster.new_room(line.pool)
            if room and (jobs := [job for job in line.hopeful(room) if job not in new]):
                jobs.sort(key=keys.__getitem__, reverse=True)
                turns.append((keys[jobs[-1]], jobs, line, True))
            if len(new) > 1:
                line.untried, jobs = {first}, sorted(new - {first}, key=keys.__getitem__, reverse=True)
                turns.append((keys[jobs[-1]], jobs, line, False))
        heapify(turns)
        failed: dict[Request, float] = {}  # the shortest time left with which each request has failed
        while turns:
            _, jobs, line, is_retry = heappop(turns)
            job = jobs.pop()
            left_s = job.estimate_left_s
            if job.request not in failed or left_s < failed[job.request]:
                if not cluster.start(job):
                    failed[job.request] = left_s
                else:
                    line.remove(job)
                    if is_retry and jobs:
                        room = cluster.new_room(line.pool)
                        jobs = room.admitted(jobs) if room else []
            if jobs:
                heappush(turns, (keys[jobs[-1]], jobs, line, is_retry))


class Greedy(Backfill):
    """Starts whatever fits and keeps nothing for the first job, as Kubernetes' own scheduler does."""

    depth = sys.maxsize

    def keep_room_for(self, job: Job, cluster: Cluster) -> None:
        pass
