"""Reads `sacct --json` into the text fields that `--parsable2` would have printed."""

from collections.abc import Iterator, Sequence
from itertools import islice
from typing import IO, Any

import pyarrow as pa

from gputrace.ingest.rows import Reject, Rows
from gputrace.ingest.schema import Column
from gputrace.ingest.text.json_array import json_records

BATCH_JOBS = 20_000
# From Slurm 23.02 on a state is a list of a base state and flags. sacct prints such a flag in place of the base.
PRINTED_FLAGS = ("RESIZING", "REQUEUED", "REVOKED")
NO_VALUE = 2**32 - 2  # this and the number after it stand for "not set" and "unlimited"


def json_rows(stream: IO[bytes], label: str, columns: Sequence[Column]) -> Iterator[Rows]:
    """A rejected record's text is not kept, because it holds the job's name and command line."""
    jobs = ((line, _fields(job)) for line, job, _ in json_records(stream, label, "jobs"))
    schema = pa.schema([("line", pa.int64()), *((column.name, pa.string()) for column in columns)])
    while batch := list(islice(jobs, BATCH_JOBS)):
        good = [{"line": line, **fields} for line, fields in batch if fields]
        rejects = [Reject(line, "the record is no job of sacct --json", None) for line, fields in batch if not fields]
        rows = Rows(label, pa.Table.from_pylist(good, schema), len(batch), rejects)
        rows.note_bad_bytes()
        yield rows


def _fields(job: Any) -> dict[str, str] | None:
    def value(*keys: str) -> Any:
        found = job
        for key in keys:
            found = found.get(key) if isinstance(found, dict) else None
        return _unwrapped(found)

    states, resources = value("state", "current"), _resources(value("tres", "allocated") or [])
    if value("job_id") is None or resources is None:
        return None
    states = states if isinstance(states, list) else [states]
    shown = value("job_id")
    if value("array", "job_id"):
        task = value("array", "task_id")
        shown = f"{value('array', 'job_id')}_{'[]' if task is None else task}"
    elif value("het", "job_id"):
        shown = f"{value('het', 'job_id')}+{value('het', 'job_offset') or 0}"
    code = value("exit_code", "return_code")
    signal = value("exit_code", "signal", "id") or value("exit_code", "signal", "signal_id")
    fields = {
        "job_id": shown,
        "job_id_raw": value("job_id"),
        **{name: value(name) for name in ("account", "partition", "qos")},
        "user": value("user") or value("association", "user"),
        "stated_cluster": value("cluster"),
        "state": next((state for state in (*PRINTED_FLAGS, *states) if state in states), None),
        "exit_code": f"{code or 0}:{signal or 0}" if code is not None or signal else None,
        "submit": value("time", "submission") or None,
        **{name: value("time", name) or None for name in ("eligible", "start", "end")},
        "elapsed_raw": value("time", "elapsed"),
        "timelimit_raw": value("time", "limit"),
        "node_list": value("nodes"),
        "alloc_tres": resources,
        "req_tres": _resources(value("tres", "requested")),
    }
    # JSON can spell half of a surrogate pair, which Arrow cannot store.
    return {
        name: str(v).encode(errors="backslashreplace").decode() for name, v in fields.items() if v not in (None, "")
    }


def _resources(listed: Any) -> str | None:
    """Return the resources as sacct prints them, such as cpu=8,mem=48M. None if the value is not a list of them."""
    if not (isinstance(listed, list) and all(isinstance(resource, dict) for resource in listed)):
        return None
    return ",".join(filter(None, map(_resource, listed)))


def _resource(resource: dict[str, Any]) -> str | None:
    count, kind = _unwrapped(resource.get("count")), resource.get("type")
    name = f"{kind}/{resource['name']}" if resource.get("name") else kind
    if count is None or kind == "energy":
        return None
    return f"{name}={count}M" if kind == "mem" else f"{name}={count}"


def _unwrapped(found: Any) -> Any:
    if isinstance(found, dict) and "number" in found:
        found = found["number"] if found.get("set", True) and not found.get("infinite") else None
    return None if found in (NO_VALUE, NO_VALUE + 1) else found
