"""A workload on some hardware: which jobs can run there, and when each runs under a policy."""

import gc
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from types import SimpleNamespace
from typing import Any

import numpy as np
import pyarrow as pa

from gputrace.progress import step_progress
from gputrace.studies.replay.cluster import Cluster
from gputrace.studies.replay.equal_nodes import EqualNodes
from gputrace.studies.replay.feed import Feed, NextAttempt, Record
from gputrace.studies.replay.hardware import OTHERS, Hardware, pooled
from gputrace.studies.replay.job import Columns
from gputrace.studies.replay.matching import Matcher
from gputrace.studies.replay.placement import Nodes
from gputrace.studies.replay.policies import BY_NAME, PAPER_POLICIES
from gputrace.studies.replay.policies.in_order import InOrder
from gputrace.studies.replay.policy import Policy
from gputrace.studies.replay.shortcut import run_in_order
from gputrace.studies.replay.workload import BEGAN_EARLIER, LATER, NO_SUBMIT_TIME, WITHOUT_GPU, Workload, group_numbers

NEEDS_ON_REAL_NODES = ["nodes", "cpu_cores", "memory_gib", "gpu_models"]
_UNUSABLE_ROLES = {BEGAN_EARLIER: "that began before the trace (--cold-start)", NO_SUBMIT_TIME: "with no submit time"}
_COUNT_GPUS_ONLY = {BY_NAME[name] for name in PAPER_POLICIES}  # others may look at the nodes, or choose them
PolicyMaker = Callable[[np.ndarray], Policy]  # from the numbers of a queue's jobs


@dataclass(frozen=True)
class Timeline:
    """When each row of the workload ran."""

    first_start_s: np.ndarray
    end_s: np.ndarray
    wait_s: np.ndarray
    preemptions: np.ndarray
    runs: tuple[np.ndarray, np.ndarray, np.ndarray]  # each unbroken run: its row, start and end


@dataclass(frozen=True)
class LeftOut:
    reason: str  # it completes "3 jobs ..."
    jobs: int
    gpu_hours: float


class Simulation:
    def __init__(
        self, workload: Workload, hardware: Hardware, *, is_pooled: bool = False, is_slurm: bool = False
    ) -> None:
        self.hardware, self._as_slurm = hardware, is_slurm and hardware.has_real_nodes and not is_pooled
        self._queues = [pooled(nodes) if is_pooled else nodes for nodes in hardware.queues.values()]
        matchers = [Matcher(nodes, is_pooled=is_pooled) for nodes in [*self._queues, []]]
        places = {name: at for at, name in enumerate(hardware.queues)}

        needs = ["virtual_cluster", "gpus", *(NEEDS_ON_REAL_NODES if hardware.has_real_nodes else [])]
        shape_of, examples = group_numbers(workload.table, needs)
        shapes = workload.table.select(needs).take(examples).to_pylist()
        queues = [places.get(shape["virtual_cluster"], places.get(OTHERS, -1)) for shape in shapes]
        requests = [matchers[queue].request(shape) for queue, shape in zip(queues, shapes, strict=True)]

        problems = {text: workload.roles == role for role, text in _UNUSABLE_ROLES.items()}
        for reason in sorted({request for request in requests if isinstance(request, str)}):
            problems[reason] = np.array([request == reason for request in requests])[shape_of]
        is_kept, self.left_out = _leave_out(workload, problems)
        self.workload = workload.filtered(is_kept)
        self._queue_of = np.array(queues, int)[shape_of[is_kept]]
        self._requests = np.array(requests, object)[shape_of[is_kept]]

    def run(
        self,
        name: str,
        make_policy: PolicyMaker,
        predicted: dict[str, np.ndarray] | None = None,
        preemption_cost_s: float = 0,
    ) -> Timeline:
        """`predicted` has the further columns that the policy needs."""
        workload, table = self.workload, self.workload.table
        for column, values in (predicted or {}).items():
            table = table.append_column(column, pa.array(values))
        record, columns = Record([0.0] * len(workload), [0.0] * len(workload), [], {}), None
        with step_progress(f"{workload.cluster}: replaying {name}", len(workload), "jobs") as advance, _fewer_sweeps():
            for queue in np.flatnonzero(np.bincount(self._queue_of)).tolist():
                numbers = np.flatnonzero(self._queue_of == queue)
                policy = make_policy(numbers)
                if columns is None:
                    columns = Columns(table, knows_future=policy.knows_future)
                nodes, next_attempts = self._empty_nodes(queue, numbers, policy), self._next_attempts(numbers)
                if next_attempts:
                    numbers = np.setdiff1d(numbers, [attempt.number for attempt in next_attempts.values()])
                feed = self._feed(numbers := self._by_entry(numbers), next_attempts)
                if isinstance(nodes, EqualNodes) and isinstance(policy, InOrder) and not next_attempts:
                    left_s = workload.numbers("run_s")[numbers] - workload.numbers("ran_s")[numbers]
                    order = _order(policy, workload, predicted or {}, numbers)
                    run_in_order(nodes, feed, order, left_s.tolist(), record, advance)
                else:
                    parts = nodes, policy, feed, columns, self._runs_s, record, preemption_cost_s
                    Cluster(*parts, has_real_nodes=self.hardware.has_real_nodes)._run(advance)
        return self._timeline(record)

    def as_recorded(self) -> Timeline:
        workload = self.workload
        start_s, end_s = workload.numbers("recorded_start_s"), workload.numbers("recorded_end_s")
        runs = np.arange(len(workload)), start_s, start_s + workload.numbers("run_s")
        return Timeline(start_s, end_s, workload.numbers("recorded_wait_s"), np.zeros(len(workload), int), runs)

    @cached_property
    def _enters_s(self) -> np.ndarray:
        return np.maximum(self.workload.numbers("eligible_s"), self.workload.since_s)

    @cached_property
    def _runs_s(self) -> list[float]:
        return self.workload.numbers("run_s").tolist()

    def _empty_nodes(self, queue: int, numbers: np.ndarray, policy: Policy) -> Nodes | EqualNodes:
        nodes, gpus = self._queues[queue], self.workload.numbers("gpus")[numbers]
        is_simple = not (self.hardware.has_real_nodes or (gpus % 1).any() or 0 in gpus)
        if is_simple and type(policy) in _COUNT_GPUS_ONLY:
            return EqualNodes(len(nodes), nodes[0].gpus)
        return Nodes(nodes, as_slurm=self._as_slurm)

    def _by_entry(self, numbers: np.ndarray) -> np.ndarray:
        """Of the jobs that are already running, the large go first, so that all of them find room."""
        was_running = self.workload.numbers("was_running")[numbers]
        running = numbers[was_running]
        running = running[np.argsort(-self.workload.numbers("gpus")[running], kind="stable")]
        numbers = np.r_[running, numbers[~was_running]]
        return numbers[np.argsort(self._enters_s[numbers], kind="stable")]

    def _next_attempts(self, numbers: np.ndarray) -> dict[int, NextAttempt]:
        workload, attempts = self.workload, {}
        job_of = workload.job_of[numbers]
        for at in np.flatnonzero(job_of[1:] == job_of[:-1]):
            before, number = numbers[at : at + 2].tolist()
            needs = float(workload.numbers("gpus")[number]), self._requests[number]
            is_resize = bool(workload.numbers("ends_in_resize")[before])
            attempts[before] = NextAttempt(number, *needs, float(self._enters_s[number]), is_resize)
        return attempts

    def _feed(self, numbers: np.ndarray, next_attempts: dict[int, NextAttempt]) -> Feed:
        workload, already_running = self.workload, {}
        if len(running := numbers[workload.numbers("was_running")[numbers]]):
            places = {node.name: at for at, node in enumerate(self._queues[0]) if self.hardware.has_real_nodes}
            for number, names in zip(
                running.tolist(), workload.table["machines"].take(running).to_pylist(), strict=True
            ):
                already_running[number] = [places[name] for name in names or () if name in places]
        times_s, requests = self._enters_s[numbers].tolist(), self._requests[numbers].tolist()
        gpus, ran_s = workload.numbers("gpus")[numbers], workload.numbers("ran_s")[numbers]
        return Feed(numbers.tolist(), times_s, requests, gpus, ran_s, already_running, next_attempts)

    def _timeline(self, record: Record) -> Timeline:
        workload, last_start_s, end_s = self.workload, np.array(record.starts_s), np.array(record.ends_s)
        rows, began_s, stopped_s = np.array(record.interrupted).reshape(-1, 3).T
        rows, first_start_s = rows.astype(int), last_start_s.copy()
        np.minimum.at(first_start_s, rows, began_s)
        enters_s = self._enters_s.copy()
        enters_s[list(record.eligible_s)] = list(record.eligible_s.values())
        # Rounding takes away what floating point leaves where times are not whole seconds.
        wait_s = np.round(end_s - enters_s - (workload.numbers("run_s") - workload.numbers("ran_s")), 5) + 0.0
        runs = np.r_[np.arange(len(workload)), rows], np.r_[last_start_s, began_s], np.r_[end_s, stopped_s]
        return Timeline(first_start_s, end_s, wait_s, np.bincount(rows, minlength=len(workload)), runs)


def _order(policy: InOrder, workload: Workload, predicted: dict[str, np.ndarray], numbers: np.ndarray) -> np.ndarray:
    """The priorities of our own policies are arithmetic, so they work on whole columns as they do on one job."""
    columns = {name: workload.numbers(name) for name in ("gpus", "run_s")} | predicted
    jobs: Any = SimpleNamespace(number=numbers, **{name: values[numbers] for name, values in columns.items()})
    return np.lexsort((numbers, policy.priority(jobs)))


def _leave_out(workload: Workload, problems: dict[str, np.ndarray]) -> tuple[np.ndarray, list[LeftOut]]:
    """A job is left out whole, for the first problem that any of its attempts has. Return the rows that stay."""
    job_of, is_kept, left_out = workload.job_of, np.ones(len(workload), bool), []
    for reason, has_problem in problems.items():
        if not (has_problem := has_problem & is_kept).any():
            continue
        is_lost = np.bincount(job_of, has_problem).astype(bool)[job_of]
        is_kept &= ~is_lost
        if (counted := is_lost & ~np.isin(workload.roles, (WITHOUT_GPU, LATER))).any():
            gpu_hours = np.nansum(workload.numbers("gpu_seconds")[counted]) / 3600
            left_out.append(LeftOut(reason, workload.count_jobs(counted), float(gpu_hours)))
    return is_kept, left_out


@contextmanager
def _fewer_sweeps() -> Iterator[None]:
    """Python's garbage collector would go over a deep queue again and again."""
    before = gc.get_threshold()
    gc.set_threshold(1_000_000)
    try:
        yield
    finally:
        gc.set_threshold(*before)
