"""Keeps a home as private as its input files, and keeps real names out of clusters loaded with --hash-users."""

from collections.abc import Iterable
from pathlib import Path

from gputrace.errors import UsageError
from gputrace.files import origin
from gputrace.files.checksums import find_damage, remove_command
from gputrace.home.catalog import EDITED, Catalog, Partition, delete_folder
from gputrace.home.layout import Home, delete
from gputrace.home.permissions import denied_by
from gputrace.ingest.source import Task
from gputrace.progress import say
from gputrace.sources import get_source, source_names

HASHED_COLUMNS = {"user", "account", "qos"}


def keep_private(home: Home, tasks: list[Task]) -> None:
    """Tighten the home's permissions to match the inputs. Call it before reading, as a failed load can log rows."""
    group = (home.root / "home.json").stat().st_gid
    for place in sorted({Path(str(task.request.origin)) for task in tasks if not task.request.is_remote}):
        if not place.is_absolute():  # a pipe or a command has no file permissions to copy
            continue
        mask = denied_by(origin.walk(place) if place.is_dir() else [place], group)
        if mask & ~home.denied_bits:
            home.deny(mask)
            say(f"Not everyone may read {place}, so the home's files are now as private.")


def has_clear_names(partition: Partition) -> bool:
    """True if the partition was loaded without --hash-users and has a user, account or QOS column."""
    if partition.options.get("hash_users") or partition.source not in source_names():
        return False
    tables = get_source(partition.source).schema.tables
    return any(c.name in HASHED_COLUMNS for name in partition.tables if name in tables for c in tables[name].columns)


def hashed_clusters(partitions: Iterable[Partition]) -> set[tuple[str, str]]:
    """Return (source, cluster) for each cluster that was loaded with --hash-users."""
    return {(p.source, p.options["cluster"]) for p in partitions if p.options.get("hash_users")}


def newly_hashed(source: str, tasks: list[Task], stored: Catalog) -> set[str]:
    """Return the clusters that these tasks load with --hash-users for the first time."""
    asked = {task.request.options["cluster"] for task in tasks if task.request.options.get("hash_users")}
    return asked - {cluster for _, cluster in hashed_clusters(stored.of(source))}


def hide_clear_loads(home: Home, stored: Catalog, waiting: list[Partition]) -> None:
    """Hide unpublished loads with unhashed names from the planner, so that it reads their files again."""
    published = Catalog.load(home).partitions
    for partition in waiting:
        if has_clear_names(partition) and partition.key not in published:
            del stored.partitions[partition.key]


def check_no_clear_load_stays(home: Home, source: str, tasks: list[Task], stored: Catalog) -> None:
    """Refuse to start hashing a cluster unless the tasks also replace all its unpublished, unhashed loads."""
    if not (clusters := newly_hashed(source, tasks, stored)):
        return
    clear = [p for p in _clear_loads(home) if p.source == source and p.options.get("cluster") in clusters]
    if others := sorted({partition.name for partition in clear} - {task.name for task in tasks}):
        files = sorted({str(p.facts.get("path") or p.origin) for p in clear if p.name in others})
        raise UsageError(
            f"{home.root} holds user names in the clear from an unpublished load of {', '.join(files)}, which may be "
            "the only copy of that data. Load the very same files with --hash-users, or delete that load with "
            f"`{remove_command(home, source, others)}` and run this command again."
        )


def delete_clear_copies(home: Home, stored: Catalog) -> None:
    """Delete the unpublished loads that have since been read again with --hash-users."""
    hashed = {key for key, partition in stored.partitions.items() if partition.options.get("hash_users")}
    if not hashed:
        return
    for partition in _clear_loads(home):
        if partition.key in hashed:
            delete_folder(home.root / partition.folder)


def delete_unedited_copies(home: Home) -> None:
    """A backup that never deletes files brings back the folders from before `remove --user` or `--before`."""
    published = Catalog.load(home)
    if not (edited := {key: p for key, p in published.partitions.items() if EDITED in p.facts}):
        return
    for old in filter(None, map(Partition.in_folder, published.unlisted_folders(home))):
        live = edited.get(old.key)
        if live and old.content == live.content and old.loaded_at < live.loaded_at and not find_damage(home, [live]):
            delete_folder(home.root / old.folder)


def forget_earlier_messages(home: Home, own_pending: Path) -> None:
    """Erase logs, other runs' pending loads and dbt's files, which may quote names from before hashing began."""
    for log in filter(Path.exists, (home.logs / name for name in ("build.log", "build.old.log", "ui.log"))):
        log.write_bytes(b"")  # emptied rather than deleted, because a process may have it open
    for path in (home.root / "pending").glob("*.json"):
        if path != own_pending and b'"added"' in path.read_bytes():
            path.unlink()
    delete(home.dbt_files())


def _clear_loads(home: Home) -> list[Partition]:
    found = filter(None, map(Partition.in_folder, Catalog.load(home).unlisted_folders(home)))
    return [partition for partition in found if has_clear_names(partition)]
