"""Takes old data or a person's name out of what a home stores of one cluster."""

import uuid
from dataclasses import dataclass, field, replace
from datetime import datetime, timedelta
from pathlib import Path

from gputrace.build import privacy, taking_up
from gputrace.build.editing import Edited, Editor
from gputrace.build.load import seal
from gputrace.build.steps import Build
from gputrace.errors import GputraceError
from gputrace.files.checksums import describe_damage, find_damage
from gputrace.files.hashes import sha256_of
from gputrace.home.catalog import UNPUBLISHED, Catalog, Partition, delete_folder
from gputrace.home.layout import Home, read_disposable, write_json
from gputrace.home.pulls import load_pulls, save_pull
from gputrace.home.removals import Removals
from gputrace.ingest.prometheus.periods import day_of
from gputrace.ingest.source import STDIN
from gputrace.progress import step_progress


@dataclass
class Erasure:
    """The changes that a cluster's removals call for. The new files wait in the scratch folder until `commit`."""

    build: Build
    edits: list[tuple[Partition, Edited, Path]] = field(default_factory=list)  # as stored, as edited, and the files
    outdated: list[Partition] = field(default_factory=list)  # nothing of these stays

    @property
    def dropped_rows(self) -> int:
        whole = sum(counts.stored for partition in self.outdated for counts in partition.tables.values())
        return whole + sum(edited.dropped_rows for _, edited, _ in self.edits)

    @property
    def with_names(self) -> list[Partition]:
        return [stored for stored, edited, _ in self.edits if edited.had_names]

    def commit(self) -> None:
        """Put the new files into the lake. The published ones that they replace go when the build is published."""
        build, home = self.build, self.build.home
        published = Catalog.load(home)
        unpublished = {folder.parts[-3:-1] for folder in published.unlisted_folders(home)}
        replacements = []
        for stored, edited, files in self.edits:
            seal(home, edited.partition, build.settings, files, is_new=False)
            if stored not in published.partitions.values():
                delete_folder(home.root / stored.folder)
            elif stored.key not in unpublished:  # otherwise the newer of the two is taken up below
                replacements.append(edited.partition)
        taking_up.add(home, build.pending(), replacements)
        build.drop([partition.key for partition in self.outdated])

    def check_is_published(self) -> None:
        live = {partition.folder for partition in Catalog.load(self.build.home).partitions.values()}
        if left := [stored.name for stored, _, _ in self.edits if stored.folder in live]:
            raise GputraceError(
                f"{left[0]} is not yet replaced, because a newer load of it cannot be published. Deal with that load "
                "as `gputrace status` says, and run this command again."
            )


def prepare_erasure(build: Build, partitions: list[Partition], removals: Removals) -> Erasure:
    """`partitions` are one cluster's."""
    home, erasure = build.home, Erasure(build)
    erasure.outdated = [partition for partition in partitions if _is_old_day(partition, removals.before)]
    others = [partition for partition in partitions if not _is_old_day(partition, removals.before)]
    if damage := find_damage(home, others):
        raise GputraceError(describe_damage(home, damage))
    editor = Editor([(p, home.root / p.folder) for p in partitions], removals, build.settings.budget)
    with step_progress("searching the lake", len(others), "partitions") as advance:
        for stored in others:
            files = home.scratch / f"pending-{uuid.uuid4().hex}"
            if edited := editor.edit(stored, home.root / stored.folder, files):
                if find_damage(home, [stored], reread=True):  # the new checksums must not vouch for damaged rows
                    raise GputraceError(describe_damage(home, find_damage(home, [stored])))
                erasure.edits.append((stored, edited._replace(partition=_a_moment_later(edited.partition)), files))
            advance(1)
    _drop_emptied(erasure, partitions)
    return erasure


def forget_messages(build: Build, source: str, removals: Removals) -> None:
    """Erase the names from the home's logs and notes, which may quote rows."""
    home = build.home
    privacy.forget_earlier_messages(home, build.pending().path)
    (home.root / "shrunken.json").unlink(missing_ok=True)
    if problems := read_disposable(home.root / "inbox.json"):
        write_json(home.root / "inbox.json", {name: removals.within(text) for name, text in problems.items()})
    for pull in load_pulls(home, source):
        if pull.error:
            save_pull(home, replace(pull, error=removals.within(pull.error)))
    for marker in home.lake.glob(f"{source}/*/*/{UNPUBLISHED}"):
        marker.write_bytes(b"")  # it says why the load failed, and the next build finds that out again


def inbox_files(home: Home, partitions: list[Partition]) -> list[Path]:
    """Return the files in the inbox that these partitions were read from, if they have not changed since."""
    digests = {(home.root / p.facts.get("path", ""), p.facts.get("digest")) for p in partitions}
    return sorted(f for f, digest in digests if f.is_relative_to(home.inbox) and f.is_file() and sha256_of(f) == digest)


def delete_inbox_files(home: Home, files: list[Path]) -> None:
    """Their partitions become like those that came through a pipe, so that no refresh looks for the files."""
    published = Catalog.load(home)
    for partition in published.partitions.values():
        if home.root / partition.facts.get("path", "") in files:
            partition.origin = STDIN
    published.save(home)
    for file in files:
        file.unlink()


def _a_moment_later(partition: Partition) -> Partition:
    """Of two copies of a partition the later one counts, also when a backup brings the unedited one back."""
    return replace(partition, loaded_at=str(datetime.fromisoformat(partition.loaded_at) + timedelta(seconds=1)))


def _is_old_day(partition: Partition, before: datetime | None) -> bool:
    day = day_of(partition)
    return bool(day and before and day + timedelta(1) <= before.date())


def _drop_emptied(erasure: Erasure, partitions: list[Partition]) -> None:
    """A partition with no rows left stays only if it says that some hours were quiet, or a later one continues it."""
    emptied = {
        stored.folder: stored
        for stored, edited, _ in erasure.edits
        if not any(counts.stored for counts in edited.partition.tables.values())
        and not edited.partition.facts.get("periods")
    }
    kept = [partition for partition in partitions if partition.folder not in emptied]
    needed = {name for partition in kept for name in (partition.name, *partition.extends)}
    gone = {folder: stored for folder, stored in emptied.items() if stored.name not in needed}
    erasure.outdated += gone.values()
    erasure.edits = [edit for edit in erasure.edits if edit[0].folder not in gone]
