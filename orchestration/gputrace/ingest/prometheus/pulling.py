"""Which days a pull asks for, and the partition that each becomes."""

import tempfile
from collections.abc import Iterator
from contextlib import closing
from datetime import date, datetime, timedelta
from pathlib import Path
from typing import Any

import duckdb

from gputrace.files.checksums import find_damage
from gputrace.files.origin import is_marked_synthetic
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.home.pulls import Pull, now
from gputrace.ingest.clusters import cluster_slug
from gputrace.ingest.prometheus.credentials import Credentials
from gputrace.ingest.prometheus.day import Day
from gputrace.ingest.prometheus.saved import SavedReply
from gputrace.ingest.prometheus.server import DAY_S, Server
from gputrace.ingest.prometheus.source import KIND, RETENTION, PrometheusSource, day_of
from gputrace.ingest.source import Request, Task
from gputrace.progress import count_text, say, warn
from gputrace.project import fingerprint
from gputrace.sql import OFFLINE
from gputrace.window import EPOCH

SETTLING = timedelta(minutes=5)  # a pull stops this long before now, so that no minute is stored half full
MEMORY_LIMIT = "600MB"  # DuckDB spills to disk beyond it
Period = tuple[int, int]  # in seconds since 1970


def pull_days(
    source: PrometheusSource, pull: Pull, home: Home, held: list[Partition], *, goes_on: bool = True
) -> Iterator[Task]:
    """One task for each day with samples. With `goes_on`, the days that the lake has whole are not asked for."""
    url, by_day = pull.options["url"], {day_of(partition): partition for partition in pull.partitions(held)}
    since_s = _seconds(datetime.fromisoformat(pull.since))
    until_s = _seconds((now() - SETTLING).replace(second=0))
    until_s = min(until_s, _seconds(datetime.fromisoformat(pull.until))) if pull.until else until_s
    server: Server | SavedReply
    if Request(url).is_remote:
        match = pull.options.get("match", "").strip().removeprefix("{").removesuffix("}")
        server = Server(url, match, Credentials.load(pull.options.get("credentials")))
    else:
        server = SavedReply(url)
        since_s, until_s, goes_on = max(since_s, server.period_s()[0]), min(until_s, server.period_s()[1]), False
    periods = _next_periods(since_s, until_s, by_day) if goes_on else _days(since_s, until_s)
    say(f"Pulling {pull.title}: {count_text(len(periods), 'day')}")
    empty: list[date] = []
    with closing(server):
        for period in periods:
            if task := _pull_day(source, pull, home, server, period, by_day.get(_date(period[0]))):
                yield task
            else:
                empty.append(_date(period[0]))
    if periods and len(empty) == len(periods):
        warn(
            f"{url} has no samples for {pull.cluster} from {empty[0]} to {empty[-1]}, so that time stays unmeasured. "
            "Check the exporters, --match, and how long the server keeps its data."
        )
    elif empty:
        say(f"  no samples on {count_text(len(empty), 'day')}, between {empty[0]} and {empty[-1]}")


def _next_periods(since_s: int, until_s: int, by_day: dict[date | None, Partition]) -> list[Period]:
    """From the last day in the lake on, and the recent days before it for which the server's reply was partial."""
    if not (days := sorted(filter(None, by_day))):
        return _days(since_s, until_s)
    last = by_day[days[-1]].facts
    is_whole = last["periods"][-1:] and last["periods"][-1][1] == _midnight(days[-1]) + DAY_S
    first_s = _midnight(days[-1]) + DAY_S * bool(is_whole and not last["is_partial"])
    again = [d for d in days[:-1] if by_day[d].facts["is_partial"] and d > days[-1] - RETENTION]
    return [(_midnight(day), _midnight(day) + DAY_S) for day in again] + _days(first_s, until_s)


def _days(since_s: int, until_s: int) -> list[Period]:
    starts = range(since_s - since_s % DAY_S, until_s, DAY_S) if since_s < until_s else range(0)
    return [(max(start, since_s), min(start + DAY_S, until_s)) for start in starts]


def _pull_day(
    source: PrometheusSource,
    pull: Pull,
    home: Home,
    server: Server | SavedReply,
    period: Period,
    stored: Partition | None,
) -> Task | None:
    """None where the server has nothing. What the lake holds of that day then stays as it is."""
    home.scratch.mkdir(exist_ok=True)
    folder, url = Path(tempfile.mkdtemp(dir=home.scratch)), pull.options["url"]
    is_usable = stored is not None and not find_damage(home, [stored], reread=True)
    files = {table: home.root / stored.file(table) for table in stored.tables} if stored and is_usable else {}
    settings: dict[str, Any] = {
        **OFFLINE,
        "memory_limit": MEMORY_LIMIT,
        "threads": 2,
        "temp_directory": str(folder / "spill"),
    }
    seen = len(server.warnings) if isinstance(server, Server) else 0
    with duckdb.connect(config=settings) as connection:
        connection.execute("set enable_progress_bar = false")
        source.fetch_day(day := Day(server, *period, connection, folder, files))
    title, partial = _date(period[0]).isoformat(), server.warnings[seen:]
    notes = [f"{title} may lack samples, because the server warned: {words}." for words in partial[:1]]
    if not (day.new_rows or partial):
        return None
    if stored and day.rows < sum(counts.stored for counts in stored.tables.values()):
        warn(f"The lake's {title} of {pull.cluster} is damaged, and the server has less of it. The lake's is kept.")
        return None
    # `periods` are those that the server has answered in full.
    before = stored.facts if stored and is_usable else {"periods": [], "is_partial": False}
    periods = _joined([*before["periods"], *([] if partial else [list(period)])])
    was_whole = any(first <= period[0] and period[1] <= last for first, last in before["periods"])
    is_partial = bool(partial and not was_whole) or (before["is_partial"] and period[1] - period[0] < DAY_S)
    facts = {"pulled": KIND, "path": KIND, "revision": 0, "cluster": pull.cluster, "day": title, "periods": periods}
    facts |= {"is_partial": is_partial, "reaches": day.last_sample.isoformat(" ", "seconds")}
    facts |= {"synthetic": True} if not Request(url).is_remote and is_marked_synthetic(Path(url)) else {}
    name = f"day-{title}.{cluster_slug(str(pull.cluster))}-{fingerprint(pull.cluster)[:8]}"
    size = sum(file.stat().st_size for file in folder.glob("*.parquet"))
    content, request = fingerprint(name, day.marks, periods, is_partial), Request(url, {"cluster": pull.cluster})
    return Task(name, content, request, disk_bytes=size, payload=(folder, facts, notes if is_partial else []))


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
