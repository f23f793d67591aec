"""A cluster's nodes, from the best that the warehouse knows or from a file."""

import re
from pathlib import Path

from duckdb import DuckDBPyConnection

from gputrace.errors import GputraceError
from gputrace.sources.slurm.inventory import read_nodes
from gputrace.studies.inputs import require_file
from gputrace.studies.replay.hardware import OTHERS, Basis, Hardware, Node
from gputrace.window import Window

GPUS_PER_NODE = 8  # where no inventory says

_DAYS = """
select min(submit_offset_s) // 86400, max(submit_offset_s) // 86400 from marts.jobs
where source = ? and cluster = ? and submit_offset_s >= ? and submit_offset_s < ? and gpus > 0 and run_s > 0
"""
_QUOTAS = """
select virtual_cluster, quantile_disc(gpus, 0.5) from marts.daily_quotas
where source = ? and cluster = ? and epoch(day) / 86400 between floor(?) and floor(?)
group by all having count(gpus) > 0 order by all
"""
_MACHINES = """
select machine_id, gpu_model, gpus, gpus_by_model, cpu_cores, memory_gib, partitions from marts.machines
where source = ? and cluster = ? and gpus > 0 order by length(machine_id), machine_id
"""
_CAPACITY = """
select quantile_disc(capacity_gpu_hours, 0.5) from marts.hourly_cluster_usage
where source = ? and cluster = ? and floor(trace_hour / 24) between floor(?) and floor(?)
"""
_PEAK = "select max(peak_gpus) from marts.node_demand where source = ? and cluster = ?"
_GPU_RESOURCE = re.compile(r"gpu(?::(?!\d+$|no_consume\b)([^:]*))?(?::no_consume)?(?::(\d+))?")


def known_hardware(connection: DuckDBPyConnection, source: str, cluster: str, window: Window) -> Hardware:
    place = [source, cluster]
    days = _days(connection, source, cluster, window)
    if quotas := connection.execute(_QUOTAS, [*place, *days]).fetchall():
        return _in_nodes_of_eight(dict(quotas), "quotas", "the median of each virtual cluster's daily GPUs")
    if machines := connection.execute(_MACHINES, place).fetchall():
        return Hardware.of_real_nodes([_machine(*row) for row in machines], "inventory", "the latest inventory")
    if capacity := median_capacity(connection, source, cluster, window):
        return _in_nodes_of_eight({OTHERS: capacity}, "capacity", "the median capacity")
    [(peak,)] = connection.execute(_PEAK, place).fetchall()
    return _in_nodes_of_eight({OTHERS: peak or 0}, "peak", "the most GPUs held at once")


def median_capacity(connection: DuckDBPyConnection, source: str, cluster: str, window: Window) -> float | None:
    """In GPUs, over the days on which the window's jobs arrive."""
    [(gpus,)] = connection.execute(_CAPACITY, [source, cluster, *_days(connection, source, cluster, window)]).fetchall()
    return gpus


def read_inventory(path: Path) -> Hardware:
    """The saved output of `scontrol show nodes`."""
    require_file(path)
    nodes: dict[str, Node] = {}
    for listed in read_nodes(path):
        if listed.problem:
            raise GputraceError(f"{path}, line {listed.line}: {listed.problem}. Correct that node.")
        if listed.node in nodes:
            raise GputraceError(f"{path}, line {listed.line}: {listed.node} is listed twice. Give a copy its own name.")
        memory_gib = None if listed.real_memory is None else listed.real_memory / 1024
        partitions = _partitions(None if listed.partitions == "(null)" else listed.partitions)
        nodes[listed.node] = Node(listed.node, _gpus_in(listed.gres or ""), listed.cpus, memory_gib, partitions)
    names = sorted((name for name, node in nodes.items() if node.gpus), key=lambda name: (len(name), name))
    if not names:
        raise GputraceError(f"{path} lists no node with GPUs, such as Gres=gpu:a100:4.")
    return Hardware.of_real_nodes([nodes[name] for name in names], "file", path.name)


def _days(connection: DuckDBPyConnection, source: str, cluster: str, window: Window) -> tuple[float | None, ...]:
    return connection.execute(_DAYS, [source, cluster, window.since_s, window.until_s]).fetchall()[0]


def _in_nodes_of_eight(gpus: dict[str, float], basis: Basis, sized_by: str) -> Hardware:
    shapes = {name: (max(0, int(count // GPUS_PER_NODE)), GPUS_PER_NODE) for name, count in gpus.items()}
    return Hardware.of_equal_nodes(shapes, basis, sized_by)


def _machine(
    name: str,
    model: str | None,
    gpus: int,
    counts: list[int] | None,
    cpu_cores: float | None,
    memory_gib: float | None,
    partitions: str | None,
) -> Node:
    by_model: tuple[tuple[str | None, int], ...] = ((model, gpus),)
    if model and counts:
        by_model = tuple(zip(model.split("+"), counts, strict=True))
    elif model and "+" in model:  # the count of each model is not known, so no GPU's model is
        by_model = ((None, gpus),)
    return Node(name, by_model, cpu_cores, memory_gib, _partitions(partitions))


def _partitions(text: str | None) -> frozenset[str] | None:
    return frozenset(text.split(",")) if text else None


def _gpus_in(gres: str) -> tuple[tuple[str | None, int], ...]:
    """A resource is written name[:type][:count], and may be followed by its sockets in brackets."""
    counts: dict[str, int] = {}
    for resource in re.sub(r"\([^)]*\)", "", gres.lower()).split(","):
        if found := _GPU_RESOURCE.fullmatch(resource):
            counts[found[1] or ""] = counts.get(found[1] or "", 0) + int(found[2] or 1)
    return tuple((model or None, count) for model, count in sorted(counts.items()) if count)
