"""A cluster's jobs, replayed under a policy. See docs/prediction.md for the rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from gputrace.progress import step_progress
from gputrace.studies.arrivals import Arrivals
from gputrace.studies.nodes import Nodes
from gputrace.studies.policies import POLICIES
from gputrace.studies.queues import OTHERS, Queues
from gputrace.studies.scheduling import PreemptiveQueue, Queue

# The replay counts in whole microseconds and millionths of a GPU, so that a shared GPU leaves no rounding error.
MILLION = 10**6


@dataclass(frozen=True)
class Replayed:
    jobs: Arrivals  # without those that were left out
    start_s: np.ndarray
    end_s: np.ndarray
    wait_s: np.ndarray
    preemptions: np.ndarray


class Simulation:
    def __init__(self, arrivals: Arrivals, queues: Queues) -> None:
        codes, names = arrivals.codes("virtual_cluster")
        self.shapes, places = [*queues.shapes.values(), (0, 0)], {name: n for n, name in enumerate(queues.shapes)}
        queue_of = np.array([places.get(name or OTHERS, places.get(OTHERS, -1)) for name in names])[codes]
        self.is_replayed = arrivals.gpus <= np.array([nodes * size for nodes, size in self.shapes])[queue_of]
        self.queues, self.queue_of = queues, queue_of[self.is_replayed]
        self.jobs = Arrivals(arrivals.source, arrivals.cluster, arrivals.table.filter(self.is_replayed))

    def replay(self, name: str, predicted_s: np.ndarray | None = None) -> Replayed:
        """`predicted_s` has a value for each of `self.jobs`."""
        jobs, policy = self.jobs, POLICIES[name]
        priorities = policy.order(jobs, np.full(len(jobs), np.nan) if predicted_s is None else predicted_s)
        submits, gpus, runs = (np.rint(v * MILLION).astype(np.int64) for v in (jobs.submit_s, jobs.gpus, jobs.run_s))
        starts, ends, preemptions = np.zeros((3, len(jobs)), np.int64)
        with step_progress(f"{jobs.cluster}: replaying {name}", len(jobs), "jobs") as advance:
            for number in np.unique(self.queue_of):
                own, (count, size) = np.flatnonzero(self.queue_of == number), self.shapes[number]
                kind = PreemptiveQueue if policy.preempts else Queue
                queue = kind(
                    Nodes(count, size * MILLION), submits[own].tolist(), gpus[own].tolist(), runs[own].tolist()
                )
                for arrived in queue.run(np.argsort(priorities[own], kind="stable").tolist()):
                    advance(arrived)
                starts[own], ends[own], preemptions[own] = queue.starts, queue.ends, queue.preemptions
        return Replayed(jobs, starts / MILLION, ends / MILLION, (ends - submits - runs) / MILLION, preemptions)

    def summary(self, name: str, replayed: Replayed, predictor: str) -> dict[str, Any]:
        return {
            "jobs": len(self.jobs),
            "left_out": len(self.is_replayed) - len(self.jobs),
            "mean_completion_s": _mean(replayed.wait_s + self.jobs.run_s),
            "mean_wait_s": _mean(replayed.wait_s),
            "queued_jobs": int((replayed.wait_s > 0).sum()),
            "predictor": predictor if POLICIES[name].needs_prediction else None,
            "knows_future": POLICIES[name].knows_future,
            "gpus": self.queues.gpus,
            "recorded_mean_wait_s": _mean(self.jobs.numbers("wait_s")),
        }


def _mean(values: np.ndarray) -> float | None:
    known = values[~np.isnan(values)]
    return float(known.mean()) if len(known) else None
