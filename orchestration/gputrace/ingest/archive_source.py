"""A trace that is published as one archive and loaded as one partition, which a new input replaces."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

from gputrace.errors import GputraceError
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest import origin
from gputrace.ingest.hashes import content_hashes
from gputrace.ingest.source import Request, Source, Task
from gputrace.project import fingerprint

if TYPE_CHECKING:
    from gputrace.ingest.writer import PartitionWriter


@dataclass(frozen=True)
class Pin:
    url: str
    size: int
    sha256: str


class ArchiveSource(Source):
    main_table: str  # the one file that must be there; a lone file of any name is taken for it
    tables: tuple[str, ...]  # the files' names without extension
    pin: Pin

    def plan(self, request: Request, home: Home, held: list[Partition]) -> list[Task]:
        if request.is_remote:
            from gputrace.ingest.download import Remote, probe

            pin = self.pin
            remote = probe(request.origin) if request.origin else Remote(pin.url, pin.size, pin.sha256, pin.sha256)
            content = fingerprint(remote.sha256 or [remote.url, remote.size, remote.version], request.options)
            size = remote.size or 0
            transfer = 0 if remote.local_copy(home).exists() else size
            return [Task("all", content, request, 1, transfer, transfer + 2 * size, payload=remote)]
        path = self._inside(origin.existing(str(request.origin)))
        files = [file for file in origin.walk(path) if self._is_table(file.name)] if path.is_dir() else [path]
        # The folder above a file can name its cluster, so it is part of the content.
        hashes = [(file.parent.name, digest) for file, digest in zip(files, content_hashes(files, home), strict=True)]
        is_archive = path.name.lower().endswith(origin.ARCHIVE_SUFFIXES)
        content = fingerprint(hashes[0][1] if is_archive and hashes else hashes, request.options)
        return [Task("all", content, request, len(files), payload=path)]

    def table_members(self, task: Task, home: Home, writer: PartitionWriter) -> Iterator[tuple[str, origin.Member]]:
        """The input's files with the table that each holds."""
        if isinstance(task.payload, Path):
            path, label = task.payload, task.payload.name
        else:
            from gputrace.ingest.download import download

            path, label = download(task.payload, home), task.payload.name
        if origin.kind_of(path) == "file":
            name = f"{path.parent.name}/{label}" if isinstance(task.payload, Path) else label
            member = origin.file_member(path, name)
            if member.stem != self.main_table and member.stem in self.tables:
                raise GputraceError(f"{label} cannot be loaded alone. Give the folder that also has {self.main_table}.")
            yield self.main_table, member
            return
        has_main = False
        for member in origin.members(path, label):
            if member.stem in self.tables:
                has_main |= member.stem == self.main_table
                yield member.stem, member
            elif member.stem == origin.SYNTHETIC_MARK:
                writer.facts["synthetic"] = True
        if not has_main:
            raise GputraceError(
                f"{label} holds no {self.main_table} file, so it is not the {self.title} trace. "
                "Give the publisher's archive or its unpacked folder to --from."
            )

    def claims(self, path: Path) -> Request | None:
        # The folder above a lone file would be the inbox, which names nothing.
        is_bundle = origin.kind_of(path) != "file"
        found = is_bundle and any(self._is_table(member.name) for member in origin.members(path))
        return Request(str(path)) if found else None

    def _is_table(self, name: str) -> bool:
        return origin.stem_of(name) in self.tables

    def _inside(self, path: Path) -> Path:
        """A clone of the publisher's repository holds the archive, not the files."""
        if not path.is_dir() or any(self._is_table(file.name) for file in origin.walk(path)):
            return path
        archive = path / self.pin.url.rpartition("/")[2]
        return archive if archive.is_file() else path
