"""The waiting jobs of one pool. Only those at the front are tried, so a deep queue costs no more than a short one."""

import math
from bisect import bisect_left, insort
from heapq import heappop, heappush
from typing import Any

from gputrace.studies.replay.job import Job
from gputrace.studies.replay.reservations import Room

Key = tuple[Any, int]  # a job's priority and number


class Line:
    def __init__(self, pool: frozenset[int], keys: dict[Job, Key], depth: int) -> None:
        self.pool, self.keys, self.depth = pool, keys, depth
        self.front: list[Job] = []  # sorted
        self.untried: set[Job] = set()  # those of `front` that have not failed to start yet
        self._rest: list[tuple[Key, Job]] = []  # a heap
        # The front again, by the GPUs needed on one node, and sorted by estimate.
        self._by_size: dict[int, list[tuple[float, int, Job]]] = {}

    def add(self, job: Job) -> None:
        if self._rest and self.keys[job] > self._rest[0][0]:
            heappush(self._rest, (self.keys[job], job))
            return
        insort(self.front, job, key=self.keys.__getitem__)
        self._enter(job)
        if len(self.front) > self.depth:
            self._leave(last := self.front.pop())
            heappush(self._rest, (self.keys[last], last))

    def remove(self, job: Job) -> None:
        del self.front[bisect_left(self.front, self.keys[job], key=self.keys.__getitem__)]
        del self.keys[job]
        self._leave(job)
        if self._rest:
            self.front.append(heappop(self._rest)[1])
            self._enter(self.front[-1])

    def sort_again(self) -> None:
        before = set(self.front)
        jobs = sorted([*self.front, *(job for _, job in self._rest)], key=self.keys.__getitem__)
        self.front, self._rest = jobs[: self.depth], [(self.keys[job], job) for job in jobs[self.depth :]]
        for job in before.difference(self.front):
            self._leave(job)
        for job in set(self.front) - before:
            self._enter(job)

    def hopeful(self, room: Room) -> list[Job]:
        """The jobs of the front that may fit into the room, in no order."""
        jobs: list[Job] = []
        for size, alike in self._by_size.items():
            if size <= room.gpus:
                jobs += [job for _, _, job in alike]
            elif size <= room.gpus_for_a_while:
                jobs += [job for _, _, job in alike[: bisect_left(alike, (room.while_s, math.inf))]]
        return room.admitted(jobs)

    def _enter(self, job: Job) -> None:
        self.untried.add(job)
        insort(self._by_size.setdefault(job.request.least_gpus, []), (job.estimate_left_s, job.number, job))

    def _leave(self, job: Job) -> None:
        self.untried.discard(job)
        alike = self._by_size[job.request.least_gpus]
        del alike[bisect_left(alike, (job.estimate_left_s, job.number))]
