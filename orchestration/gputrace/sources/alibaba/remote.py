"""The files at an address: one archive's, or a folder's that holds the publisher's four."""

from urllib.parse import unquote, urlsplit

import httpx

from gputrace.errors import GputraceError
from gputrace.home.layout import Home
from gputrace.ingest.download import Remote, client, download, http_errors_named, probe, retrying
from gputrace.ingest.origin import refuse_impostor
from gputrace.progress import warn
from gputrace.sources.alibaba.entries import zip_entries
from gputrace.sources.alibaba.listing import Listing, add_file
from gputrace.sources.alibaba.ranges import RangesIgnored, remote_ranges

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


def _add(listing: Listing, remote: Remote, home: Home) -> None:
    is_small = remote.size is not None and remote.size <= SMALL_FILE_BYTES
    try:
        head = _head(remote)
        refuse_impostor(head, remote.url)
        if not head.startswith(b"PAR1"):
            listing.add(zip_entries(remote, remote.url), remote.name)
            return
        if not is_small:
            raise GputraceError(f"{remote.url} is a large Parquet file. Download it and give its path to --from.")
    except RangesIgnored:
        if not is_small:
            raise
        if not remote.local_copy(home).exists():
            warn(f"the server ignores HTTP Range requests; {remote.name} is small, so it is downloaded whole.")
    add_file(listing, download(remote, home), unquote(urlsplit(remote.url).path))


def _head(remote: Remote) -> bytes:
    with remote_ranges(remote) as read:
        return read(0, 64 if remote.size is None else min(64, remote.size))


def _is_data(remote: Remote) -> bool:
    """A folder's address may answer too, with an index page."""

    def first_bytes() -> bytes:
        with client() as http, http.stream("GET", remote.url, headers={"Range": "bytes=0-3"}) as response:
            return next(response.raise_for_status().iter_raw(4), b"")

    with http_errors_named(remote.url):
        return remote.size != 0 and retrying()(first_bytes).startswith((b"PK", b"PAR1"))


def _probe_if_there(url: str) -> Remote | None:
    try:
        return probe(url)
    except GputraceError as error:
        # Object stores answer 403 for a missing file where listing is not allowed.
        if isinstance(error.__cause__, httpx.HTTPStatusError) and error.__cause__.response.status_code in (403, 404):
            return None
        raise
