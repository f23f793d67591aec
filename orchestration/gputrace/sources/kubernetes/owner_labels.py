"""Which of a cluster's pod labels name its accounts and users. The choice is a partition, so the lake remembers it."""

import re
import tempfile
from pathlib import Path

from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.clusters import cluster_slug
from gputrace.ingest.source import Request, Task
from gputrace.project import fingerprint

TABLE = "owner_labels"
OPTIONS = ("account_label", "user_label")


def plan_owner_labels(request: Request, cluster: str, home: Home, stored: list[Partition]) -> list[Task]:
    """An option that is left out keeps its value, and an empty one is forgotten."""
    import pyarrow as pa
    import pyarrow.parquet as pq

    from gputrace.ingest.prometheus.day import FetchedDay

    name = f"{cluster_slug(cluster)}.{TABLE}-{fingerprint(cluster)}"
    earlier = next((partition.facts for partition in stored if partition.name == name), {})
    chosen = {option: earlier.get(option) for option in OPTIONS}
    chosen |= {option: _as_exported(request.options[option]) for option in OPTIONS if option in request.options}
    if not (earlier or any(chosen.values())):
        return []
    home.scratch.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=home.scratch))
    table = pa.Table.from_pylist([chosen], pa.schema(dict.fromkeys(OPTIONS, pa.string())))
    pq.write_table(table, folder / f"{TABLE}.parquet")
    facts = {"pulled": TABLE, "path": TABLE, "cluster": cluster, **chosen}  # `pulled`: no file is read in a refresh
    payload = FetchedDay(folder, facts, [])
    return [Task(name, fingerprint(name, chosen), Request(TABLE, {"cluster": cluster}), payload=payload)]


def _as_exported(typed: str) -> str | None:
    """kube-state-metrics exports the label example.org/costCentre as label_example_org_cost_centre."""
    name = re.sub(r"[^a-zA-Z0-9_]", "_", typed.strip()).removeprefix("label_")
    name = re.sub(r"([a-z0-9])([A-Z])", r"\1_\2", name).lower()
    return f"label_{name}" if name else None
