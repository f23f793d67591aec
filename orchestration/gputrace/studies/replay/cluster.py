"""One queue's nodes and jobs as time goes by. The public names of `Cluster` are what a policy sees and does."""

import math
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import chain, repeat
from typing import Any

import numpy as np

from gputrace.studies.replay.equal_nodes import EqualNodes
from gputrace.studies.replay.job import Columns, Job, PolicyError
from gputrace.studies.replay.placement import Nodes
from gputrace.studies.replay.request import PER_CORE, PER_GIB, Request
from gputrace.studies.replay.reservations import Reservations, Room

REPORT_EVERY = 20_000  # arrivals
MAX_IDLE_TIMERS = 1_000_000


class Policy:
    """A scheduler. Each queue gets a copy of its own."""

    knows_future = False  # whether it may read `job.run_s`. Its results are then labelled
    needs_prediction = False  # whether it may read `job.predicted_s`
    needs_estimate = False  # whether it may read `job.estimate_s`, and reserve nodes

    def schedule(self, cluster: "Cluster") -> None:
        """Start and preempt jobs. This is called once at each moment when jobs arrive or end, or a timer is due."""
        raise NotImplementedError

    def on_arrival(self, job: Job, cluster: "Cluster") -> None:
        """The job has become eligible, and waits."""

    def on_start(self, job: Job, cluster: "Cluster") -> None:
        """The job has started or resumed, or was already running when the replay began."""

    def on_end(self, job: Job, cluster: "Cluster") -> None:
        """The job has run to its end."""


@dataclass(frozen=True)
class NodeState:
    number: int
    name: str
    gpus: int
    gpu_models: tuple[str | None, ...]
    partitions: frozenset[str] | None
    free_gpus: int  # cards that nobody uses
    free_cpu_cores: float | None
    free_memory_gib: float | None


@dataclass(frozen=True)
class Feed:
    """A queue's jobs in the order in which they become eligible."""

    numbers: list[int]
    times_s: list[float]
    requests: list[Request]
    gpus: np.ndarray
    ran_s: np.ndarray  # before the replay began
    already_running: Mapping[int, Sequence[int]]  # by number: the nodes that the log names


@dataclass(frozen=True)
class Record:
    """What happened, by each job's number."""

    starts_s: list[float]  # the last start
    ends_s: list[float]
    interrupted: list[tuple[int, float, float]]  # for each preemption: the job, and when that run began and stopped


class Cluster:
    def __init__(
        self,
        nodes: Nodes | EqualNodes,
        policy: Policy,
        feed: Feed,
        columns: Columns,
        runs_s: list[float],
        record: Record,
        preemption_cost_s: float = 0,
    ) -> None:
        self.now = -math.inf
        self.preemption_cost_s = preemption_cost_s
        self._nodes: Any = nodes
        self._policy, self._columns, self._runs_s, self._record = policy, columns, runs_s, record
        self._starts_s = record.starts_s
        self._on_start = policy.on_start if _overrides(policy, "on_start") else None
        self._feed, self._reservations = feed, None
        if policy.needs_estimate and isinstance(nodes, Nodes):
            fewest_gpus = min(request.least_gpus for request in set(feed.requests))
            self._reservations = Reservations(nodes, fewest_gpus)
        self._waiting: dict[Job, None] = {}
        self._ends: list[tuple[float, int, Job]] = []  # a heap. A preempted job's entry stays until it is on top
        self._timers: list[float] = []
        self._idle_timers = 0

    @property
    def waiting(self) -> list[Job]:
        """In the order in which they became eligible or were preempted."""
        return list(self._waiting)

    @property
    def running(self) -> list[Job]:
        jobs = {job.number: job for end_s, _, job in self._ends if job._end_s == end_s}
        return [jobs[number] for number in sorted(jobs)]

    @property
    def nodes(self) -> list[NodeState]:
        nodes = self._nodes
        return [
            NodeState(
                at,
                node.name or f"node-{at}",
                node.gpus,
                tuple(model for model, _ in node.gpus_by_model),
                node.partitions,
                sum(nodes.free[bank] for bank in nodes.banks_of[at]),
                None if node.cpu_cores is None else nodes.cpus[at] / PER_CORE,
                None if node.memory_gib is None else nodes.memory[at] / PER_GIB,
            )
            for at, node in enumerate(nodes.listed)
        ]

    def free_gpus(self) -> list[float]:
        """For each kind of GPU, as `job.pool` numbers them."""
        return self._nodes.free_gpus()

    def held_by(self, job: Job) -> list[tuple[int, int, float]]:
        """For each node that the job runs on: its number, the kind of GPU and their count."""
        return self._nodes.held(job._placement or [])

    def ran_s(self, job: Job) -> float:
        """How much of its run time the job has behind it."""
        if not job._placement:
            return job._ran_s
        return job._ran_s + max(0, self.now - job._begin_s)

    def start(self, job: Job, nodes: Iterable[int] | None = None) -> bool:
        """Start a waiting job, if there is room and no reservation is in the way. `nodes` numbers those it may use."""
        if job not in self._waiting:
            raise PolicyError(f"Only a waiting job can be started, and {job!r} is not waiting.")
        if self._reservations is None and nodes is None:
            placement = self._nodes.place(job.request)
        else:
            placement = self._place_with_care(job, nodes)
        if not placement:
            return False
        del self._waiting[job]
        number = job.number
        self._starts_s[number] = begin_s = self.now
        if job._was_preempted:
            begin_s += self.preemption_cost_s
        job._placement, job._begin_s = placement, begin_s
        job._end_s = end_s = begin_s + (self._runs_s[number] - job._ran_s)
        heappush(self._ends, (end_s, number, job))
        if self._on_start:
            self._on_start(job, self)
        return True

    def preempt(self, job: Job) -> None:
        """Stop a running job. It keeps its progress and waits again."""
        if not job._placement:
            raise PolicyError(f"Only a running job can be preempted, and {job!r} is not running.")
        job._ran_s = self.ran_s(job)
        self._record.interrupted.append((job.number, self._starts_s[job.number], self.now))
        self._nodes.release(job._placement)
        if self._reservations:
            self._reservations.preempted(job)
        job._placement = job._end_s = self._waiting[job] = None
        job._was_preempted = True

    def wake_at(self, time_s: float) -> None:
        """Have `schedule` called at that time."""
        if not self.now < time_s < math.inf:
            raise PolicyError(f"A timer must be set for later than now ({self.now:.0f}), not for {time_s!r}.")
        heappush(self._timers, time_s)

    def reserve(self, job: Job) -> float | None:
        """Keep the nodes that will fit the job soonest, until `schedule` returns. Return when it could start."""
        return self._reserving().reserve(job.request, self.now)

    def new_room(self, pool: frozenset[int]) -> Room | None:
        """The room that has opened since the last `schedule`, if any. A job that failed then needs some of it."""
        return self._reserving().new_room(pool, self.now)

    def _reserving(self) -> Reservations:
        if not self._reservations:
            raise PolicyError("To reserve nodes, set `needs_estimate = True` in the class.")
        return self._reservations

    def _place_with_care(self, job: Job, nodes: Iterable[int] | None) -> Any:
        only = None if nodes is None else set(nodes)
        if not self._reservations:
            found = self._nodes.find(job.request, only=only)
            return found and self._nodes.take(found)
        start_s = self.now - job._ran_s + (self.preemption_cost_s if job._was_preempted else 0)
        end_s = start_s + self._columns["estimate_s"][job.number]
        if not (found := self._nodes.find(job.request, self._reservations.holds, end_s, only)):
            return None
        placement = self._nodes.take(found)
        self._reservations.started(job, placement, start_s, end_s)
        return placement

    def _run(self, advance: Callable[[int], None]) -> None:
        """This loop runs millions of times, so it looks up each name once."""
        policy, feed, reservations, columns = self._policy, self._feed, self._reservations, self._columns
        ends, timers, waiting, runs_s = self._ends, self._timers, self._waiting, self._runs_s
        ends_s, interrupted, never = self._record.ends_s, self._record.interrupted, math.inf
        schedule, on_arrival, release = policy.schedule, policy.on_arrival, self._nodes.release
        on_end = policy.on_end if _overrides(policy, "on_end") else None
        jobs = map(Job, feed.numbers, feed.gpus.tolist(), feed.requests, feed.ran_s.tolist(), repeat(columns))
        times_s, warm = chain(counted(feed.times_s, advance), [never]), feed.already_running
        arrival_s = next(times_s)
        while True:
            while interrupted and ends and ends[0][0] != ends[0][2]._end_s:
                heappop(ends)
            now = end_s = ends[0][0] if ends else never
            if arrival_s < now:
                now = arrival_s
            if now == never and not waiting:
                return
            if timers and timers[0] <= now:
                now = self._pop_timers(has_arrivals=arrival_s < never)
            if now == never:
                raise self._stalled()
            self.now = now
            while end_s == now:
                _, number, job = heappop(ends)
                if job._end_s == now:
                    release(job._placement)
                    job._placement = job._end_s = None
                    job._ran_s, ends_s[number] = runs_s[number], now
                    if reservations:
                        reservations.ended(job)
                    if on_end:
                        on_end(job, self)
                end_s = ends[0][0] if ends else never
            while arrival_s == now:
                job, arrival_s = next(jobs), next(times_s)
                waiting[job] = None
                if not (warm and job.number in warm and self._carry_on(job, warm[job.number])):
                    on_arrival(job, self)
            if reservations:
                reservations.begin_round(now)
                schedule(self)
                reservations.end_round()
            else:
                schedule(self)

    def _carry_on(self, job: Job, recorded_nodes: Sequence[int]) -> bool:
        """Start a job that the log has running, on its own nodes if they are there."""
        return bool(recorded_nodes and self.start(job, recorded_nodes)) or self.start(job)

    def _pop_timers(self, *, has_arrivals: bool) -> float:
        """Return the time of the first. Timers alone would go on for ever, under a policy that lets no job get on."""
        now = heappop(self._timers)
        while self._timers and self._timers[0] == now:
            heappop(self._timers)
        if has_arrivals or (self._ends and self._ends[0][2]._begin_s < now):
            self._idle_timers = 0
        elif (count := self._idle_timers + 1) < MAX_IDLE_TIMERS:
            self._idle_timers = count
        else:
            raise PolicyError(
                f"No job got on during {count:,} timers. The policy starts none, or preempts each before it has "
                "made up for --preemption-cost."
            )
        return now

    def _stalled(self) -> PolicyError:
        return PolicyError(
            f"{len(self._waiting):,} jobs still wait, such as {next(iter(self._waiting))!r}, and no job runs, none is "
            "to come and no timer is set. The policy must start them."
        )


def _overrides(policy: Policy, method: str) -> bool:
    return getattr(type(policy), method) is not getattr(Policy, method)


def counted(times_s: list[float], advance: Callable[[int], None]) -> Iterator[float]:
    """The same times, with progress reported as they are read."""

    def parts() -> Iterator[list[float]]:
        for at in range(0, len(times_s), REPORT_EVERY):
            yield (part := times_s[at : at + REPORT_EVERY])
            advance(len(part))

    return chain.from_iterable(parts())
