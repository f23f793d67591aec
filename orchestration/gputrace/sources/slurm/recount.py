"""Counts the idle minutes of Slurm spans again from the lake, for `verify`."""

from collections import defaultdict
from collections.abc import Iterator
from datetime import datetime
from pathlib import Path
from random import Random

import pyarrow.parquet as pq
from pyarrow.dataset import field

from gputrace.ingest.prometheus.recount import added
from gputrace.ingest.recount import Counts, Reading, SpanRef, count_minutes, drawn, is_one_of, lake_rows
from gputrace.sources.slurm.recount_records import Row, records_of, spans_of
from gputrace.sources.slurm.recount_samples import PulledSamples


def sample_spans(lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
    files = [(file, "job_id") for file in lake.get("nvidia_smi", [])]
    files += [(file, "owner") for file in drawn(lake.get("gpu_samples", []), size, random)]
    owners = (pq.ParquetFile(file).read([column])[column].unique().drop_null().to_pylist() for file, column in files)
    names = drawn((name for found in owners for name in found), size, random)
    named = lake_rows(lake.get("sacct", []), is_one_of("job_id_raw", names) | is_one_of("job_id", names))
    records = records_of(lake, [row["job_id_raw"] for row in named])
    spans = (SpanRef(*job, number) for job, rows in records.items() for number, *_ in spans_of(rows))
    return drawn(spans, size, random)


def recount(lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    records = records_of(lake, [span.job_id for span in spans])
    counts: dict[SpanRef, list[Counts]] = defaultdict(list)
    samples = PulledSamples(lake)
    for (cluster, job_id), rows in records.items():
        for number, record, start, end in spans_of(rows):
            if (span := SpanRef(cluster, job_id, number)) in spans:
                names = [job_id, record["job_id"] or job_id]
                own = (field("cluster") == cluster) & is_one_of("job_id", names) & is_one_of("node", record["nodes"])
                held, readings = _readings(lake_rows(lake.get("nvidia_smi", []), own))
                pulled = samples.count(record, start, end, logged=set(held))
                counts[span].append(added([count_minutes(start, end, held, readings), pulled]))
    return counts


def _readings(rows: Iterator[Row]) -> tuple[dict[str, set[int]], list[Reading]]:
    """Return the GPUs in the job's logs, and their samples. Of several copies of a minute, the fullest is used."""
    copies: dict[tuple[str, int, datetime], dict[tuple[int, str], list[float | None]]] = defaultdict(dict)
    newest: dict[str, tuple[int, str]] = {}
    for row in rows:
        version, minute = (row["revision"], row["time_zone"]), row["timestamp_utc"].replace(second=0, microsecond=0)
        copies[row["node"], row["index"], minute].setdefault(version, []).append(row["utilization_gpu"])
        newest[row["node"]] = max(version, newest.get(row["node"], version))
    held: dict[str, set[int]] = defaultdict(set)
    readings = []
    for (node, gpu, minute), versions in copies.items():
        current = [(len(values), version) for version, values in versions.items() if version[1] == newest[node][1]]
        if current:
            held[node].add(gpu)
            readings += [Reading(node, gpu, minute, value) for value in versions[max(current)[1]]]
    return held, readings
