"""Finds jobs that no cluster could have run, before the models spread them over hours and nodes."""

import numpy as np
import pyarrow as pa

from gputrace.files.limits import MAX_JOB_GPUS, MAX_JOB_NODES, MAX_NODE_HOURS, MAX_SPAN_YEARS, MAX_STATED_YEARS

YEAR_S = 365.25 * 86400


def beyond_limits(
    *,
    run_s: pa.Array | None = None,
    wait_s: pa.Array | None = None,
    stated_s: pa.Array | None = None,
    gpus: pa.Array | None = None,
    nodes: pa.Array | None = None,
) -> dict[int, str]:
    """The reason for each position that is beyond a limit, for `Rows.reject_at`. NULL is within every limit."""
    run, wait, gpu_count, node_count = (_numbers(values) for values in (run_s, wait_s, gpus, nodes))
    reasons: dict[int, str] = {}
    for values, limit, text in (
        (run / YEAR_S, MAX_SPAN_YEARS, "runs for {:,.1f} years"),
        (_numbers(stated_s) / YEAR_S, MAX_STATED_YEARS, "runs for {:,.1f} years"),
        (wait / YEAR_S, MAX_SPAN_YEARS, "waits for {:,.1f} years"),
        (gpu_count, MAX_JOB_GPUS, "has {:,.0f} GPUs"),
        (node_count, MAX_JOB_NODES, "has {:,.0f} nodes"),
        (node_count * run / 3600, MAX_NODE_HOURS, "takes {:,.0f} node-hours"),
    ):
        for position in np.flatnonzero(values > limit).tolist():
            reasons.setdefault(position, f"the job {text.format(values[position])}, and the limit is {limit:,}")
    return reasons


def _numbers(values: pa.Array | None) -> np.ndarray:
    return np.zeros(1) if values is None else np.asarray(values.cast(pa.float64(), safe=False))


def outside_the_clock(**offsets_s: pa.Array) -> dict[int, str]:
    """The same for times on a relative clock, by column. A trace is no longer than a span may be."""
    reasons: dict[int, str] = {}
    for name, values in offsets_s.items():
        years = _numbers(values) / YEAR_S
        for position in np.flatnonzero((years < 0) | (years > MAX_SPAN_YEARS)).tolist():
            reasons.setdefault(position, f"{name} is not within {MAX_SPAN_YEARS} years after the trace's start")
    return reasons
