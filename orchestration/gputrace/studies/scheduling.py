"""One queue's jobs, run to their end. Jobs are numbered in arrival order, and all amounts are whole numbers."""

from bisect import bisect_left, insort
from collections.abc import Iterator
from heapq import heapify, heappop, heappush, heapreplace

from gputrace.studies.nodes import Nodes, Placement

NEVER = 1 << 62
REPORT_EVERY = 20_000  # arrivals


class Queue:
    """`run` fills `starts`, `ends` and `preemptions`."""

    def __init__(self, nodes: Nodes, submits: list[int], gpus: list[int], runs: list[int]) -> None:
        self.nodes, self.submits, self.gpus, self.runs = nodes, [*submits, NEVER], gpus, runs
        self.starts, self.ends, self.preemptions = ([0] * len(gpus) for _ in range(3))

    def run(self, order: list[int]) -> Iterator[int]:
        """Start waiting jobs in this order, and stop at the first that cannot be placed. Yields counts of arrivals."""
        nodes, submits, gpus, arrived = self.nodes, self.submits, self.gpus, 0
        ranks = [0] * len(order)
        for rank, job in enumerate(order):
            ranks[job] = rank
        waiting: list[int] = []
        running: list[tuple[int, int, Placement]] = []
        while running or arrived < len(gpus):
            now = min(running[0][0], submits[arrived]) if running else submits[arrived]
            while running and running[0][0] == now:
                nodes.release(heappop(running)[2])
            while submits[arrived] == now:
                heappush(waiting, ranks[arrived])
                arrived += 1
                if arrived % REPORT_EVERY == 0:
                    yield REPORT_EVERY
            while waiting and (placement := nodes.place(gpus[job := order[waiting[0]]])):
                heappop(waiting)
                self.starts[job], self.ends[job] = now, now + self.runs[job]
                heappush(running, (self.ends[job], job, placement))
        yield arrived % REPORT_EVERY


class PreemptiveQueue(Queue):
    """The jobs with the least time left get the GPUs."""

    def run(self, order: list[int]) -> Iterator[int]:
        self.waiting: dict[int, list[tuple[int, int]]] = {}  # by size: time left and job, sorted
        self.running: list[tuple[int, int]] = []  # end and job, sorted
        self.running_gpus: list[int] = []  # in the same order
        self.placements: dict[int, Placement] = {}
        submits, running, arrived = self.submits, self.running, 0
        while running or arrived < len(self.gpus):
            now = min(running[0][0], submits[arrived]) if running else submits[arrived]
            while running and running[0][0] == now:
                self._stop(0)
            while submits[arrived] == now:
                insort(self.waiting.setdefault(self.gpus[arrived], []), (self.runs[arrived], arrived))
                arrived += 1
                if arrived % REPORT_EVERY == 0:
                    yield REPORT_EVERY
            if self.waiting:
                self._decide(now)
        yield arrived % REPORT_EVERY

    def _decide(self, now: int) -> None:
        chosen, preempted = self._choose(now)
        for index in reversed(preempted):
            end, job = self._stop(index)
            self.preemptions[job] += 1
            insort(self.waiting.setdefault(self.gpus[job], []), (end - now, job))
        for left, job in chosen:
            if placement := self.nodes.place(self.gpus[job]):
                alike = self.waiting[self.gpus[job]]
                del alike[bisect_left(alike, (left, job))]
                if not alike:
                    del self.waiting[self.gpus[job]]
                self.starts[job] = self.starts[job] if self.preemptions[job] else now
                self.ends[job], self.placements[job] = now + left, placement
                index = bisect_left(self.running, (now + left, job))
                self.running.insert(index, (now + left, job))
                self.running_gpus.insert(index, self.gpus[job])

    def _choose(self, now: int) -> tuple[list[tuple[int, int]], list[int]]:
        """The waiting jobs that fit the budget, and the positions of the running jobs that do not.

        Once a size no longer fits, no later job of that size does, so a long queue is never read to its end.
        """
        budget, passed = self.nodes.count * self.nodes.size, 0
        chosen: list[tuple[int, int]] = []
        preempted: list[int] = []
        heads = [(*alike[0], 0) for alike in self.waiting.values()]
        heapify(heads)
        while True:
            left, job, place = heads[0] if heads else (NEVER, 0, 0)
            ahead = bisect_left(self.running, (now + left, job), passed)
            if (held := sum(self.running_gpus[passed:ahead])) <= budget:
                budget -= held
            else:
                for index in range(passed, ahead):
                    if self.running_gpus[index] <= budget:
                        budget -= self.running_gpus[index]
                    else:
                        preempted.append(index)
            passed = ahead
            if not heads:
                return chosen, preempted
            alike = self.waiting[size := self.gpus[job]]
            if fits := size <= budget:
                budget -= size
                chosen.append((left, job))
            if fits and place + 1 < len(alike):
                heapreplace(heads, (*alike[place + 1], place + 1))
            else:
                heappop(heads)

    def _stop(self, index: int) -> tuple[int, int]:
        del self.running_gpus[index]
        end, job = self.running.pop(index)
        self.nodes.release(self.placements.pop(job))
        return end, job
