"""Asks a Prometheus server for raw samples, a page of time at once."""

import gc
import json
import re
import time
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any, NamedTuple

import numpy as np
import requests

from gputrace.errors import GputraceError
from gputrace.ingest.prometheus.credentials import NAMES, Credentials

FIRST_PAGE_S, SHORTEST_PAGE_S, DAY_S = 3600, 10, 86400
SMALL_REPLY_BYTES = 2_000_000  # after a reply this small, the next page is twice as long
LARGEST_REPLY_BYTES = 48_000_000  # a larger one is dropped and its page halved, which bounds the memory
TIMEOUT_S = (10, 180)  # to connect, and between bytes; Prometheus gives up a query after 120
RETRIES, PAUSE_S = 3, 0.5  # for a busy server or a dropped connection
# How Prometheus, VictoriaMetrics, Mimir and Thanos say that a query asks for too much.
TOO_MUCH = re.compile(r"too many samples|maxSamples|timeout exceeded|exceeded the maximum|ResourceExhausted")
DAYS_IN = {"y": 365, "w": 7, "d": 1, "h": 1 / 24}


class Series(NamedTuple):
    labels: dict[str, str]
    times_ms: np.ndarray
    values: np.ndarray


@dataclass(frozen=True)
class Selector:
    """A metric, with at most one label matcher."""

    metric: str
    label: str = ""
    value: str = ""
    operator: str = "="  # or !=, =~ or !~

    def query(self, match: str) -> str:
        own = f'{self.label}{self.operator}"{self.value}"'
        return f"{self.metric}{{{','.join(filter(None, [self.label and own, match]))}}}"

    def selects(self, labels: dict[str, str]) -> bool:
        if labels.get("__name__") != self.metric:
            return False
        pattern = self.value if self.operator.endswith("~") else re.escape(self.value)
        matches = re.fullmatch(pattern, labels.get(self.label, "")) is not None
        return matches != self.operator.startswith("!")


class PageTooLarge(GputraceError):
    """A shorter page may succeed."""


class ServerBusy(GputraceError):
    """The same page may succeed after a pause."""


class Server:
    def __init__(self, url: str, match: str, credentials: Credentials) -> None:
        self.url, self.match, self.credentials = url, match, credentials
        self.warnings: list[str] = []  # the server's own, which say that a reply is partial
        self._page_s: dict[Selector, int] = {}
        self._http = requests.Session()
        self._http.headers.update(credentials.headers)
        # Without an `auth` of its own, a request would take one from ~/.netrc in place of ours.
        self._http.auth = (lambda request: request) if credentials.headers else None
        retry = requests.adapters.Retry(
            RETRIES,
            connect=0,
            read=1,
            status_forcelist=(429, 500, 502),
            allowed_methods=None,
            raise_on_status=False,
            backoff_factor=PAUSE_S,
            retry_after_max=60,
        )
        self._http.mount(url, requests.adapters.HTTPAdapter(max_retries=retry))

    def close(self) -> None:
        self._http.close()

    def pages(
        self, selector: Selector, since_s: int, until_s: int, *, only_last: bool = False
    ) -> Iterator[list[Series]]:
        """In order of time. With `only_last`, each page has just the last value of each series."""
        longest = DAY_S
        while since_s < until_s:
            page_s = self._page_s.get(selector, FIRST_PAGE_S)
            end_s = min(since_s + page_s, until_s)
            # Versions 2 and 3 treat a window's edge differently. The spare second makes that irrelevant.
            query, at = f"{selector.query(self.match)}[{end_s - since_s + 1}s]", f"{end_s}"
            if only_last:
                query, at = f"last_over_time({query})", f"{end_s - 1}.999"
            try:
                body = self._ask_patiently(query, at)
                series, warnings = parse_reply(body, self.url)
                if too_much := list(filter(TOO_MUCH.search, warnings)):
                    raise PageTooLarge(f"{self.url} warned: {self._quoted(too_much[0])}.")
            except PageTooLarge as error:
                if end_s - since_s <= SHORTEST_PAGE_S:
                    raise GputraceError(
                        f"{error} That was for only {end_s - since_s} s. Narrow it with --match."
                    ) from None
                longest = self._page_s[selector] = (end_s - since_s) // 2
                continue
            self.warnings += map(self._quoted, warnings)
            # A partial reply is small because it lacks data, so it does not show that a longer page would work.
            if len(body) < SMALL_REPLY_BYTES and end_s - since_s == page_s and not self.warnings:
                self._page_s[selector] = min(2 * page_s, longest)
            yield within(series, since_s, end_s)
            since_s = end_s

    def metric_names(self, since_s: int, until_s: int) -> list[str] | None:
        """The names of the server's metrics in a period, or None if it does not say."""
        names = self._look_up("label/__name__/values", start=since_s, end=until_s)
        return list(map(self._quoted, names)) if isinstance(names, list) else None

    def retention(self) -> timedelta | None:
        """How long the server keeps its data, or None if it does not say."""
        info = self._look_up("status/runtimeinfo")
        stated = str(info.get("storageRetention")) if isinstance(info, dict) else ""
        days = sum(int(count) * DAYS_IN[unit] for count, unit in re.findall(r"(\d{1,4})([ywdh])", stated))
        return timedelta(days) if days else None

    def _look_up(self, path: str, **parameters: int) -> Any:
        """Not every server or proxy has these pages, and a pull works without them."""
        try:
            response = self._http.get(
                f"{self.url}/api/v1/{path}", params=parameters, timeout=TIMEOUT_S, allow_redirects=False
            )
            return response.json()["data"]
        except (requests.RequestException, KeyError, TypeError, RecursionError):
            return None

    def _ask_patiently(self, query: str, at: str) -> bytes:
        for attempt in range(RETRIES):
            try:
                return self._ask(query, at)
            except ServerBusy:
                time.sleep(PAUSE_S * 4**attempt)
        return self._ask(query, at)

    def _ask(self, query: str, at: str) -> bytes:
        """A redirect is never followed, so the credentials reach no other host."""
        try:
            with self._http.post(
                f"{self.url}/api/v1/query",
                {"query": query, "time": at},
                timeout=TIMEOUT_S,
                stream=True,
                allow_redirects=False,
            ) as response:
                body = bytearray()
                for piece in response.iter_content(1 << 20):
                    body += piece
                    if len(body) > LARGEST_REPLY_BYTES:
                        raise PageTooLarge(f"{self.url} sent more than {LARGEST_REPLY_BYTES // 10**6} MB in one reply.")
        except requests.exceptions.SSLError as error:
            cure = "Set REQUESTS_CA_BUNDLE to the certificate of your site's authority."
            raise GputraceError(f"TLS with {self.url} failed: {self._quoted(_cause(error))}. {cure}") from None
        except requests.RequestException as error:
            raise GputraceError(f"{self.url} cannot be reached: {self._quoted(_cause(error))}.") from None
        if response.status_code != 200:
            raise self._refusal(response, bytes(body))
        return bytes(body)

    def _refusal(self, response: requests.Response, body: bytes) -> GputraceError:
        status = response.status_code
        try:
            reply = json.loads(body)
            words, kind = self._quoted(reply["error"]), reply.get("errorType")
        except (ValueError, KeyError, TypeError, RecursionError):
            words, kind = self._quoted(body.decode(errors="replace")), None
        said = f"{self.url} answered {status}: {words or response.reason}."
        if status in (413, 504) or (status in (422, 503) and (kind == "timeout" or TOO_MUCH.search(words))):
            return PageTooLarge(said)
        if status in (422, 503):
            return ServerBusy(said)
        if status in (401, 403):
            return GputraceError(
                f"{said} Check the credentials: {', '.join(NAMES)}, in the environment or --credentials."
            )
        if response.is_redirect:
            target = self._quoted(response.headers["Location"].partition("?")[0])
            return GputraceError(f"{self.url} redirects to {target}. Give --prometheus the server's own address.")
        cures = {400: " Check --match.", 404: " Check the base address, which may need a path such as /prometheus."}
        return GputraceError(said + cures.get(status, ""))

    def _quoted(self, text: object) -> str:
        return " ".join(self.credentials.hidden_in(str(text)).split())[:300].rstrip(".")


def parse_reply(body: bytes, place: str) -> tuple[list[Series], list[str]]:
    """The series, and the server's warnings."""
    gc.disable()  # each sample is a list, and collecting among millions of them triples the time
    try:
        reply = json.loads(body)
        warnings = list(map(str, reply.get("warnings") or []))
        if reply.get("isPartial"):  # as VictoriaMetrics says it
            warnings.append("the reply is partial")
        return list(map(_series, reply["data"]["result"])), warnings
    except UnicodeDecodeError as error:
        line = body.count(b"\n", 0, error.start) + 1
        raise GputraceError(f"{place}, line {line}: the reply is not UTF-8 text. Save it as UTF-8.") from None
    except (ValueError, KeyError, TypeError, AttributeError, RecursionError):
        raise GputraceError(
            f"{place} gave no reply of Prometheus' query API. A login page may be in the way."
        ) from None
    finally:
        gc.enable()


def within(series: list[Series], since_s: int, until_s: int) -> list[Series]:
    masks = ((one, (one.times_ms >= since_s * 1000) & (one.times_ms < until_s * 1000)) for one in series)
    return [Series(one.labels, one.times_ms[mask], one.values[mask]) for one, mask in masks if mask.any()]


def _series(entry: dict[str, Any]) -> Series:
    times, values = zip(*(entry["values"] if "values" in entry else [entry["value"]]), strict=True)
    labels = {name: str(value) for name, value in entry["metric"].items()}
    return Series(
        labels, np.rint(np.array(times, float) * 1000).astype(np.int64), np.fromiter(map(float, values), float)
    )


def _cause(error: BaseException) -> str:
    """The innermost error says it best, such as `Connection refused`."""
    while inner := error.__cause__ or error.__context__:
        error = inner
    return getattr(error, "strerror", None) or str(error)
