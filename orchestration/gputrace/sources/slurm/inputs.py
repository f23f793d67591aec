"""Divides a request among the files, sacct and Prometheus."""

from dataclasses import replace

from gputrace.errors import UsageError
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.clusters import cluster_name
from gputrace.ingest.prometheus.source import PrometheusSource
from gputrace.ingest.source import Request, Task, flag_of
from gputrace.sources.slurm.planning import Planner, plan_tasks
from gputrace.sources.slurm.pulling import set_up_sacct
from gputrace.sources.slurm.stored import SACCT, SCHEDULER_TABLES, SIDE_INPUTS

# Each of these options is only allowed together with one of the options listed for it.
NEEDS = {
    "inventory_date": ("inventory",),
    "match": ("prometheus",),
    "credentials": ("prometheus",),
    "since": ("sacct", "prometheus"),
    "until": ("sacct", "prometheus"),
}


def plan_request(source: PrometheusSource, request: Request, home: Home, stored: list[Partition]) -> list[Task]:
    given = request.options
    for name, others in NEEDS.items():
        if name in given and not given.keys() & others:
            raise UsageError(f"{flag_of(name)} needs {' or '.join(map(flag_of, others))}.")
    if "days" in given:
        return source.pull_named_days(request, home, stored)
    if not given.keys() & {"sacct", "prometheus"}:
        clusters = {partition.options["cluster"] for partition in stored}
        if not request.origin and "cluster" not in given and len(clusters) == 1:
            request = replace(request, options=given | {"cluster": min(clusters)})
        return plan_tasks(request, home, stored)
    if "sacct" in given and (request.origin or given.keys() & {"columns", "timezone"}):
        raise UsageError("--sacct makes its own export, in UTC. Leave out --from, --columns and --timezone.")
    tasks = plan_tasks(request, home, stored) if request.origin else []
    if "sacct" in given:
        # A file that is given in the same command counts in place of what the pull fetches.
        as_files = {table for table in SCHEDULER_TABLES if SIDE_INPUTS[table] in given}
        tasks += [task for task in set_up_sacct(request, home, stored) if task.payload.table not in as_files]
    if not given.keys() & {"prometheus", *SIDE_INPUTS.values()}:
        return tasks
    cluster = _cluster(request, tasks, stored)
    if not request.origin and given.keys() & SIDE_INPUTS.values():
        side = Planner(replace(request, options=given | {"cluster": cluster}), home, stored)
        side.revision = max([side.revision, *(task.payload.facts.revision for task in tasks)])
        side.exports = [task for task in tasks if task.payload.table == SACCT]
        tasks += side.side_tasks() if tasks else side.tasks([])
    if "prometheus" in given:
        tasks += source.set_up_prometheus(request, cluster, home, stored)
    return tasks


def _cluster(request: Request, tasks: list[Task], stored: list[Partition]) -> str:
    """Return the Slurm cluster that the Prometheus samples and the side inputs belong to."""
    loading = {task.request.options["cluster"] for task in tasks}
    known = loading or {partition.options["cluster"] for partition in stored}
    if "cluster" not in request.options and len(known) == 1:
        return min(known)
    cluster = cluster_name(request.options.get("cluster"), stored)
    if cluster not in known and "sacct" not in request.options:
        raise UsageError(
            f"The home has no jobs of {cluster} (its clusters: {', '.join(sorted(known)) or 'none'}). "
            "Load them first, with --sacct or --from."
        )
    return cluster
