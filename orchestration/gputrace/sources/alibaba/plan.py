"""A request as partitions: one for each day of each hourly table, and one for the execution summary."""

from collections.abc import Iterable
from dataclasses import dataclass, replace
from itertools import groupby
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.files import origin
from gputrace.files.hashes import content_hashes, crc_of
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.source import Request, Task, parse_numbers
from gputrace.progress import warn
from gputrace.project import fingerprint
from gputrace.sources.alibaba.listing import PODS, SUMMARY, TABLES, Listing, TraceFile, list_local

PUBLISHER = "https://tre-clusterdata.oss-cn-hangzhou.aliyuncs.com/cluster-trace-gpu-v2026/data/"
DAYS = range(185)
NETWORK_DAYS = range(109, 116)
DEFAULT_DAY = 109  # the first on which every table and column is filled
# Lake, warehouse and spill for each byte of a table's Parquet files.
DISK_RATIOS = {PODS: 0.3, "server_hourly": 5, "network_hourly": 2, SUMMARY: 9}


@dataclass(frozen=True)
class Payload:
    files: tuple[TraceFile, ...]
    is_synthetic: bool

    @property
    def checksums(self) -> dict[str, str]:
        return {file.slot: f"{file.entry.size}:{file.entry.crc:08x}" for file in self.files}


def plan_tasks(request: Request, home: Home, stored: list[Partition]) -> list[Task]:
    where = request.origin or PUBLISHER
    days = parse_numbers(str(request.options["days"]), "--days", DAYS) if "days" in request.options else None
    if days is None and where.partition("://")[2].startswith(PUBLISHER.partition("://")[2].rstrip("/")):
        days = [DEFAULT_DAY]
    tables = [table for table in TABLES if table != SUMMARY or not request.options.get("no_summary")]
    listing = _listing(where, request.is_remote, tables, home)
    files = [file for file in listing.files if file.table in tables and (not days or file.day in (None, *days))]
    if request.only is not None:
        files = [file for file in listing.files if file.partition in request.only]
        if gone := sorted(request.only - {file.partition for file in files}):
            warn(f"alibaba: keeping the lake's copy of {_first_few(gone)}, which {where} no longer holds.")
    elif not files:
        found_days = ranges_text(file.day for file in listing.files if file.day is not None)
        has = f"days {found_days}" if found_days else "only the execution summary"
        raise GputraceError(f"{where} holds nothing of what was asked for: it has {has}. Change the options.")
    else:
        _warn_of_missing_days(where, listing, days)
    by_name = {partition.name: partition for partition in stored}
    tasks = []
    for name, group in groupby(sorted(_with_crcs(files, home), key=_load_order), lambda file: file.partition):
        payload = Payload(_without_copies(group), listing.is_synthetic)
        if name not in by_name or _may_replace(by_name[name], payload, request):
            tasks.append(_task(name, payload, request))
    return tasks


def ranges_text(numbers: Iterable[int]) -> str:
    """`1-3, 7` for 1, 2, 3 and 7."""
    runs = ([n for _, n in run] for _, run in groupby(enumerate(sorted(set(numbers))), lambda pair: pair[1] - pair[0]))
    return ", ".join(f"{run[0]}-{run[-1]}" if len(run) > 1 else str(run[0]) for run in runs)


def _listing(where: str, is_remote: bool, tables: list[str], home: Home) -> Listing:
    if is_remote:
        from gputrace.sources.alibaba.remote import list_remote

        listing = list_remote(where, tables, home)
    else:
        listing = list_local(origin.existing(where))
    if listing.unplaced:
        problem = (
            f"the day and hour of {_first_few(listing.unplaced)} are unknown, because only the path states them. "
            "Keep each file in its folder, as in day=109/hour=08/part-000.parquet."
        )
        if not listing.files:
            raise GputraceError(f"Nothing can be loaded: {problem}")
        warn(f"alibaba: left out: {problem}")
    if not listing.files:
        raise GputraceError(
            f"{where} holds no Parquet file of the Alibaba trace ({', '.join(TABLES)}). Give --from one of the "
            "publisher's ZIP archives, or a folder with the archives or their unpacked tables."
        )
    return listing


def _warn_of_missing_days(where: str, listing: Listing, days: list[int] | None) -> None:
    present = {table: {f.day for f in listing.files if f.table == table and f.day is not None} for table in TABLES}
    anywhere = set().union(*present.values())
    if missing := set(days or ()) - anywhere:
        warn(f"alibaba: {where} lacks days {ranges_text(missing)} (see audit.coverage).")
    for table, found in present.items():
        published = NETWORK_DAYS if table == "network_hourly" else DAYS
        if found and (missing := anywhere.intersection(days or anywhere, published) - found):
            warn(f"alibaba: {where} lacks {table} for days {ranges_text(missing)} (see audit.coverage).")


def _with_crcs(files: list[TraceFile], home: Home) -> list[TraceFile]:
    plain = [file for file in files if file.entry.crc is None]
    crcs = content_hashes([Path(str(file.entry.container)) for file in plain], home, crc_of)
    summed = [replace(file, entry=replace(file.entry, crc=int(crc))) for file, crc in zip(plain, crcs, strict=True)]
    return [file for file in files if file.entry.crc is not None] + summed


def _load_order(file: TraceFile) -> tuple[bool, int, int, str]:
    """A day's tables are loaded together, and the summary last."""
    return file.day is None, file.day or 0, TABLES.index(file.table), file.slot


def _without_copies(files: Iterable[TraceFile]) -> tuple[TraceFile, ...]:
    """An archive often lies beside its unpacked folder, and a file beside its copy under another name."""
    by_slot: dict[str, TraceFile] = {}
    by_content: dict[tuple[int | None, int, int | None], TraceFile] = {}
    for file in files:
        first = by_slot.setdefault(file.slot, file).entry
        if (first.size, first.crc) != (file.entry.size, file.entry.crc):
            raise GputraceError(
                f"{first.label} and {file.entry.label} are two different versions of one file. "
                "Give --from the folder or archive of the one to load."
            )
        by_content.setdefault((file.hour, file.entry.size, file.entry.crc), file)
    return tuple(by_content.values())


def _may_replace(stored: Partition, payload: Payload, request: Request) -> bool:
    had, has = stored.facts["checksums"], payload.checksums
    if has.items() < had.items():
        warn(f"alibaba: keeping the lake's copy of {stored.name}: it has these files and more.")
        return False
    lost = set(stored.facts.get("hours", ())) - {file.hour for file in payload.files}
    if lost and request.only is not None:
        warn(f"alibaba: keeping the lake's copy of {stored.name}, because {request.origin} has lost files.")
        return False
    if lost:
        warn(f"alibaba: this copy of {stored.name} replaces the loaded one, and lacks its hours {ranges_text(lost)}.")
    return True


def _task(name: str, payload: Payload, request: Request) -> Task:
    entries = [file.entry for file in payload.files]
    return Task(
        name,
        fingerprint(payload.checksums),
        request,
        inputs=len(entries),
        transfer_bytes=sum(entry.transfer_bytes for entry in entries),
        disk_bytes=int(DISK_RATIOS[payload.files[0].table] * sum(entry.size for entry in entries)),
        payload=payload,
    )


def _first_few(names: list[str]) -> str:
    return ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
