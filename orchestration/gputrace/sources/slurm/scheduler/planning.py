"""Plans the partitions of the scheduler's settings and shares. Of each kind, the highest revision counts."""

from __future__ import annotations

from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING

from gputrace.errors import GputraceError, UsageError
from gputrace.ingest.source import Task
from gputrace.sources.slurm import files
from gputrace.sources.slurm.exports import existing, stored_path
from gputrace.sources.slurm.facts import Facts, facts_of
from gputrace.sources.slurm.payload import Payload
from gputrace.sources.slurm.scheduler.kinds import Kind, Reading
from gputrace.sources.slurm.stored import SACCT, WITH_NAMES, name_given_to, newest, of_cluster

if TYPE_CHECKING:
    from gputrace.sources.slurm.planning import Planner


def plan_file(planner: Planner, kind: Kind, place: str) -> list[Task]:
    path = existing(place, kind.flag)
    if path.is_dir():
        raise UsageError(f"{path} is a folder. {kind.cure}")
    facts = Facts(path=stored_path(path, planner.home))
    return plan_reading(planner, kind, kind.read(path), path, facts)


def plan_reading(planner: Planner, kind: Kind, reading: Reading, path: Path, facts: Facts) -> list[Task]:
    """A file is named by what it holds. A pull can be made again, so it replaces the last, and they do not pile up."""
    place, table = facts.pulled or str(path), kind.table
    if reading.cluster:
        _check_cluster(planner, reading.cluster, place)
    name = planner.name(table, facts.pulled or reading.digest)
    if not planner.may_load(name, table):
        return []
    # Going back to an earlier file makes it the newest again. A refresh compares a file only with its own versions.
    latest = newest(of_cluster(planner.refreshed or planner.stored, planner.cluster, table))
    is_in_force = latest is not None and (latest.name, facts_of(latest).digest) == (name, reading.digest)
    facts = replace(facts, digest=reading.digest, salt=planner.salt() if table in WITH_NAMES else "")
    payload = Payload(table, [path], facts, reading.warnings, rows=reading.rows)
    return [planner.task(name, place, payload, renew=not is_in_force)]


def _check_cluster(planner: Planner, stated: str, place: str) -> None:
    """A home may have its own name for a cluster, so the Cluster column of the exports decides where there is one."""
    own = {facts_of(export).stated_cluster for export in of_cluster(planner.stored, planner.cluster, SACCT)} - {""}
    own = own or _stated_by(planner.exports)
    if own:
        if stated.casefold() not in map(str.casefold, own):
            raise GputraceError(
                f"{place} is of the cluster {stated}, and the exports of {planner.cluster} are of "
                f"{' and '.join(sorted(own))}. Check the file and --cluster."
            )
    elif stated.casefold() != planner.cluster.casefold():
        others = {partition.options["cluster"].casefold() for partition in planner.stored}
        if (owner := name_given_to(stated, planner.stored)).casefold() in others:
            raise GputraceError(f"{place} is of the cluster {stated}. Load it with --cluster {owner}.")


def _stated_by(exports: list[Task]) -> set[str]:
    """Return the names in the Cluster column of the first export that has any. These are not yet in the lake."""
    from gputrace.sources.slurm.read.export import clusters_in

    for task in (task for task in exports if not task.request.is_remote):
        if stated := task.payload.facts.stated_cluster:
            return {stated}
        with suppress(GputraceError):  # it has no such column, or a fault that its reader will report
            if found := clusters_in(task.payload.inputs[0], files.column_names(task.request.options.get("columns"))):
                return set(found)
    return set()
