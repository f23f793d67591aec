"""The places on this machine that the dataset can be read from. `remote` has the others."""

from abc import ABC, abstractmethod
from collections.abc import Iterator
from dataclasses import dataclass, field
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.files import origin
from gputrace.files.hashes import content_hashes
from gputrace.files.origin import Member
from gputrace.home.layout import Home, read_disposable, write_json
from gputrace.ingest.text.blocks import text_blocks
from gputrace.sources.supercloud.files import LOG, File, identify

# Hashing a larger shard would read it twice, so its files' sizes and times stand for their content.
HASHED_SHARD_BYTES = 64_000_000


class Copy(ABC):
    is_bucket = False  # then nothing large is loaded unless it is asked for
    is_publisher = False

    @abstractmethod
    def files(self, home: Home, shards: list[int] | None) -> list[File]:
        """At least the whole tables and those shards (None for all), in the order that is quickest to read."""

    @abstractmethod
    def members(self, files: list[File], home: Home) -> Iterator[Member]:
        """The files' contents, in their order. Open each before asking for the next."""

    def versions(self, groups: list[list[File]], home: Home) -> dict[str, str]:
        """By name, something that changes with the file's content. A group is one partition's files."""
        return {file.name: file.version for group in groups for file in group}

    def transfer_bytes(self, files: list[File], home: Home) -> int:
        return 0


@dataclass(frozen=True)
class Folder(Copy):
    path: Path

    def files(self, home: Home, shards: list[int] | None) -> list[File]:
        above, found = self.path.parent.as_posix().rstrip("/"), []
        for path in origin.walk(self.path):
            stat = path.stat()
            found.append(identify(path.as_posix()[len(above) + 1 :], stat.st_size, str(stat.st_mtime_ns), above))
        return found

    def members(self, files: list[File], home: Home) -> Iterator[Member]:
        return (origin.file_member(self.path.parent / file.name, file.name) for file in files)

    def versions(self, groups: list[list[File]], home: Home) -> dict[str, str]:
        hashed = [
            file.name
            for group in groups
            if group[0].table == LOG or sum(file.size for file in group) <= HASHED_SHARD_BYTES
            for file in group
        ]
        hashes = content_hashes((self.path.parent / name for name in hashed), home)
        return super().versions(groups, home) | dict(zip(hashed, hashes, strict=True))


@dataclass
class Archive(Copy):
    """A tar archive can only be read forwards, so each partition goes on from where the last one stopped."""

    path: Path
    label: str
    _ahead: Iterator[Member] | None = field(default=None, compare=False)
    _passed: set[str] = field(default_factory=set, compare=False)

    def __reduce__(self) -> tuple[type, tuple[Path, str]]:
        """A Dask worker opens the archive for itself."""
        return Archive, (self.path, self.label)

    def files(self, home: Home, shards: list[int] | None) -> list[File]:
        # Listing a compressed tar archive means inflating all of it, so the list is kept.
        (digest,) = content_hashes([self.path], home)
        memo = home.root / "listings" / f"{digest}.json"
        if (listing := read_disposable(memo).get("files")) is None:
            listing = [(member.name, member.size) for member in origin.members(self.path, self.label)]
            memo.parent.mkdir(exist_ok=True)
            write_json(memo, {"files": listing})
        return [identify(name, size, digest) for name, size in listing]

    def members(self, files: list[File], home: Home) -> Iterator[Member]:
        wanted = [file.name for file in reversed(files)]
        if self._ahead is None or wanted[-1] in self._passed:
            self._ahead, self._passed = origin.members(self.path, self.label), set()
        for member in self._ahead:
            self._passed.add(member.name)
            if member.name == wanted[-1]:
                yield member
                wanted.pop()
                if not wanted:
                    return
        self._ahead = None
        raise GputraceError(f"{self.label} no longer holds {wanted[-1]}. Run the command again.")


@dataclass(frozen=True)
class LoneFile(Copy):
    """It is the log, unless its name says otherwise."""

    path: Path
    label: str

    def files(self, home: Home, shards: list[int] | None) -> list[File]:
        (digest,) = content_hashes([self.path], home)
        file = identify(self.label, self.path.stat().st_size, digest, self.path.parent.as_posix())
        return [file if file.table else file._replace(table=LOG)]

    def members(self, files: list[File], home: Home) -> Iterator[Member]:
        yield origin.file_member(self.path, self.label)


@dataclass(frozen=True)
class Load:
    """One partition's input."""

    copy: Copy
    files: list[File]
    facts: dict[str, bool]
    digests: dict[str, str] = field(default_factory=dict)  # the SHA-256 of a whole table's file or archive, by name


def local_copy(path: Path, label: str) -> Copy:
    kind = origin.kind_of(path)
    return Folder(path) if kind == "folder" else LoneFile(path, label) if kind == "file" else Archive(path, label)


def is_of_dataset(member: Member) -> bool:
    file = identify(member.name, member.size)
    if file.table != LOG:
        return file.is_in_shard_folder
    # Other sites' exports are also called slurm-log.csv.
    with member.open() as stream:
        return "id_job" in next(text_blocks(stream, member.label))[:10_000].lower()
