"""Kubernetes' spans and readings from the lake, for `verify`."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from random import Random

from pyarrow.dataset import field

from gputrace.ingest.prometheus.recount import Row, count_samples, samples_of_span
from gputrace.ingest.recount import Counts, SpanRef, drawn, is_one_of, lake_rows

PHASES = (None, "Pending", "Unknown", "Running", "Failed", "Succeeded")


def sample_spans(lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
    return drawn((span for span, pod in _spans(lake_rows(lake["pods"])) if pod["gpus"]), size, random)


def recount(lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    counts: dict[SpanRef, list[Counts]] = defaultdict(list)
    for span, pod in _spans(_related_pods(lake["pods"], [span.job_id for span in spans])):
        if span not in spans or not pod["gpus"] or not pod["ended_at"]:
            continue
        start, end, owner = pod["started_at"], pod["ended_at"], field("owner") == f"{pod['namespace']}/{pod['pod']}"
        rows = list(samples_of_span(lake["gpu_samples"], pod["cluster"], start, end, owner))
        # A name may linger on the host of an earlier pod. On each day, the host with the most samples is the pod's.
        seen = Counter((row["sampled_at"].date(), row["host"]) for row in rows)
        hosts = dict(sorted(seen, key=lambda pair: (seen[pair], pair)))
        own = (("node", row) for row in rows if hosts[row["sampled_at"].date()] == row["host"])
        counts[span].append(count_samples(start, end, own, round(pod["gpus"])))
    return counts


def _related_pods(files: list[Path], names: list[str]) -> Iterator[Row]:
    """Every copy of the pods that have these names, and of the other pods of their Jobs."""
    named = is_one_of("pod", names) | is_one_of("uid", names) | is_one_of("owner_name", names)
    pods = list(lake_rows(files, named, ["uid", "owner_name"]))
    of_jobs = is_one_of("owner_name", {pod["owner_name"] for pod in pods} - {None}) & (field("owner_kind") == "Job")
    pods += lake_rows(files, of_jobs, ["uid"])
    return lake_rows(files, is_one_of("uid", {pod["uid"] for pod in pods}))


def _spans(rows: Iterator[Row]) -> Iterator[tuple[SpanRef, Row]]:
    copies: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in rows:
        copies[row["cluster"], row["uid"]].append(row)
    jobs: dict[tuple, list[Row]] = defaultdict(list)
    for pod in (pod for pod in map(_merged, copies.values()) if pod["started_at"]):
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


def _merged(copies: list[Row]) -> Row:
    pod = {name: max((row[name] for row in copies if row[name] is not None), default=None) for name in copies[0]}
    is_final = max(PHASES.index(row["phase"]) for row in copies) >= PHASES.index("Failed")
    return pod | {"ended_at": (pod["completed_at"] or pod["last_running_at"]) if is_final else pod["last_seen_at"]}
