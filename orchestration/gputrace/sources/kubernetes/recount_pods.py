"""Works out Kubernetes' spans from the stored rows of pods, in plain Python. It shares no code with the models."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from pathlib import Path

from pyarrow.dataset import field

from gputrace.ingest.prometheus.recount import Row
from gputrace.ingest.recount import SpanRef, is_one_of, lake_rows

FINAL = ("Failed", "Succeeded")
# Days that an earlier release pulled lack these columns.
LATER_COLUMNS = ("mig_profiles", "is_time_sliced", "gpu_cores_pct", "first_running_at", "last_pending_at")


def related_pods(files: list[Path], names: list[str]) -> Iterator[Row]:
    """Every copy of the pods that have these names, and of the other pods of their Jobs."""
    named = is_one_of("pod", names) | is_one_of("uid", names) | is_one_of("owner_name", names)
    pods = list(lake_rows(files, named, ["uid", "owner_name"]))
    of_jobs = is_one_of("owner_name", {pod["owner_name"] for pod in pods} - {None}) & (field("owner_kind") == "Job")
    pods += lake_rows(files, of_jobs, ["uid"])
    return lake_rows(files, is_one_of("uid", {pod["uid"] for pod in pods}))


def spans_of(rows: Iterable[Row]) -> Iterator[tuple[SpanRef, Row]]:
    jobs: dict[tuple, list[Row]] = defaultdict(list)
    for pod in started_pods(rows):
        owner = pod["owner_name"] if pod["owner_kind"] == "Job" else None
        jobs[pod["cluster"], pod["namespace"], owner, None if owner else pod["uid"]].append(pod)
    for (cluster, _, owner, _), pods in jobs.items():
        pods.sort(key=lambda pod: (pod["started_at"], pod["created_at"] or datetime.max, pod["uid"]))
        latest, parallel_from = datetime.min, datetime.max.date()
        for pod in pods:
            parallel_from = (
                min(parallel_from, pod["started_at"].date()) if pod["started_at"] < latest else parallel_from
            )
            latest = max(latest, pod["ended_at"] or datetime.min)
        for number, pod in enumerate(pods, 1):
            is_attempt = owner and pod["started_at"].date() < parallel_from
            yield SpanRef(cluster, owner, number) if is_attempt else SpanRef(cluster, pod["pod"] or pod["uid"], 1), pod


def started_pods(rows: Iterable[Row]) -> list[Row]:
    """One row for each pod that started, from its rows of all days."""
    copies: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        copies[row["cluster"], row["uid"]].append(dict.fromkeys(LATER_COLUMNS) | row)
    return [pod for pod in map(_merged, copies.values()) if pod["started_at"]]


def _merged(copies: list[Row]) -> Row:
    def known(name: str) -> list:
        return [row[name] for row in copies if row.get(name) is not None]

    pod = {name: max(known(name), default=None) for name in copies[0]}
    pod["started_at"] = pod["started_at"] or min(known("first_running_at"), default=None)
    pod["name"] = f"{pod['namespace']}/{pod['pod'] or pod['uid']}"
    completed, running = pod["completed_at"], pod["last_running_at"]
    if not any(row["phase"] in FINAL for row in copies):
        return pod | {"ended_at": pod["last_seen_at"]}
    if completed and not (running and running > completed + timedelta(minutes=2)):
        return pod | {"ended_at": completed}
    unfinished = [
        running,
        pod["last_pending_at"],
        *(row["last_seen_at"] for row in copies if row["phase"] not in FINAL),
    ]
    return pod | {"ended_at": max(filter(None, unfinished), default=None)}
