"""One queue's nodes and jobs as time goes by. The public names of `Cluster` are what a policy sees and does."""

import math
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass
from heapq import heappop, heappush
from itertools import chain, repeat
from numbers import Integral
from typing import Any

from gputrace.progress import count_text
from gputrace.studies.replay.equal_nodes import EqualNodes
from gputrace.studies.replay.feed import Feed, Record, counted
from gputrace.studies.replay.job import Columns, Job, PolicyError
from gputrace.studies.replay.placement import Nodes
from gputrace.studies.replay.policy import Policy
from gputrace.studies.replay.request import PER_CORE, PER_GIB
from gputrace.studies.replay.reservations import Reservations, Room

MAX_IDLE_TIMERS = 20_000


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
        *,
        has_real_nodes: bool = False,
    ) -> None:
        self.now = -math.inf
        self.preemption_cost_s, self.has_real_nodes = preemption_cost_s, has_real_nodes
        self._nodes: Any = nodes
        self._policy, self._columns, self._runs_s, self._record = policy, columns, runs_s, record
        self._starts_s = record.starts_s
        self._on_start = policy.on_start if _overrides(policy, "on_start") else None
        self._feed, self._reservations = feed, None
        if policy.needs_estimate and isinstance(nodes, Nodes):
            requests = {*feed.requests, *(attempt.request for attempt in feed.next_attempts.values())}
            self._reservations = Reservations(nodes, min(request.least_gpus for request in requests))
        self._waiting: dict[Job, None] = {}
        self._ends: list[tuple[float, int, Job]] = []  # a heap. A preempted job's entry stays until it is on top
        self._due_attempts: list[tuple[float, int, Job, list[int]]] = []  # a heap. A resized job brings its nodes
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

    def victims(self, job: Job, candidates: Iterable[Job]) -> list[Job] | None:
        """Which of these running jobs to preempt so that the job fits, if any do. The first are sacrificed first."""
        placements = {other: other._placement for other in candidates if other._placement}
        spared = self._nodes.sparable(job.request, list(placements.values()))
        return None if spared is None else [other for other, stays in zip(placements, spared, strict=True) if not stays]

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
        if only and not all(isinstance(node, Integral) for node in only):
            raise PolicyError(f"`nodes` takes the nodes' numbers, as in `node.number`; not {nodes!r}.")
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
        arrival_s, next_attempts, due = next(times_s), feed.next_attempts, self._due_attempts
        while True:
            while interrupted and ends and ends[0][0] != ends[0][2]._end_s:
                heappop(ends)
            now = end_s = ends[0][0] if ends else never
            if arrival_s < now:
                now = arrival_s
            if due and due[0][0] < now:
                now = due[0][0]
            if now == never and not waiting:
                return
            if timers and timers[0] <= now:
                now = self._pop_timers(has_arrivals=arrival_s < never or bool(due))
            if now == never:
                raise self._stalled()
            self.now = now
            while end_s == now:
                _, number, job = heappop(ends)
                if job._end_s == now:
                    if number in next_attempts:
                        self._plan_next_attempt(job)
                    release(job._placement)
                    job._placement = job._end_s = None
                    job._ran_s, ends_s[number] = runs_s[number], now
                    if reservations:
                        reservations.ended(job)
                    if on_end:
                        on_end(job, self)
                end_s = ends[0][0] if ends else never
            while due and due[0][0] == now:
                _, _, job, nodes = heappop(due)
                waiting[job] = None
                if not (nodes and self._carry_on(job, nodes)):
                    on_arrival(job, self)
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

    def _plan_next_attempt(self, ended: Job) -> None:
        attempt = self._feed.next_attempts[ended.number]
        job, time_s = Job(attempt.number, attempt.gpus, attempt.request, 0, self._columns), self.now
        nodes = [node for node, _, _ in self.held_by(ended)] if attempt.is_resize else []
        if not attempt.is_resize:
            time_s = max(time_s, attempt.earliest_s)
        self._record.eligible_s[job.number] = time_s
        heappush(self._due_attempts, (time_s, job.number, job, nodes))

    def _carry_on(self, job: Job, own_nodes: Sequence[int]) -> bool:
        """Start a job that is running already, without asking the policy, and on its own nodes if they have room."""
        return bool(own_nodes and self.start(job, own_nodes)) or self.start(job)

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
            f"It leaves {count_text(len(self._waiting), 'job')} waiting, such as {next(iter(self._waiting))!r}, "
            "while no job runs, none is to come and no timer is set."
        )


def _overrides(policy: Policy, method: str) -> bool:
    return getattr(type(policy), method) is not getattr(Policy, method)
