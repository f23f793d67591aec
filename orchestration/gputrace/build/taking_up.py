"""Maintains a run's list of loads to publish: its own, and those that earlier builds left unpublished."""

from collections.abc import Callable

from gputrace.build.privacy import delete_clear_copies
from gputrace.build.sifting import loads_to_leave_out
from gputrace.build.waiting import find_waiting
from gputrace.errors import GputraceError
from gputrace.home.catalog import UNPUBLISHED, Catalog, Key, Partition, delete_folder
from gputrace.home.layout import Home
from gputrace.home.pending import Pending
from gputrace.progress import count_text, say
from gputrace.sources import get_source


def take_up_waiting(home: Home, pending: Pending) -> None:
    """Add earlier builds' unpublished loads to `pending`. Blocked ones are left out until `settle` retries them."""
    published = Catalog.load(home)
    found = [load for load in find_waiting(home, published) if load.is_usable]
    # A re-executed run inherits loads that may since have been removed, or published by another build.
    pending.added = [
        partition
        for partition in pending.added
        if (home.root / partition.folder).exists()
        and (get_source(partition.source).has_publisher or any(w.partition.folder == partition.folder for w in found))
    ]
    own = {partition.key for partition in pending.added}
    found = [load for load in found if load.partition.key not in own]
    pending.waiting = [load.partition for load in found]
    pending.left_out = [load.partition.key for load in found if load.obstacle]
    pending.save()


def add(home: Home, pending: Pending, partitions: list[Partition]) -> None:
    """Add the partitions that this run has read. Each replaces any unpublished load with the same name."""
    waiting = {partition.folder for partition in pending.waiting}
    folders = {partition.folder for partition in partitions}
    replaced = pending.forget(partition.key for partition in partitions)
    pending.waiting += [partition for partition in partitions if partition.folder in waiting]
    pending.added += [partition for partition in partitions if partition.folder not in waiting]
    pending.save()
    for partition in replaced:
        if partition.folder not in folders and (home.root / partition.folder / UNPUBLISHED).exists():
            delete_folder(home.root / partition.folder)
    delete_clear_copies(home, pending.applied_to(Catalog.load(home)))


def restore(home: Home, keys: list[Key]) -> None:
    """Stop treating these partitions as removed, since they are being loaded again. This holds if the build fails."""
    published = Catalog.load(home)
    published.note_removed([], restored=keys)
    published.save(home)


def drop(home: Home, pending: Pending, keys: list[Key]) -> None:
    published, unwanted = Catalog.load(home), set(keys)
    # This records only the unpublished partitions. Removing a published one is recorded when the run publishes.
    published.note_removed(keys)
    published.save(home)
    for folder in published.unlisted_folders(home):
        if folder.parts[-3:-1] in unwanted:
            delete_folder(folder)
    pending.forget(keys)
    pending.dropped += [key for key in keys if key in published.partitions]
    take_up_waiting(home, pending)


def settle(
    home: Home, pending: Pending, damaged: set[str], trial: Callable[[], GputraceError | None], *, retries_all: bool
) -> None:
    """Decide which loads this run publishes. `trial` checks a draft of the saved `pending`.

    A load that this run read fails the build if it fails a check. An earlier build's failing load is left out instead,
    as is new data of a `damaged` source. Nothing is left out if that would drop all that the user asked for.
    """
    touched = {partition.source for partition in pending.loads} | {source for source, _ in pending.dropped}
    resting = [key for key in pending.left_out if not retries_all and key[0] not in touched]
    earlier, published = {partition.name for partition in pending.waiting}, Catalog.load(home).partitions
    doubtful = [partition for partition in pending.waiting if partition.key not in resting]
    for partition in pending.added:
        is_mending = partition.key in published and published[partition.key].folder == partition.folder
        if not is_mending and (partition.source in damaged or earlier.intersection(partition.extends)):
            doubtful.append(partition)
    if not doubtful:
        return

    def leave_out(partitions: list[Partition]) -> None:
        pending.left_out = resting + [partition.key for partition in partitions]
        pending.save()

    def trial_with(chosen: list[Partition]) -> GputraceError | None:
        leave_out([partition for partition in doubtful if partition not in chosen])
        return trial()

    say(f"Checking whether {count_text(len(doubtful), 'unpublished load')} can be published")
    doubtful.sort(key=lambda partition: (partition.loaded_at, len(partition.extends)))
    leave_out(loads_to_leave_out(home, doubtful, damaged, trial_with))
    is_unanswered = pending.asked and set(pending.asked) <= set(pending.left_out)
    if is_unanswered or not (published or pending.loads):
        leave_out([])  # include every load, so that the build fails and reports why
