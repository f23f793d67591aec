"""Looks up the Slurm partitions that a home stores. Each is one input of one cluster."""

from pathlib import PurePosixPath

from gputrace.errors import UsageError
from gputrace.home.catalog import Partition
from gputrace.ingest.clusters import partitions_of_cluster
from gputrace.sources.slurm.facts import facts_of

# The raw tables. Each partition has rows of only one of them, though a pulled day also has its series.
SACCT, CAPACITY, GPU_LOGS, HOST_MAP, GPU_SAMPLES = "sacct", "capacity", "nvidia_smi", "host_map", "gpu_samples"
INVENTORY = "inventory"
SCHEDULER_TABLES = CONFIG, SHARES, PARTITIONS, QOS = "config", "shares", "partitions", "qos"
WITH_NAMES = (SACCT, SHARES, QOS)  # these name users, accounts or QOS
# The option that gives each table other than the exports.
SIDE_INPUTS = {CAPACITY: "capacity", GPU_LOGS: "gpu_logs", HOST_MAP: "host_map", INVENTORY: "inventory"}
SIDE_INPUTS |= {CONFIG: "slurm_config", SHARES: "shares", PARTITIONS: "partitions", QOS: "qos"}


def zone_of(partition: Partition) -> str:
    return partition.options.get("timezone", "UTC")


def newest(partitions: list[Partition]) -> Partition | None:
    return max(partitions, key=lambda partition: facts_of(partition).revision, default=None)


def last_zone(exports: list[Partition]) -> str:
    """Return the zone of the newest export file. Pulls do not count, since they are always in UTC."""
    latest = newest([partition for partition in exports if not facts_of(partition).pulled])
    return zone_of(latest) if latest else "UTC"


def of_cluster(partitions: list[Partition], cluster: str, table: str) -> list[Partition]:
    return [p for p in partitions if p.options["cluster"] == cluster and table in p.tables]


def inventories(partitions: list[Partition], cluster: str) -> list[Partition]:
    """Return the cluster's inventories in the order in which they come into force."""
    own = of_cluster(partitions, cluster, INVENTORY)
    return sorted(own, key=lambda partition: (facts_of(partition).taken_on, facts_of(partition).revision))


def path_of(partition: Partition) -> str:
    return facts_of(partition).path or str(partition.origin)


def name_given_to(stated_cluster: str, stored: list[Partition]) -> str:
    """Return the home's name for a cluster in a Cluster column. The user may have loaded it under another name."""
    earlier = newest([partition for partition in stored if facts_of(partition).stated_cluster == stated_cluster])
    return earlier.options["cluster"] if earlier else stated_cluster


def named_partitions(stored: list[Partition], cluster: str, export: str | None) -> list[Partition]:
    """Return all of a cluster's partitions or, with `export`, those of every version of that file."""
    own = partitions_of_cluster(stored, cluster)
    if export is None:
        return own
    ending = PurePosixPath(export).parts
    paths = {
        path_of(partition)
        for partition in own
        for path in (path_of(partition), str(partition.origin) if SACCT in partition.tables else "")
        if ending and PurePosixPath(path).parts[-len(ending) :] == ending
    }
    if len(paths) > 1:
        raise UsageError(f"{export} could be {' or '.join(sorted(paths)[:5])}. Give --export more of the path.")
    if not paths:
        names = sorted({PurePosixPath(path_of(partition)).name for partition in own})
        raise UsageError(f"{cluster} has no export {export!r}. It has: {', '.join(names[-20:])}.")
    return [partition for partition in own if path_of(partition) in paths]
