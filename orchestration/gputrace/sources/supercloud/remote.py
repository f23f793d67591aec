"""The dataset on a server: the publisher's bucket, another bucket, or one file."""

from collections.abc import Iterator
from dataclasses import dataclass
from urllib.parse import urlsplit

from gputrace.files import origin
from gputrace.files.bucket import Bucket, Object, locate
from gputrace.files.download import download
from gputrace.files.origin import Member
from gputrace.files.remote import Remote, probe
from gputrace.home.layout import Home
from gputrace.progress import say
from gputrace.sources.supercloud.copies import Copy, local_copy
from gputrace.sources.supercloud.files import LOG, File, identify

PUBLISHER = "https://mit-supercloud-dataset.s3.amazonaws.com/"
RELEASE = "datacenter-challenge/202201/"
PINS = {
    "slurm-log.csv": (103_165_427, "27259e5b8e6daecd80b7853126af40ba759bc25edc9053fc174ef7a4f186aa01"),
    "tres-mapping.txt": (111, "4897c5cf1575664217f93d9c66cda3c06cae9d90f827a5dadc5483044dd64a51"),
    "labelled_jobids.csv": (82_332, "bd00b9e572442ed9ad900c8919de789e0a4bf225df8a657be9c7b389d7ca6d82"),
}
SEARCHED_FOLDERS = 50


@dataclass(frozen=True)
class Mirror(Copy):
    bucket: Bucket
    prefix: str
    is_bucket = True

    def files(self, home: Home, shards: list[int] | None) -> list[File]:
        top = self._top_level()
        objects = [item for item in top if not item.key.endswith("/")]
        if shards != []:
            say(f"Listing {self.bucket.url(self.prefix)}")
            for folder in (item.key for item in top):
                # All GPU names are needed to tell which jobs have no file. There are eight times as many CPU files.
                if f"/{folder}".endswith("/gpu/") or (shards is None and _is_cpu(folder)):
                    objects += self.bucket.objects(folder)
                elif _is_cpu(folder):
                    objects += [item for shard in shards or [] for item in self.bucket.objects(f"{folder}{shard:04}/")]
        return [identify(*item) for item in objects if not origin.is_os_metadata(item.key)]

    def members(self, files: list[File], home: Home) -> Iterator[Member]:
        return self.bucket.members([Object(file.name, file.size, file.version) for file in files])

    def transfer_bytes(self, files: list[File], home: Home) -> int:
        return sum(file.size for file in files)

    def _top_level(self) -> list[Object]:
        """The entries of the nearest folder that holds the log or telemetry."""
        folders = [self.prefix]
        for _ in range(SEARCHED_FOLDERS):
            if not folders:
                break
            entries = self.bucket.objects(folders.pop(0), one_level=True)
            if any(identify(*e).table == LOG or f"/{e.key}".endswith(("/gpu/", "/cpu/")) for e in entries):
                return entries
            folders += [entry.key for entry in entries if entry.key.endswith("/")]
        return []


@dataclass(frozen=True)
class Publisher(Mirror):
    needs_listing: bool
    is_publisher = True

    def files(self, home: Home, shards: list[int] | None) -> list[File]:
        pinned = [identify(self.prefix + name, *pin) for name, pin in PINS.items()]
        listed = super().files(home, shards) if self.needs_listing else []
        return pinned + [file for file in listed if file.table not in {pin.table for pin in pinned}]

    def members(self, files: list[File], home: Home) -> Iterator[Member]:
        if pinned := self._pinned(files[0]):
            return iter([origin.file_member(download(pinned, home), files[0].name)])
        return super().members(files, home)

    def transfer_bytes(self, files: list[File], home: Home) -> int:
        pinned = self._pinned(files[0])
        return 0 if pinned and pinned.local_copy(home).exists() else super().transfer_bytes(files, home)

    def _pinned(self, file: File) -> Remote | None:
        is_pinned = file.name.removeprefix(self.prefix) in PINS
        return Remote(self.bucket.url(file.name), file.size, file.version, file.version) if is_pinned else None


def remote_copy(url: str | None, home: Home, *, needs_listing: bool) -> Copy:
    if url is None:
        return Publisher(Bucket(PUBLISHER), RELEASE, needs_listing)
    if folder := _bucket_folder(url):
        return Mirror(*folder)
    remote = probe(url)
    return local_copy(download(remote, home), remote.name)


def download_size(url: str, home: Home) -> int:
    """An archive has to be here before its shards are known."""
    if _bucket_folder(url):
        return 0
    remote = probe(url)
    return 0 if remote.local_copy(home).exists() else remote.size or 0


def _bucket_folder(url: str) -> tuple[Bucket, str] | None:
    parts = urlsplit(url)
    is_file = parts.query or parts.path.lower().endswith((*origin.ARCHIVE_SUFFIXES, ".csv", ".gz"))
    return None if is_file else locate(url)


def _is_cpu(folder: str) -> bool:
    return f"/{folder}".endswith("/cpu/")
