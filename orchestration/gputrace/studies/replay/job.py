"""A job, as a policy sees it."""

from typing import Any

import pyarrow as pa

from gputrace.errors import GputraceError
from gputrace.studies.replay.request import Request


class PolicyError(GputraceError):
    """A policy did something that no scheduler can do."""


class Columns(dict[str, list]):
    """The workload's columns as lists. Each is converted when a policy first asks for it, since most ask for none."""

    def __init__(self, table: pa.Table, *, knows_future: bool) -> None:
        self.table, self.knows_future = table, knows_future

    def __missing__(self, name: str) -> list:
        if name == "run_s" and not self.knows_future:
            raise PolicyError(
                "A scheduler does not know job.run_s. To read it, set `knows_future = True` in the class. "
                "For a job that has ended, cluster.ran_s(job) gives it."
            )
        if name == "predicted_s" and name not in self.table.column_names:
            raise PolicyError("To read job.predicted_s, set `needs_prediction = True` in the class.")
        if name == "estimate_s" and name not in self.table.column_names:
            raise PolicyError("To read job.estimate_s, set `needs_estimate = True` in the class.")
        self[name] = self.table[name].to_pylist()
        return self[name]


def _column(name: str) -> Any:
    return property(lambda job: job._columns[name][job.number])


class Job:
    """One attempt of a job. Times are seconds on the trace's clock, and what the log does not say is None."""

    __slots__ = (
        "_begin_s",
        "_columns",
        "_end_s",
        "_placement",
        "_ran_s",
        "_was_preempted",
        "gpus",
        "number",
        "request",
    )

    def __init__(self, number: int, gpus: float, request: Request, ran_s: float, columns: Columns) -> None:
        self.number = number  # its place in the order of submission
        self.gpus = gpus
        self.request = request
        self._ran_s = ran_s  # before it last started
        self._columns = columns
        self._was_preempted = False
        self._placement: Any = None  # these two are None unless it runs
        self._end_s: float | None = None
        self._begin_s: float  # when it last went on with its work

    @property
    def pool(self) -> frozenset[int]:
        """Numbers the kinds of GPU that it can use. Two jobs compete for nodes if their pools overlap."""
        return self.request.pool

    @property
    def estimate_left_s(self) -> float:
        """Of a waiting job: its estimate, less the time that it has run."""
        return self._columns["estimate_s"][self.number] - self._ran_s

    job_id: str = _column("job_id")
    user_id: str | None = _column("user_id")
    account: str | None = _column("account")
    virtual_cluster: str | None = _column("virtual_cluster")
    qos: str | None = _column("qos")
    nodes: int | None = _column("nodes")
    cpu_cores: float | None = _column("cpu_cores")
    memory_gib: float | None = _column("memory_gib")
    submit_s: float = _column("submit_s")
    eligible_s: float = _column("eligible_s")
    time_limit_s: float | None = _column("time_limit_s")
    predicted_s: float = _column("predicted_s")
    estimate_s: float = _column("estimate_s")  # its time limit, or else its predicted run time
    run_s: float = _column("run_s")

    def __repr__(self) -> str:
        return f"<job {self.job_id}>"
