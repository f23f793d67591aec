"""Keeps Dagster's dynamic partitions in line with the days and shards that the home stores."""

from collections.abc import Iterable

import dagster as dg

from gputrace.defs.backfills import active_backfills
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home, read_json, write_json
from gputrace.ingest.source import Source

WAITING = "pending/missing_partitions.json"


def partitions_of(source: Source) -> dg.DynamicPartitionsDefinition:
    """The partitions are dynamic so that "all partitions" means what is stored, not the publisher's terabytes."""
    return dg.DynamicPartitionsDefinition(name=f"{source.name}_{source.partition_kind}s")


def stored_keys(source: Source, partitions: Iterable[Partition]) -> list[str]:
    """Return the partitions' day or shard keys. Sorting by length first puts both numbers and dates in order."""
    return sorted({key for p in partitions if (key := source.key_of(p.name))}, key=lambda key: (len(key), key))


def unlist(instance: dg.DagsterInstance, home: Home, source: Source, keys: Iterable[str]) -> None:
    """Remove keys from Dagster's partitions. During a backfill, they are queued for `unlist_waiting`."""
    waiting = read_json(home.root / WAITING) or []
    write_json(home.root / WAITING, [*waiting, *([partitions_of(source).name, key] for key in keys)])
    unlist_waiting(instance, home)


def relist(instance: dg.DagsterInstance, home: Home, source: Source, keys: list[str]) -> None:
    name = partitions_of(source).name
    instance.add_dynamic_partitions(name, keys)
    if waiting := read_json(home.root / WAITING):
        write_json(home.root / WAITING, [pair for pair in waiting if pair[0] != name or pair[1] not in keys])


def unlist_waiting(instance: dg.DagsterInstance, home: Home) -> None:
    """Remove the queued keys unless a backfill is running. Dagster cancels one if any of its partitions disappears."""
    waiting = read_json(home.root / WAITING)
    if waiting and not active_backfills(instance):
        for name, key in waiting:
            instance.delete_dynamic_partition(name, key)
        (home.root / WAITING).unlink(missing_ok=True)
