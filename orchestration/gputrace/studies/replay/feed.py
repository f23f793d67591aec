"""What goes into the replay of one queue, and what comes out."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import chain

import numpy as np

from gputrace.studies.replay.request import Request

REPORT_EVERY = 20_000  # arrivals


@dataclass(frozen=True)
class NextAttempt:
    number: int
    gpus: float
    request: Request
    earliest_s: float  # it also waits for the attempt before it to end
    is_resize: bool  # the job then goes on at once, if there is room


@dataclass(frozen=True)
class Feed:
    """A queue's jobs in the order in which they become eligible."""

    numbers: list[int]
    times_s: list[float]
    requests: list[Request]
    gpus: np.ndarray
    ran_s: np.ndarray  # before the replay began
    already_running: Mapping[int, Sequence[int]]  # by number: the nodes that the log names
    next_attempts: Mapping[int, NextAttempt]  # by the number of the attempt before. These are not in the lists above


@dataclass(frozen=True)
class Record:
    """What happened, by each job's number."""

    starts_s: list[float]  # the last start
    ends_s: list[float]
    interrupted: list[tuple[int, float, float]]  # for each preemption: the job, and when that run began and stopped
    eligible_s: dict[int, float]  # of each further attempt


def counted(times_s: list[float], advance: Callable[[int], None]) -> Iterator[float]:
    """The same times, with progress reported as they are read."""

    def parts() -> Iterator[list[float]]:
        for at in range(0, len(times_s), REPORT_EVERY):
            yield (part := times_s[at : at + REPORT_EVERY])
            advance(len(part))

    return chain.from_iterable(parts())
