"""Works out one job id's spans from its sacct rows, in plain Python. It shares no code with the models."""

from collections import defaultdict
from collections.abc import Iterable, Iterator
from datetime import datetime, timedelta
from itertools import combinations
from pathlib import Path
from typing import Any

from pyarrow.dataset import field

from gputrace.ingest.recount import is_one_of, lake_rows

Row = dict[str, Any]
RESTARTED = ("REQUEUED", "PREEMPTED", "NODE_FAIL", "RESIZING")
RUNNING, FINISHED = 1, 2
HOUR, DAY, QUARTER_HOUR = timedelta(hours=1), timedelta(days=1), timedelta(minutes=15)


def records_of(lake: dict[str, list[Path]], job_ids: Iterable[str]) -> dict[tuple[str, str], list[Row]]:
    """Return every stored row of these ids, by cluster and id."""
    records: dict[tuple[str, str], list[Row]] = defaultdict(list)
    for row in lake_rows(lake.get("sacct", []), is_one_of("job_id_raw", job_ids) & ~field("is_step")):
        records[row["cluster"], row["job_id_raw"]].append(row)
    return records


def spans_of(rows: list[Row]) -> Iterator[tuple[int, Row, datetime, datetime]]:
    """Yield the number, record, start and end of each span that ran on known nodes."""
    in_utc = {row["submit"]: row["submit_utc"] for row in sorted(rows, key=_progress)}
    copies: dict[datetime, list[Row]] = defaultdict(list)
    for row in (row for row in rows if in_utc[row["submit"]] == row["submit_utc"]):
        copies[row["submit_utc"]].append(row)
    number, previous = 0, None
    for record in _without_twins([_merged(copies[submitted]) for submitted in sorted(copies)]):
        start, end = record["start_utc"], record["end_utc"]
        if previous is None or not _is_restart(previous, record):
            number = 0
        elif start and _state(previous) == "RESIZING":
            start = max(start, record["submit_utc"])
        if start:
            number += 1
        previous = record
        if start and end and record["nodes"]:
            limit = timedelta(seconds=record["time_limit_s"] or 0)
            is_running = _state(record) == "RUNNING" and record["is_open"]
            if limit and is_running and end - start > max(2 * limit, limit + HOUR):  # a runaway job
                end = start + limit
            yield number, record, start, end


def _is_restart(previous: Row, record: Row) -> bool:
    ended = previous["end_utc"] or previous["start_utc"] or previous["submit_utc"]
    return _state(previous) in RESTARTED and previous["user"] == record["user"] and record["submit_utc"] <= ended + DAY


def _merged(copies: list[Row]) -> Row:
    """Take the best copy of a record. The others supply missing columns, and time that `sacct --truncate` cut off."""
    best, *others = ranked = sorted(copies, key=_rank, reverse=True)
    start, end = best_start, best_end = _times(best)
    for row in others:
        (first, last), is_as_far = _times(row), _stage(row) == _stage(best)
        if not (first and last and first < last) or row.get("may_be_cut"):
            continue
        if start and best_start and (row["end_utc"] or (is_as_far and last >= best_start)):
            start = min(start, first)
        if end and best_end and is_as_far and first >= best_end:
            end = max(end, last)
    trusted = sorted(ranked, key=lambda row: (_stage(row) < RUNNING, bool(row.get("may_be_cut"))))
    filled = {
        name: next((row[name] for row in trusted if row.get(name) is not None), None)
        for name in ("user", "job_id", "time_limit_s")
    }
    filled["alloc_tres"] = next((tres for row in trusted if "gres/" in (tres := row["alloc_tres"] or "").lower()), "")
    filled["nodes"] = next(
        (row["nodes"] for row in trusted if _times(row)[0] and row["nodes"] not in (None, ["(unknown)"])), None
    )
    return best | filled | {"start_utc": start, "end_utc": end, "is_open": best["end_utc"] is None}


def _without_twins(records: list[Row]) -> list[Row]:
    """Keep one of two records that are the same but for a shifted clock. `records` must be sorted by Submit."""
    dropped, moved = set(), {}
    for early, late in combinations(records, 2):
        is_repeated_hour = _differ_by_the_repeated_hour(early, late)
        if early["user"] != late["user"] or not (is_repeated_hour or _differ_by_a_zone(early, late)):
            continue
        depth = 2 if is_repeated_hour else 3
        keeps_early = _progress(early)[:depth] > _progress(late)[:depth]
        dropped.add((late if keeps_early else early)["submit_utc"])
        if is_repeated_hour:
            moved[early["submit_utc"]] = {"submit_utc": late["submit_utc"]}
    kept = [row | moved.get(row["submit_utc"], {}) for row in records if row["submit_utc"] not in dropped]
    return sorted(kept, key=lambda row: row["submit_utc"])


def _differ_by_the_repeated_hour(early: Row, late: Row) -> bool:
    if late["submit_utc"] - early["submit_utc"] != HOUR:
        return False
    if early["start_utc"]:
        return early["start_utc"] >= late["submit_utc"] and late["start_utc"] in (None, early["start_utc"])
    return early["end_utc"] is None or early["end_utc"] > late["submit_utc"]


def _differ_by_a_zone(early: Row, late: Row) -> bool:
    shift = late["submit_utc"] - early["submit_utc"]
    if shift >= DAY or shift % QUARTER_HOUR or all(early[key] == late[key] for key in ("revision", "file_number")):
        return False
    if early["nodes"] and late["nodes"] and early["nodes"] != late["nodes"]:
        return False
    may_restart = _stage(early) == RUNNING or _state(early) in RESTARTED
    if may_restart and (early["end_utc"] is None or late["submit_utc"] >= early["end_utc"]):
        return False
    shifts = {name: late[name] - early[name] for name in ("start_utc", "end_utc") if early[name] and late[name]}
    if shifts.get("start_utc", shifts.get("end_utc")) != shift:
        return False
    return RUNNING in (_stage(early), _stage(late)) or shifts.get("end_utc") == shift


def _times(row: Row) -> tuple[datetime | None, datetime | None]:
    start = None if _state(row) in ("PENDING", "REVOKED") or row["nodes"] == [] else row["start_utc"]
    if start and row["end_utc"] is None and row["elapsed_raw"] is not None:
        return start, start + timedelta(seconds=row["elapsed_raw"])
    return start, row["end_utc"]


def _state(row: Row) -> str:
    return row["state"].upper().split()[0].rstrip("+")


def _stage(row: Row) -> int:
    return {"REVOKED": -1, "PENDING": 0, "RUNNING": RUNNING, "SUSPENDED": RUNNING}.get(_state(row), FINISHED)


def _progress(row: Row) -> tuple[int, ...]:
    return _stage(row), row["elapsed_raw"] or 0, row["revision"], row["line"], row["file_number"]


def _rank(row: Row) -> tuple[Any, ...]:
    start, end = _times(row)
    length = end - start if start and end and _stage(row) == FINISHED else timedelta.min
    return _stage(row), not row.get("may_be_cut"), length, end or datetime.min, _progress(row)
