"""The scheduling policies. Each gives a number for every job: the smallest starts first, and ties go by arrival."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

from gputrace.studies.arrivals import Arrivals

Order = Callable[[Arrivals, np.ndarray], np.ndarray]  # from the jobs and their predicted run times


@dataclass(frozen=True)
class Policy:
    order: Order
    needs_prediction: bool = False
    knows_future: bool = False
    preempts: bool = False  # its number is then the time that a job has left


POLICIES: dict[str, Policy] = {}


def policy(**traits: bool) -> Callable[[Order], Order]:
    def add(order: Order) -> Order:
        POLICIES[order.__name__] = Policy(order, **traits)
        return order

    return add


@policy()
def fifo(jobs: Arrivals, predicted_s: np.ndarray) -> np.ndarray:
    return jobs.submit_s


@policy(knows_future=True)
def sjf(jobs: Arrivals, predicted_s: np.ndarray) -> np.ndarray:
    return jobs.run_s


@policy(knows_future=True, preempts=True)
def srtf(jobs: Arrivals, predicted_s: np.ndarray) -> np.ndarray:
    return jobs.run_s


@policy()
def smallest(jobs: Arrivals, predicted_s: np.ndarray) -> np.ndarray:
    return jobs.gpus


@policy(needs_prediction=True)
def qssf(jobs: Arrivals, predicted_s: np.ndarray) -> np.ndarray:
    return jobs.gpus * predicted_s
