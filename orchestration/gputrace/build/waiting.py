"""Finds a user's own loads that reached the lake but were never published. They may be the data's only copy."""

from dataclasses import dataclass
from pathlib import Path

from gputrace.build.privacy import has_clear_names, hashed_clusters
from gputrace.files.checksums import CHECKSUMS, find_damage, find_gaps, remove_command
from gputrace.home.catalog import UNPUBLISHED, Catalog, Partition
from gputrace.home.layout import Home, read_disposable, write_json
from gputrace.sources import all_sources
from gputrace.warehouse.project import Project


@dataclass(frozen=True)
class Waiting:
    partition: Partition
    obstacle: str = ""  # why it cannot be published now. A load with an obstacle does not trigger a build
    is_usable: bool = True  # if False, builds never try the load and planners do not see it


def find_waiting(home: Home, published: Catalog) -> list[Waiting]:
    """Return the newest unpublished load of each partition, oldest first. This changes nothing on disk."""
    found = filter(None, map(Partition.in_folder, own_unpublished_folders(home, published)))
    newest: dict[tuple[str, str], Partition] = {}
    for partition in sorted(found, key=lambda partition: _read_at(home, partition)):
        live = published.partitions.get(partition.key)
        if not published.is_removed(partition.key) and not (live and _read_at(home, live) >= _read_at(home, partition)):
            newest[partition.key] = partition
    if not newest:
        return []
    damage = {item.partition.key: item for item in find_damage(home, newest.values())}
    faults = [*find_damage(home, published.partitions.values()), *find_gaps(home, published)]
    hashed = hashed_clusters([*published.partitions.values(), *newest.values()])
    waiting, blocked, project = [], set[str](), Project(home)
    for key, partition in newest.items():
        if key in damage:
            load = Waiting(partition, str(damage[key]), is_usable=False)
        elif has_clear_names(partition) and (partition.source, partition.options.get("cluster")) in hashed:
            load = Waiting(partition, "It holds names in the clear, and its cluster's are hashed.", is_usable=False)
        elif any(item.partition.source == partition.source for item in faults):
            load = Waiting(partition, "It waits until the damage in its source's lake is mended.")
        elif earlier := blocked.intersection(partition.extends):
            load = Waiting(partition, f"It continues {min(earlier)}, which is not published.")
        else:
            load = Waiting(partition, _failed_checks(project, partition))
        waiting.append(load)
        if load.obstacle:
            blocked.add(partition.name)
    return waiting


def own_unpublished_folders(home: Home, published: Catalog) -> list[Path]:
    own = {source.name for source in all_sources() if not source.has_publisher}
    unlisted = published.unlisted_folders(home)
    return [folder for folder in unlisted if folder.parts[-3] in own and (folder / UNPUBLISHED).exists()]


def note_failed_checks(home: Home, partition: Partition, findings: str) -> None:
    """Save why a load failed in its `unpublished` marker file, which is deleted when the load is published."""
    write_json(home.root / partition.folder / UNPUBLISHED, {"project": Project(home).fingerprint, "findings": findings})


def describe_waiting(home: Home, published: Catalog) -> list[str]:
    """Return a warning for each unpublished load, which says why it is waiting and how to delete it."""
    lines = []
    for load in find_waiting(home, published):
        partition = load.partition
        origin = partition.facts.get("path") or partition.origin
        lines.append(
            f"{partition.source} {partition.name} was read from {origin} at {partition.loaded_at} UTC and is not "
            f"published. {load.obstacle or 'The next build that can will publish it.'} "
            f"To delete it, run `{remove_command(home, partition.source, [partition.name])}`."
        )
    for folder in own_unpublished_folders(home, published):
        if not Partition.in_folder(folder):
            lines.append(
                f"{folder} cannot be published, because its manifest.json is missing or damaged. Load its file again, "
                f"or delete it with `{remove_command(home, folder.parts[-3], [folder.parent.name])}`."
            )
    return lines


def _failed_checks(project: Project, partition: Partition) -> str:
    """Return the load's saved check failures, or "" if there are none or the models or suites have since changed."""
    noted = read_disposable(project.home.root / partition.folder / UNPUBLISHED)
    return noted["findings"] if noted.get("project") == project.fingerprint else ""


def _read_at(home: Home, partition: Partition) -> tuple[str, int]:
    """Return a key that sorts loads by age. `loaded_at` has whole seconds, so a file's mtime breaks ties."""
    checksums = home.root / partition.folder / CHECKSUMS
    return partition.loaded_at, checksums.stat().st_mtime_ns if checksums.exists() else 0
