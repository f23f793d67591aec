"""Which days a pull asks for, and the partition that each becomes."""

import tempfile
from collections.abc import Callable, Iterator
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any, NamedTuple

import duckdb

from gputrace.errors import GputraceError
from gputrace.files.checksums import find_damage
from gputrace.files.origin import is_marked_synthetic
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.home.pulls import Pull, now
from gputrace.ingest.clusters import cluster_slug
from gputrace.ingest.prometheus.credentials import Credentials
from gputrace.ingest.prometheus.day import Day, FetchedDay
from gputrace.ingest.prometheus.periods import RETENTION, day_of
from gputrace.ingest.prometheus.saved import SavedReply
from gputrace.ingest.prometheus.server import DAY_S, Server
from gputrace.ingest.source import Request, Task
from gputrace.progress import count_text, say, warn
from gputrace.project import fingerprint
from gputrace.sql import OFFLINE
from gputrace.window import EPOCH

SETTLING = timedelta(minutes=5)  # a pull stops this long before now, so that no minute is stored half full
FAILURES_IN_A_ROW = 3  # after that many days, the server itself is taken to be at fault
MEMORY_LIMIT = "600MB"  # DuckDB spills to disk beyond it
Period = tuple[int, int]  # in seconds since 1970


class Fetcher(NamedTuple):
    """What a pull needs from its source."""

    fetch_day: Callable[[Day], None]
    freshness_table: str


def pull_days(
    fetcher: Fetcher, pull: Pull, home: Home, stored: list[Partition], *, goes_on: bool = True
) -> Iterator[Task]:
    """One task for each day with samples. With `goes_on`, the days that the lake has whole are not asked for."""
    url, by_day = pull.options["url"], {day_of(partition): partition for partition in pull.partitions(stored)}
    since_s = _seconds(datetime.fromisoformat(pull.since))
    until_s = _seconds((now() - SETTLING).replace(second=0))
    until_s = min(until_s, _seconds(datetime.fromisoformat(pull.until))) if pull.until else until_s
    server: Server | SavedReply
    if Request(url).is_remote:
        match = pull.options.get("match", "").strip().removeprefix("{").removesuffix("}")
        server = Server(url, match, Credentials(pull.options.get("credentials")))
    else:
        server = SavedReply(url)
        since_s, until_s, goes_on = max(since_s, server.period_s()[0]), min(until_s, server.period_s()[1]), False
    damaged = [damage.partition for damage in find_damage(home, list(by_day.values()))]
    usable = {day: partition for day, partition in by_day.items() if partition not in damaged}
    periods = _missing_periods(since_s, until_s, usable) if goes_on else _days(since_s, until_s)
    say(f"Pulling {pull.title}: {count_text(len(periods), 'day')}")
    empty: list[date] = []
    failures: list[GputraceError] = []
    in_a_row = 0
    with closing(server):
        for period in periods:
            try:
                task = _pull_day(fetcher, pull, home, server, period, by_day.get(_date(period[0])))
            except GputraceError as error:  # one bad day must not hold back those after it
                failures, in_a_row = [*failures, error], in_a_row + 1
                if in_a_row == FAILURES_IN_A_ROW:
                    break
                continue
            in_a_row = 0
            if task:
                yield task
            else:
                empty.append(_date(period[0]))
    if failures:
        raise failures[0]
    if periods and len(empty) == len(periods):
        warn(
            f"{url} has no samples for {pull.cluster} from {empty[0]} to {empty[-1]}, so that time stays unmeasured. "
            "Check the exporters, --match, and how long the server keeps its data."
        )
    elif empty:
        say(f"  no samples on {count_text(len(empty), 'day')}, between {empty[0]} and {empty[-1]}")


def _missing_periods(since_s: int, until_s: int, by_day: dict[date | None, Partition]) -> list[Period]:
    """The days that the lake does not have whole: those after its last, and any that the server may still keep."""
    if days := sorted(filter(None, by_day)):
        recent_s = _midnight(_date(until_s) - RETENTION)
        since_s = max(since_s, min(recent_s, _midnight(days[-1])))

    def is_whole(first: int, last: int) -> bool:
        answered = by_day[_date(first)].facts["periods"] if _date(first) in by_day else []
        return any(start <= first and last <= end for start, end in answered)

    return [period for period in _days(since_s, until_s) if not is_whole(*period)]


def _days(since_s: int, until_s: int) -> list[Period]:
    starts = range(since_s - since_s % DAY_S, until_s, DAY_S) if since_s < until_s else range(0)
    return [(max(start, since_s), min(start + DAY_S, until_s)) for start in starts]


def _pull_day(
    fetcher: Fetcher,
    pull: Pull,
    home: Home,
    server: Server | SavedReply,
    period: Period,
    earlier: Partition | None,
) -> Task | None:
    """None where the server has nothing. What the lake holds of that day then stays as it is."""
    home.scratch.mkdir(exist_ok=True)
    folder, url = Path(tempfile.mkdtemp(dir=home.scratch)), pull.options["url"]
    is_usable = earlier is not None and not find_damage(home, [earlier], reread=True)
    files = {table: home.root / earlier.file(table) for table in earlier.tables} if earlier and is_usable else {}
    settings: dict[str, Any] = {
        **OFFLINE,
        "memory_limit": MEMORY_LIMIT,
        "threads": 2,
        "temp_directory": str(folder / "spill"),
    }
    seen = len(server.warnings) if isinstance(server, Server) else 0
    with duckdb.connect(config=settings) as connection:
        connection.execute("set enable_progress_bar = false")
        fetcher.fetch_day(day := Day(server, *period, connection, folder, files))
    title, partial = _date(period[0]).isoformat(), server.warnings[seen:]
    notes = [f"{title} may lack samples, because the server warned: {words}." for words in partial[:1]]
    if not (any(day.new_rows.values()) or partial):
        return None
    for table in (table for table, count in day.new_rows.items() if not (count or partial)):
        warn(f"{url} gave no {table.replace('_', ' ')} for {title}. Check that exporter, and that --match includes it.")
    if earlier and day.rows < sum(counts.stored for counts in earlier.tables.values()):
        warn(f"The lake's {title} of {pull.cluster} is damaged, and the server has less of it. The lake's is kept.")
        return None
    # `periods` are those that the server has answered in full.
    before = earlier.facts["periods"] if earlier and is_usable else []
    periods = _joined([*before, *([] if partial else [list(period)])])
    is_partial = not any(first <= period[0] and period[1] <= last for first, last in periods)
    facts = {
        "pulled": pull.kind,
        "path": pull.kind,
        "revision": 0,
        "cluster": pull.cluster,
        "day": title,
        "periods": periods,
    }
    facts |= {"reaches": day.last_samples[fetcher.freshness_table].isoformat(" ", "seconds")}
    facts |= {"synthetic": True} if not Request(url).is_remote and is_marked_synthetic(Path(url)) else {}
    name = f"day-{title}.{cluster_slug(str(pull.cluster))}-{fingerprint(pull.cluster)[:8]}"
    size = sum(file.stat().st_size for file in folder.glob("*.parquet"))
    content, request = fingerprint(name, day.marks, periods), Request(url, {"cluster": pull.cluster})
    return Task(name, content, request, disk_bytes=size, payload=FetchedDay(folder, facts, notes if is_partial else []))


def _joined(periods: list[list[int]]) -> list[list[int]]:
    joined: list[list[int]] = []
    for first, last in sorted(periods):
        if joined and first <= joined[-1][1]:
            joined[-1][1] = max(joined[-1][1], last)
        else:
            joined.append([first, last])
    return joined


def _seconds(time: datetime) -> int:
    return (time - EPOCH) // timedelta(seconds=1)


def _midnight(day: date) -> int:
    return (day - EPOCH.date()).days * DAY_S


def _date(seconds: int) -> date:
    return EPOCH.date() + timedelta(seconds // DAY_S)
