"""The files at an address: one archive's, or a folder's that holds the publisher's four."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from urllib.parse import unquote, urlsplit

from gputrace.errors import GputraceError
from gputrace.files.download import download
from gputrace.files.entries import Archives
from gputrace.files.origin import check_file_type
from gputrace.files.remote import NotFound, RangesIgnored, Remote, first_bytes, probe
from gputrace.home.layout import Home
from gputrace.progress import warn
from gputrace.sources.alibaba.listing import Listing, TraceFile, add_file

# Where single days cannot be fetched, a file up to this size is downloaded whole.
SMALL_FILE_BYTES = 100_000_000


def list_remote(url: str, tables: list[str], home: Home) -> Listing:
    listing, address = Listing(), urlsplit(url)
    if address.path.lower().endswith((".zip", ".parquet")):
        _add(listing, probe(url), home)
    elif address.path.rpartition("/")[2] and (remote := _probe_if_there(url)) and _is_data(remote):
        _add(listing, remote, home)
    else:
        for table in tables:
            archive = address._replace(path=f"{address.path.rstrip('/')}/asi_opensource_{table}.zip").geturl()
            if remote := _probe_if_there(archive):
                _add(listing, remote, home)
        if not listing.files:
            raise GputraceError(
                f"{url} is no ZIP archive, and asi_opensource_{tables[0]}.zip and the other tables were not found "
                "under it (404 or 403). Check the address, or give a local copy to --from."
            )
    return listing


@contextmanager
def downloaded(files: tuple[TraceFile, ...], home: Home) -> Iterator[tuple[TraceFile, ...]]:
    """Files that are most of a remote archive are read from a download of it, because that can be resumed."""
    archive = files[0].entry.container
    wanted = sum(file.entry.transfer_bytes for file in files if file.entry.container == archive)
    if not isinstance(archive, Remote) or wanted < 0.9 * (archive.size or 0):
        yield files
        return
    copy = download(archive, home)
    try:
        yield tuple(
            replace(file, entry=replace(file.entry, copy=copy)) if file.entry.container == archive else file
            for file in files
        )
    except GputraceError:  # the next try must not find the same bad bytes
        copy.unlink(missing_ok=True)
        raise
    copy.unlink(missing_ok=True)


def _add(listing: Listing, remote: Remote, home: Home) -> None:
    is_small = remote.size is not None and remote.size <= SMALL_FILE_BYTES
    try:
        head = first_bytes(remote, 64, needs_ranges=True)
        check_file_type(head, remote.url)
        if not head.startswith(b"PAR1"):
            with Archives() as archives:
                listing.add(archives.entries(remote, remote.url), remote.name)
            return
        if not is_small:
            raise GputraceError(f"{remote.url} is a large Parquet file. Download it and give its path to --from.")
    except RangesIgnored:
        if not is_small:
            raise
        if not remote.local_copy(home).exists():
            warn(f"the server ignores HTTP Range requests; {remote.name} is small, so it is downloaded whole.")
    add_file(listing, download(remote, home), unquote(urlsplit(remote.url).path))


def _is_data(remote: Remote) -> bool:
    """A folder's address may answer too, with an index page."""
    return first_bytes(remote, 4).startswith((b"PK", b"PAR1"))


def _probe_if_there(url: str) -> Remote | None:
    try:
        return probe(url)
    except NotFound:
        return None
