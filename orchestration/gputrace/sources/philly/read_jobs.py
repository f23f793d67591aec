"""Philly's job log, a JSON array."""

import itertools
import unicodedata
from collections import Counter
from collections.abc import Iterator
from datetime import datetime
from typing import IO, Any

import pyarrow as pa

from gputrace.errors import GputraceError
from gputrace.ingest.job_limits import beyond_limits
from gputrace.ingest.rows import Reject, Rows
from gputrace.ingest.text.json_array import json_records
from gputrace.ingest.text.values import optional_time
from gputrace.sources.philly.read_telemetry import MAX_GPUS

BATCH_JOBS = 20_000
FIELDS = ("jobid", "status", "vc", "user", "submitted_time", "attempts")
GPU_NUMBERS = {f"gpu{number}": number for number in range(MAX_GPUS)}


def job_rows(stream: IO[bytes], label: str, schema: pa.Schema) -> Iterator[Rows]:
    records = enumerate(json_records(stream, label), 1)
    never_seen, any_objects = set(FIELDS), False
    while batch := list(itertools.islice(records, BATCH_JOBS)):
        jobs, rejects, texts = [], [], {}
        for position, (line, value, text) in batch:
            try:
                job = _fields(value, "the job")
                any_objects = True
                never_seen -= job.keys()
                jobs.append({"line": line, "position": position, **_job(job)})
                texts[position] = text
            except ValueError as error:
                rejects.append(Reject(line, str(error), " ".join(text.split())))
        absurd = _beyond_limits(jobs)
        rejects += [
            Reject(jobs[n]["line"], why, " ".join(texts[jobs[n]["position"]].split())) for n, why in absurd.items()
        ]
        kept = [job for number, job in enumerate(jobs) if number not in absurd]
        rows = Rows(label, pa.Table.from_pylist(kept, schema), len(batch), rejects)
        rows.note_bad_bytes()
        yield rows
    if any_objects and never_seen:
        raise GputraceError(
            f"{label}: every job is missing the field {', '.join(sorted(never_seen))}. Download it again."
        )


def _beyond_limits(jobs: list[dict[str, Any]]) -> dict[int, str]:
    """A job is judged by its longest attempt, and by the GPUs and machines of its largest."""
    if not jobs:
        return {}
    sizes = []
    for job in jobs:
        starts, submitted = job["start_times"], job["submitted_time"]
        runs = [
            (end - start).total_seconds() for start, end in zip(starts, job["end_times"], strict=True) if start and end
        ]
        waits = [(start - submitted).total_seconds() for start in starts if start and submitted]
        gpus = Counter(job["detail_attempts"])
        nodes = Counter(attempt for attempt, _ in set(zip(job["detail_attempts"], job["detail_machines"], strict=True)))
        sizes.append(
            [max(runs, default=0), min(waits, default=0), *(max(c.values(), default=0) for c in (gpus, nodes))]
        )
    run_s, wait_s, gpu_counts, node_counts = map(pa.array, zip(*sizes, strict=True))
    return beyond_limits(run_s=run_s, wait_s=wait_s, gpus=gpu_counts, nodes=node_counts)


def _job(job: dict[str, Any]) -> dict[str, Any]:
    row: dict[str, Any] = {name: _text(job, name) for name in ("jobid", "status", "vc", "user")}
    if row["jobid"] is None:
        raise ValueError("jobid has no value")
    attempts = [_fields(attempt, "an attempt") for attempt in _items(job, "attempts")]
    held = [
        (number, machine, _gpu_number(gpu))
        for number, attempt in enumerate(attempts, 1)
        for detail in (_fields(entry, "a detail") for entry in _items(attempt, "detail"))
        for machine in [_machine(detail)]
        for gpu in _items(detail, "gpus")
    ]
    return row | {
        "submitted_time": _time(job, "submitted_time"),
        "start_times": [_time(attempt, "start_time") for attempt in attempts],
        "end_times": [_time(attempt, "end_time") for attempt in attempts],
        "detail_attempts": [number for number, _, _ in held],
        "detail_machines": [machine for _, machine, _ in held],
        "detail_gpus": [gpu for _, _, gpu in held],
    }


def _fields(value: Any, what: str) -> dict[str, Any]:
    if not isinstance(value, dict):
        raise ValueError(f"{what} is not a JSON object")
    return {key.lower(): item for key, item in value.items()}


def _items(fields: dict[str, Any], name: str) -> list[Any]:
    if not isinstance(items := fields.get(name) or [], list):
        raise ValueError(f"{name} is not a list")
    return items


def _text(fields: dict[str, Any], name: str) -> str | None:
    value = fields.get(name)
    if isinstance(value, str) and value.isascii():
        return value.strip() or None
    # A hash such as 6214e9 that was saved as a number has lost its spelling.
    if isinstance(value, dict | list | float):
        raise ValueError(f"{name} is not text")
    text = "" if value is None else str(value).encode(errors="backslashreplace").decode()
    return unicodedata.normalize("NFC", text).strip() or None


def _machine(detail: dict[str, Any]) -> str:
    if (machine := _text(detail, "ip")) is None:
        raise ValueError("a detail has no ip")
    return machine


def _gpu_number(name: Any) -> int:
    if (number := GPU_NUMBERS.get(str(name).strip().lower())) is None:
        raise ValueError(f"{str(name)[:40]!r} is not a GPU name such as gpu0")
    return number


def _time(fields: dict[str, Any], name: str) -> datetime | None:
    try:
        return optional_time(fields.get(name))
    except ValueError as error:
        raise ValueError(f"{name} {str(fields[name])[:40]!r} {error}") from None
