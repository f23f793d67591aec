"""Days and shards as Dagster's partitions."""

from collections.abc import Iterable
from pathlib import Path

import dagster as dg

from gputrace.defs.backfills import active_backfills
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home, read_json, write_json
from gputrace.ingest.source import Source


def partitions_of(source: Source) -> dg.DynamicPartitionsDefinition:
    """Dynamic, so that "all partitions" means what the home holds, and not terabytes that it does not."""
    return dg.DynamicPartitionsDefinition(name=f"{source.name}_{source.partition_kind}s")


def held_keys(source: Source, partitions: Iterable[Partition]) -> list[str]:
    """Numbers and dates both come in their natural order."""
    return sorted({key for p in partitions if (key := source.key_of(p.name))}, key=lambda key: (len(key), key))


def unlist(instance: dg.DagsterInstance, home: Home, source: Source, keys: Iterable[str]) -> None:
    """Take keys off Dagster's list, now or when `unlist_waiting` next finds no backfill in progress."""
    waiting = read_json(_waiting_file(home)) or []
    write_json(_waiting_file(home), [*waiting, *([partitions_of(source).name, key] for key in keys)])
    unlist_waiting(instance, home)


def relist(instance: dg.DagsterInstance, home: Home, source: Source, keys: list[str]) -> None:
    name = partitions_of(source).name
    instance.add_dynamic_partitions(name, keys)
    if waiting := read_json(_waiting_file(home)):
        write_json(_waiting_file(home), [pair for pair in waiting if pair[0] != name or pair[1] not in keys])


def unlist_waiting(instance: dg.DagsterInstance, home: Home) -> None:
    """Dagster cancels a backfill, and the runs in it, when one of its partitions disappears."""
    waiting = read_json(_waiting_file(home))
    if waiting and not active_backfills(instance):
        for name, key in waiting:
            instance.delete_dynamic_partition(name, key)
        _waiting_file(home).unlink(missing_ok=True)


def _waiting_file(home: Home) -> Path:
    return home.root / "pending" / "missing_partitions.json"
