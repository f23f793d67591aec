"""Byte ranges of a file on a server."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from functools import partial

import httpx

from gputrace.errors import GputraceError
from gputrace.ingest.download import Remote, client, http_errors_named, retrying, version_of


class RangesIgnored(GputraceError):
    """The server answered a range request with the whole file."""


@contextmanager
def remote_ranges(remote: Remote) -> Iterator[Callable[[int, int], bytes]]:
    """Yield a thread-safe `read(start, end)`."""
    with client() as http:
        yield partial(_read, http, remote)


def _read(http: httpx.Client, remote: Remote, start: int, end: int) -> bytes:
    received = bytearray()
    with http_errors_named(remote.url):
        # Attempts are counted afresh whenever bytes arrived.
        while len(received) < end - start:
            retrying()(_fetch_more, http, remote, start + len(received), end, received)
    return bytes(received)


def _fetch_more(http: httpx.Client, remote: Remote, start: int, end: int, received: bytearray) -> None:
    with http.stream("GET", remote.url, headers={"Range": f"bytes={start}-{end - 1}"}) as response:
        if response.status_code != 416:
            response.raise_for_status()
        span, _, size = response.headers.get("Content-Range", "").partition("/")
        is_resized = response.status_code == 416 or (size.isdigit() and int(size) != remote.size)
        if is_resized or version_of(response.headers) not in (None, remote.version):
            raise GputraceError(
                f"{remote.url} changed while it was being read. Run the command again; finished days are kept."
            )
        if response.status_code != 206 or not span.startswith(f"bytes {start}-"):
            raise RangesIgnored(
                f"The server of {remote.url} ignores HTTP Range requests, so single days cannot be fetched from it. "
                "Use another server, or download the archive and give its path to --from."
            )
        before = len(received)
        try:
            for block in response.iter_raw():
                received += block
                if len(received) - before > end - start:
                    del received[before + end - start :]
                    break
        except httpx.TransportError:
            if len(received) == before:
                raise
        if len(received) == before:
            raise httpx.ReadError("the response was empty")
