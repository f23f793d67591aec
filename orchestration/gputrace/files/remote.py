"""A file on a web server, read like a local one. Every transfer goes through `RemoteFile`."""

import io
import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import Any
from urllib.parse import unquote, urlsplit

import requests
import urllib3

from gputrace.errors import GputraceError
from gputrace.home.layout import Home
from gputrace.project import fingerprint

ATTEMPTS = 6
FIRST_PAUSE_S = 0.5
LONGEST_PAUSE_S = 600  # however long a server's Retry-After asks for
TRANSIENT_STATUSES = (408, 429, *range(500, 600))


class NotFound(GputraceError):
    """The server has no such file. Object stores answer 403 for that where listing is not allowed."""


class WrongFile(GputraceError):
    """What the server sends is not the file that the build was planned with."""


class RangesIgnored(GputraceError):
    """The server answered a request for a part of a file with all of it."""


@dataclass(frozen=True)
class Remote:
    """A file on a server, as it was when the build was planned."""

    url: str
    size: int | None
    version: str  # the pinned SHA-256, the ETag or the modification time
    sha256: str | None = None

    @property
    def name(self) -> str:
        return PurePosixPath(unquote(urlsplit(self.url).path)).name or self.url

    def local_copy(self, home: Home) -> Path:
        # The server's name for the file never chooses the path.
        return home.downloads / fingerprint(self.url, self.size, self.version)


def session() -> requests.Session:
    """It retries failed connections and busy servers with growing pauses, or after the server's Retry-After."""
    http = requests.Session()
    for scheme in ("http://", "https://"):
        http.mount(scheme, requests.adapters.HTTPAdapter(max_retries=_retries()))
    # Compression in transit would make byte ranges and sizes refer to other bytes.
    http.headers["Accept-Encoding"] = "identity"
    return http


def probe(url: str) -> Remote:
    """Size and version, from the headers of a GET: signed addresses often refuse HEAD."""
    with session() as http, _get(http, url, "0-0") as response:
        # With no version there is no telling whether the file changed, so it always counts as new.
        return Remote(url, _size_of(response), _version_of(response) or f"unknown-{uuid.uuid4()}")


def first_bytes(remote: Remote, count: int, *, needs_ranges: bool = False) -> bytes:
    with session() as http, RemoteFile(remote, http, needs_ranges=needs_ranges) as file:
        file.read_ahead_to = 0
        return io.BufferedReader(file, count).read(count)


class RemoteFile(io.RawIOBase):
    """After a dropped connection it asks for the rest, so its reader sees one unbroken file."""

    def __init__(self, remote: Remote, http: requests.Session, *, needs_ranges: bool = False) -> None:
        """Without `needs_ranges`, a server that ignores Range is read from the start up to the place wanted."""
        self.remote, self.http, self.needs_ranges = remote, http, needs_ranges
        self.read_ahead_to = remote.size  # a request goes this far, or as far as the read if that is further
        self._position = 0
        self._response: requests.Response | None = None
        self._response_at, self._response_end = 0, remote.size

    def readable(self) -> bool:
        return True

    def seekable(self) -> bool:
        return True

    def seek(self, offset: int, whence: int = io.SEEK_SET) -> int:
        position = offset + (0, self._position, self.remote.size or 0)[whence]
        if position < 0:
            raise OSError("seek before the start of the file")
        if position != self._position:
            self._hang_up()
        self._position = position
        return position

    def readinto(self, buffer: Any) -> int:
        # Each read counts its attempts afresh, so a long transfer survives many drops.
        retries = _retries()
        while self._position != self.remote.size and len(buffer):
            try:
                data = self._receive(len(buffer))
            except urllib3.exceptions.HTTPError as error:
                self._hang_up()
                with _reporting_errors(self.remote.url):
                    retries = retries.increment("GET", self.remote.url, error=error)
                retries.sleep()
            else:
                buffer[: len(data)] = data
                self._position += len(data)
                return len(data)
        return 0

    def close(self) -> None:
        self._hang_up()
        super().close()

    def _receive(self, size: int) -> bytes:
        if self._response is None or self._response_at == self._response_end:
            self._hang_up()
            self._response = self._request(size)
        while True:
            unwanted = self._position - self._response_at
            data: bytes = self._response.raw.read1(min(unwanted, 1 << 20) or size, decode_content=False)
            self._response_at += len(data)
            if not data and (unwanted or self.remote.size is not None):
                raise urllib3.exceptions.ProtocolError(f"it ended after {self._response_at:,} bytes")
            if not unwanted:
                return data

    def _request(self, size: int) -> requests.Response:
        remote, start, end = self.remote, self._position, self.remote.size
        if end is not None and self.read_ahead_to is not None:
            end = min(end, max(self.read_ahead_to, start + size))
        is_whole = not start and end == remote.size and not self.needs_ranges
        response = _get(self.http, remote.url, None if is_whole else f"{start}-{'' if end is None else end - 1}")
        is_part = response.status_code == 206
        is_resized = remote.size is not None and _size_of(response) not in (None, remote.size)
        # A pinned file is judged by its checksum, once all of it is here.
        is_other = remote.version and not remote.sha256 and _version_of(response) not in (None, remote.version)
        if response.status_code == 416 or is_resized or is_other:
            response.close()
            raise WrongFile(
                f"{remote.url} changed while it was being read, or is not the file that was expected there. "
                "Run the command again, or give a local copy to --from. Finished parts are kept."
            )
        is_misplaced = is_part and not response.headers.get("Content-Range", "").startswith(f"bytes {start}-")
        if is_misplaced or (self.needs_ranges and not is_part):
            response.close()
            raise RangesIgnored(
                f"The server of {remote.url} ignores HTTP Range requests, so parts of the file cannot be fetched. "
                "Use another server, or download the file and give its path to --from."
            )
        self._response_at, self._response_end = (start, end) if is_part else (0, remote.size)
        return response

    def _hang_up(self) -> None:
        if self._response is not None:
            self._response.close()
        self._response = None


def _retries() -> urllib3.Retry:
    return urllib3.Retry(
        ATTEMPTS - 1,
        status_forcelist=TRANSIENT_STATUSES,
        backoff_factor=FIRST_PAUSE_S,
        retry_after_max=LONGEST_PAUSE_S,
        raise_on_status=False,
    )


def _get(http: requests.Session, url: str, byte_range: str | None) -> requests.Response:
    with _reporting_errors(url):
        headers = {"Range": f"bytes={byte_range}"} if byte_range else {}
        response = http.get(url, headers=headers, stream=True, timeout=60)
    # 416 says that the range is not in the file, which the caller explains.
    if not response.ok and response.status_code != 416:
        response.close()
        raise (NotFound if response.status_code in (403, 404) else GputraceError)(
            f"{url} answered {response.status_code} {response.reason}. Check the address, or give a local copy to "
            "--from."
        )
    return response


@contextmanager
def _reporting_errors(url: str) -> Iterator[None]:
    try:
        yield
    except (requests.RequestException, urllib3.exceptions.HTTPError) as error:
        raise GputraceError(
            f"The download from {url} failed or was cut short ({getattr(error, 'reason', error)}). "
            "Run the command again to resume it, or give a local copy to --from."
        ) from error


def _size_of(response: requests.Response) -> int | None:
    header = "Content-Length" if response.status_code == 200 else "Content-Range"
    size = response.headers.get(header, "").rpartition("/")[2]
    return int(size) if size.isdigit() else None


def _version_of(response: requests.Response) -> str | None:
    return response.headers.get("ETag") or response.headers.get("Last-Modified")
