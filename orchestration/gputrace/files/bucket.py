"""A public S3-compatible bucket: anonymous listing, and objects as streams that are never saved."""

import io
import threading
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from typing import IO, NamedTuple
from urllib.parse import quote, unquote, urlsplit
from xml.etree import ElementTree

import requests

from gputrace.errors import GputraceError
from gputrace.files.origin import Member
from gputrace.files.remote import Remote, RemoteFile, first_bytes, probe, session
from gputrace.parallel import ordered_map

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

    def objects(self, prefix: str, *, one_level: bool = False) -> list[Object]:
        """Everything under the prefix, or with `one_level` its own files and folders."""
        query, found = {"list-type": "2", "prefix": prefix}, []
        if one_level:
            query["delimiter"] = "/"
        # The downloads' own session lists too, so both trust the same certificates and no AWS setting applies.
        with session() as http:
            while True:
                page = self._page(http, query)
                for item in page.iterfind("{*}Contents"):
                    key, size, etag = (item.findtext(f"{{*}}{name}", "") for name in ("Key", "Size", "ETag"))
                    if not key.endswith("/"):  # some tools store an empty object for each folder
                        found.append(Object(key, int(size or 0), etag.strip('"')))
                found += [Object(item.text or "", 0, "") for item in page.iterfind("{*}CommonPrefixes/{*}Prefix")]
                if not (token := page.findtext("{*}NextContinuationToken")):
                    return found
                query["continuation-token"] = token

    def _page(self, http: requests.Session, query: dict[str, str]) -> ElementTree.Element:
        try:
            response = http.get(self.endpoint, params=query, timeout=60)
            response.raise_for_status()
            page = ElementTree.fromstring(response.content)
            if not page.tag.endswith("ListBucketResult"):
                raise ValueError("the answer is not a bucket's listing")
        except (requests.RequestException, ElementTree.ParseError, ValueError) as error:
            raise GputraceError(
                f"{self.url(query['prefix'])} could not be listed ({error}). Check the address, or give a local copy "
                "to --from."
            ) from error
        return page

    def members(self, objects: list[Object]) -> Iterator[Member]:
        """The objects in order. Open each before asking for the next."""
        thread = threading.local()  # each thread keeps its connection from one object to the next

        def stream(item: Object) -> IO[bytes]:
            thread.http = getattr(thread, "http", None) or session()
            remote = Remote(self.url(item.key), item.size, f'"{item.etag}"' if item.etag else "")
            return io.BufferedReader(RemoteFile(remote, thread.http), 1 << 16)

        def fetch(item: Object) -> Member:
            if item.size > SMALL_OBJECT_BYTES:
                return Member(item.key, item.size, partial(stream, item))
            with stream(item) as small:
                return Member(item.key, item.size, partial(io.BytesIO, small.read()))

        return ordered_map(fetch, objects, CONNECTIONS)


def locate(url: str) -> tuple[Bucket, str] | None:
    """The bucket and prefix of a folder's address, whether the host or the path names the bucket; else None."""
    parts = urlsplit(url)
    # A listing reads its whole answer, and the address of a file would answer with the file.
    with suppress(GputraceError):
        if first_bytes(probe(url), 1) not in (b"", b"<"):
            return None
    folders = [folder for folder in parts.path.split("/") if folder]
    for depth in range(min(len(folders), 1) + 1):
        bucket = Bucket("/".join([f"{parts.scheme}://{parts.netloc}", *folders[:depth], ""]))
        prefix = unquote("/".join([*folders[depth:], ""]))
        with suppress(GputraceError):
            if bucket.objects(prefix, one_level=True):
                return bucket, prefix
    return None
