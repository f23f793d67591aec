"""A public S3-compatible bucket: anonymous listing, and objects as streams that are never saved."""

import io
from collections.abc import Generator, Iterator
from dataclasses import dataclass
from functools import partial
from typing import IO, Any, NamedTuple
from urllib.parse import quote, unquote, urlsplit
from xml.etree import ElementTree

import httpx

from gputrace.errors import GputraceError
from gputrace.ingest.download import client, http_errors_named, retrying
from gputrace.ingest.origin import Member
from gputrace.ingest.parallel import ordered_map

PAGE_KEYS = 1000
MAX_PAGE_BYTES = 8_000_000
# Small objects cost more in round trips than in bytes, so several are fetched ahead.
SMALL_OBJECT_BYTES = 4_000_000
CONNECTIONS = 8


class Object(NamedTuple):
    key: str  # a folder's ends in a slash
    size: int
    etag: str


@dataclass(frozen=True)
class Bucket:
    endpoint: str  # answers listings; ends in a slash

    def url(self, key: str) -> str:
        return self.endpoint + quote(key)

    def objects(self, http: httpx.Client, prefix: str, *, one_level: bool = False) -> Iterator[Object]:
        """Everything under the prefix, or with `one_level` its own files and folders."""
        query = {"prefix": prefix} | ({"delimiter": "/"} if one_level else {})
        while True:
            with http_errors_named(self.url(prefix)):
                page = retrying()(self.page, http, query)
            if page is None:
                raise GputraceError(f"{self.endpoint} did not answer with a bucket listing. Check the address.")
            for entry in page.iterfind("{*}Contents"):
                key, etag = entry.findtext("{*}Key", ""), entry.findtext("{*}ETag", "")
                if not key.endswith("/"):
                    yield Object(key, int(entry.findtext("{*}Size", "0")), etag.strip('"'))
            yield from (Object(folder.text or "", 0, "") for folder in page.iterfind("{*}CommonPrefixes/{*}Prefix"))
            if page.findtext("{*}IsTruncated") != "true":
                return
            token = page.findtext("{*}NextContinuationToken")
            if not token or token == query.get("continuation-token"):
                raise GputraceError(f"The listing of {self.url(prefix)} stops short. Give a local copy to --from.")
            query["continuation-token"] = token

    def page(self, http: httpx.Client, query: dict[str, str]) -> ElementTree.Element | None:
        """None if the answer is not a listing."""
        parameters = {"list-type": "2", "max-keys": str(PAGE_KEYS), **query}
        with http.stream("GET", self.endpoint, params=parameters) as response:
            body = b""
            for chunk in response.raise_for_status().iter_bytes(1 << 16):
                body += chunk
                if b"ListBucketResult" not in body[:1000] or len(body) > MAX_PAGE_BYTES:
                    return None
        try:
            return ElementTree.fromstring(body)
        except ElementTree.ParseError:
            return None

    def members(self, objects: list[Object]) -> Iterator[Member]:
        """The objects in order. Open each before asking for the next."""
        with client() as http:

            def fetch(item: Object) -> Member:
                def stream() -> IO[bytes]:
                    return io.BufferedReader(_ResumingStream(http, self.url(item.key), item), 1 << 16)

                if item.size > SMALL_OBJECT_BYTES:
                    return Member(item.key, item.size, stream)
                with stream() as small:
                    return Member(item.key, item.size, partial(io.BytesIO, small.read()))

            yield from ordered_map(fetch, objects, CONNECTIONS)


def locate(url: str) -> tuple[Bucket, str] | None:
    """The bucket and prefix of a folder's address, whether the host or the path names the bucket; else None."""
    parts = urlsplit(url)
    folders = [folder for folder in parts.path.split("/") if folder]
    with client() as http, http_errors_named(url):
        for depth in range(min(len(folders), 1) + 1):
            bucket = Bucket("/".join([f"{parts.scheme}://{parts.netloc}", *folders[:depth], ""]))
            prefix = unquote("/".join([*folders[depth:], ""]))
            try:
                page = retrying()(bucket.page, http, {"prefix": prefix, "max-keys": "1"})
            except httpx.HTTPStatusError:
                continue
            if page is not None and page.find("{*}Contents") is not None:
                return bucket, prefix
    return None


class _ResumingStream(io.RawIOBase):
    """After a dropped connection it asks for the rest, so the reader sees one unbroken stream."""

    def __init__(self, http: httpx.Client, url: str, item: Object) -> None:
        self.http, self.url, self.item = http, url, item
        self.received, self.waiting = 0, memoryview(b"")
        self.chunks: Generator[bytes, None, None] | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        if not self.waiting and self.received < self.item.size:
            with http_errors_named(self.url):
                try:
                    self._receive()
                except (httpx.TransportError, httpx.HTTPStatusError):
                    retrying()(self._receive)
        count = min(len(buffer), len(self.waiting))
        buffer[:count], self.waiting = self.waiting[:count], self.waiting[count:]
        return count

    def close(self) -> None:
        if self.chunks:
            self.chunks.close()
        super().close()

    def _receive(self) -> None:
        chunks, self.chunks = self.chunks or self._request(), None
        if (chunk := next(chunks, None)) is None:
            raise httpx.RemoteProtocolError(f"it ended after {self.received:,} of {self.item.size:,} bytes")
        self.chunks, self.waiting = chunks, memoryview(chunk)
        self.received += len(chunk)
        # Reading to the end lets the connection be used again.
        if self.received >= self.item.size and (self.received > self.item.size or any(chunks)):
            raise self._changed()

    def _request(self) -> Generator[bytes, None, None]:
        headers = {"Range": f"bytes={self.received}-"} if self.received else {}
        with self.http.stream("GET", self.url, headers=headers) as response:
            etag = response.raise_for_status().headers.get("ETag", "").strip('"')
            if etag and self.item.etag and etag != self.item.etag:
                raise self._changed()
            skip = 0 if response.status_code == 206 else self.received
            for chunk in response.iter_raw():
                if len(chunk) > skip:
                    yield chunk[skip:]
                skip = max(0, skip - len(chunk))

    def _changed(self) -> GputraceError:
        return GputraceError(f"{self.url} changed after it was listed. Run the command again.")
