"""HTTP downloads that resume, retry and check what arrived."""

import uuid
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from urllib.parse import unquote, urlsplit

import httpx
import tenacity

from gputrace.errors import GputraceError
from gputrace.home.layout import Home
from gputrace.ingest.hashes import sha256_of
from gputrace.ingest.origin import refuse_impostor
from gputrace.progress import byte_progress, log, say, size_text
from gputrace.project import fingerprint

ATTEMPTS = 6
FIRST_PAUSE_S = 0.5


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
        # The server's name for it never chooses the path.
        return home.downloads / fingerprint(self.url, self.size, self.version)


def client() -> httpx.Client:
    # Compression in transit would make byte ranges and sizes refer to other bytes.
    return httpx.Client(follow_redirects=True, timeout=60, headers={"Accept-Encoding": "identity"})


def retrying() -> tenacity.Retrying:
    """Retries dropped connections and busy servers with growing pauses: `retrying()(function, *args)`."""
    return tenacity.Retrying(
        retry=tenacity.retry_if_exception(_is_passing),
        stop=tenacity.stop_after_attempt(ATTEMPTS),
        wait=tenacity.wait_exponential(FIRST_PAUSE_S, max=30),
        before_sleep=lambda state: log.warning("retrying after %r", state.outcome and state.outcome.exception()),
        reraise=True,
    )


@contextmanager
def http_errors_named(url: str) -> Iterator[None]:
    try:
        yield
    except httpx.HTTPStatusError as error:
        status = f"{error.response.status_code} {error.response.reason_phrase}"
        raise GputraceError(f"{url} answered {status}. Check the address, or give a local copy to --from.") from error
    except (httpx.HTTPError, httpx.InvalidURL) as error:
        raise GputraceError(
            f"The download from {url} failed or was cut short ({error or type(error).__name__}). "
            "Run the command again to resume it, or give a local copy to --from."
        ) from error


def probe(url: str) -> Remote:
    """Size and version, from the headers of a GET: signed addresses often refuse HEAD."""

    def ask() -> httpx.Headers:
        with client() as http, http.stream("GET", url, headers={"Range": "bytes=0-0"}) as response:
            # 416 is how a server says that the file is empty.
            return response.headers if response.status_code == 416 else response.raise_for_status().headers

    with http_errors_named(url):
        headers = retrying()(ask)
    size = headers.get("Content-Range", "").rpartition("/")[2] or headers.get("Content-Length", "")
    # With no validator there is no telling whether the file changed, so it always counts as new.
    version = version_of(headers) or f"unknown-{uuid.uuid4()}"
    return Remote(url, int(size) if size.isdigit() else None, version)


def version_of(headers: httpx.Headers) -> str | None:
    return headers.get("ETag") or headers.get("Last-Modified")


def download(remote: Remote, home: Home) -> Path:
    """The file in the home's downloads, going on from whatever an earlier try left there."""
    target = remote.local_copy(home)
    if target.exists():
        return target
    home.downloads.mkdir(parents=True, exist_ok=True)
    part = target.with_suffix(".part")
    part.touch()
    say(f"Downloading {remote.name} ({size_text(remote.size) if remote.size else 'size unknown'})")
    with http_errors_named(remote.url), client() as http:
        # Attempts are counted afresh whenever bytes arrived, so that a long transfer survives many drops.
        while not retrying()(_fetch_more, http, remote, part):
            pass
    try:
        _check(remote, part)
    except GputraceError:
        part.unlink()
        raise
    return part.replace(target)


def _fetch_more(http: httpx.Client, remote: Remote, part: Path) -> bool:
    have = part.stat().st_size
    if have and have == remote.size:
        return True
    with http.stream("GET", remote.url, headers={"Range": f"bytes={have}-"} if have else {}) as response:
        if response.status_code == 416:
            part.write_bytes(b"")
            return False
        response.raise_for_status()
        if not remote.sha256 and version_of(response.headers) not in (None, remote.version):
            part.unlink()
            raise GputraceError(f"{remote.url} changed while it was being downloaded. Run the command again.")
        start = have if response.status_code == 206 else 0
        with part.open("ab" if start else "wb") as file, byte_progress(remote.name, remote.size, start) as advance:
            try:
                for block in response.iter_raw():
                    advance(file.write(block))
            except httpx.TransportError:
                if file.tell() > have:
                    return False
                raise
    return True


def _check(remote: Remote, part: Path) -> None:
    with part.open("rb") as file:
        refuse_impostor(file.read(512), remote.url)
    size = part.stat().st_size
    if remote.sha256 and (found := sha256_of(part)) != remote.sha256:
        raise GputraceError(
            f"{remote.url} has the wrong checksum: SHA-256 {found} ({size:,} bytes), expected {remote.sha256} "
            f"({remote.size:,} bytes). Run the command again; if the publisher changed the file, give it to --from."
        )
    if remote.size is not None and size != remote.size:
        raise GputraceError(f"{remote.url} was cut short: {size:,} of {remote.size:,} bytes. Run the command again.")


def _is_passing(error: BaseException) -> bool:
    if isinstance(error, httpx.HTTPStatusError):
        return error.response.status_code in (408, 429) or error.response.status_code >= 500
    return isinstance(error, httpx.TransportError) and not isinstance(error, httpx.UnsupportedProtocol)
