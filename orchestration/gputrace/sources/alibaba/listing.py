"""Which table, day and hour each file of a copy holds."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.files import origin
from gputrace.files.entries import Archives, Entry

PODS, SUMMARY = "pod_hourly", "job_execution_summary"
# Each table with columns that only it has, by which a renamed folder or archive is recognised.
DISTINCTIVE_COLUMNS = {
    PODS: {"pod_id", "used_gpu_hours"},
    "server_hourly": {"server_id", "cpu_capacity_cores"},
    "network_hourly": {"server_id", "rx_gibps_avg"},
    SUMMARY: {"pod_id", "duration_hours"},
}
TABLES = tuple(DISTINCTIVE_COLUMNS)
_TABLE = re.compile("|".join(TABLES))
_PLACE = re.compile(r"(?:^|/)day=(\d{1,4})/hour=([01]?\d|2[0-3])/[^/]+$")


@dataclass(frozen=True)
class TraceFile:
    table: str
    day: int | None  # None in the summary, like the hour
    hour: int | None
    entry: Entry

    @property
    def partition(self) -> str:
        return self.table if self.day is None else f"day-{self.day}.{self.table}"

    @property
    def slot(self) -> str:
        """Its name within the partition, the same in every copy."""
        name = self.entry.name.rpartition("/")[2].lower()
        return name if self.hour is None else f"{self.hour:02}/{name}"


@dataclass
class Listing:
    files: list[TraceFile] = field(default_factory=list)
    unplaced: list[str] = field(default_factory=list)  # files of an hourly table with no day and hour in their path
    is_synthetic: bool = False

    def add(self, entries: Iterable[Entry], context: str) -> None:
        """`context` is what stands before the entries' names: their folder or their archive's name."""
        by_columns: dict[str, str | None] = {}
        for entry in entries:
            path = f"{context}/{entry.name}".lower()
            if not path.endswith((".parquet", ".parq", ".pq")):
                self.is_synthetic |= origin.stem_of(entry.name) == origin.SYNTHETIC_MARK
                continue
            place = _PLACE.search(path)
            root = path[: place.start()] if place else path
            # Only the nearest names count: a folder far above may be called anything.
            named = _TABLE.findall("/".join(root.split("/")[-1 if place else -2 :]))
            if not named and root not in by_columns:
                by_columns[root] = _table_by_columns(entry)
            table = named[-1] if named else by_columns[root]
            if table == SUMMARY:
                self.files.append(TraceFile(SUMMARY, None, None, entry))
            elif table and place:
                self.files.append(TraceFile(table, int(place[1]), int(place[2]), entry))
            elif table:
                self.unplaced.append(entry.label)


def list_local(path: Path) -> Listing:
    """A folder with archives or unpacked tables at any depth, one archive, or one Parquet file."""
    listing = Listing()
    if not path.is_dir():
        add_file(listing, path, path.as_posix())
        return listing
    files, base = origin.walk(path), len(str(path.parent).rstrip("/\\")) + 1
    entries = (Entry(file, file.as_posix()[base:], file.stat().st_size) for file in files)
    listing.add(entries, path.parent.as_posix())
    for file in (file for file in files if file.suffix.lower() == ".zip"):
        try:
            add_file(listing, file, file.as_posix())
        except GputraceError:
            # The folder may hold other things, whose state is no concern of this trace.
            if _TABLE.search(file.name.lower()):
                raise
    return listing


def add_file(listing: Listing, path: Path, called: str) -> None:
    """Add an archive or a lone Parquet file, whatever its extension. `called` is its path or address."""
    folder, _, name = called.rpartition("/")
    with origin.file_member(path, name).open() as stream:
        head = stream.read(4)
    if head == b"PAR1":
        has_suffix = name.lower().endswith(".parquet")
        listing.add([Entry(path, name if has_suffix else f"{name}.parquet", path.stat().st_size)], folder)
    elif head.startswith(b"PK") or name.lower().endswith(".zip"):
        with Archives() as archives:
            listing.add(archives.entries(path, name), name)


def _table_by_columns(entry: Entry) -> str | None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    with Archives() as archives, archives.open(entry) as file:
        try:
            columns = {name.strip().lower() for name in pq.read_schema(file).names}
        except (pa.ArrowException, OSError):
            return None
    return next((table for table, distinctive in DISTINCTIVE_COLUMNS.items() if distinctive <= columns), None)
