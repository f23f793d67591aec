"""What a source is, and what it is asked. Kept free of heavy imports: a build with nothing to do stops here."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from dataclasses import dataclass, field
from pathlib import Path
from typing import TYPE_CHECKING, Any

from gputrace.errors import UsageError
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.schema import raw_tables
from gputrace.project import fingerprint

if TYPE_CHECKING:
    from gputrace.checks.recount import Counts, SpanRef
    from gputrace.ingest.writer import PartitionWriter

# Every option that a source may take: its type and its help, for the command line and the UI alike.
OPTIONS: dict[str, tuple[type, str]] = {
    "cluster": (str, "Slurm: the cluster's name. Helios: the cluster of a lone log file."),
    "days": (str, "Alibaba: days to load, such as 109, 109-115 or 5,109-115."),
    "no_summary": (bool, "Alibaba: leave out the 1.2 GB execution summary."),
    "shards": (str, "Supercloud: telemetry folders to add, such as 0-9."),
    "labelled": (bool, "Supercloud: add only the labelled jobs' telemetry."),
    "node_data": (bool, "Supercloud: also download the 2.3 GB of node data."),
    "timezone": (str, "Slurm: the zone that the files' times are in, such as Europe/Oslo. Default: UTC."),
    "capacity": (str, "Slurm: a CSV file with the columns date and gpus."),
    "gpu_logs": (str, "Slurm: a folder of nvidia-smi logs named <job id>-<node>.csv."),
    "hash_users": (bool, "Slurm: store user names only as salted hashes."),
}
PATH_OPTIONS = ("capacity", "gpu_logs")
# Format version 1 recorded a hash of a reader's code. These are the same readers, as they are recorded now.
FORMAT_1_READERS = {
    "alibaba": "v1-fa760fec0db8937228f7",
    "helios": "v1-363f938a1511be64d063",
    "philly": "v1-7156dd9c324747011ac8",
    "slurm": "v1-c06f0fb4fd9b15e7a5cb",
    "supercloud": "v1-3ffbaf21d7226857875f",
}


@dataclass(frozen=True)
class Request:
    """What the user asked to load."""

    origin: str | None = None  # an absolute path or a URL; None is the publisher
    options: dict[str, Any] = field(default_factory=dict)  # only those that were given, by their names in OPTIONS
    only: frozenset[str] | None = None  # a refresh plans just these partitions, by name

    @classmethod
    def typed(cls, origin: str | None, options: dict[str, Any]) -> Request:
        """From a user's words: paths become absolute, and options that were not given are dropped."""
        given = {name: value for name, value in options.items() if value is not None and value is not False}
        given |= {name: _absolute(given[name]) for name in PATH_OPTIONS if name in given}
        if origin is None or cls(origin).is_remote:
            return cls(origin, given)
        if not origin or "://" in origin:
            raise UsageError(f"--from takes a path or an http(s) address, not {origin!r}.")
        return cls(_absolute(origin), given)

    @property
    def is_remote(self) -> bool:
        return self.origin is None or self.origin.lower().startswith(("http://", "https://"))


@dataclass(frozen=True)
class Task:
    """One partition to load. It is pickled when it goes to a Dask worker."""

    name: str  # a safe folder name; a numbered one is `<kind>-<number>` or `<kind>-<number>.<part>`
    content: str  # changes when the input, or an option that shapes the result, does
    request: Request
    inputs: int = 1  # files behind it; a refresh never swaps a partition for one with fewer
    transfer_bytes: int = 0
    disk_bytes: int = 0  # an estimate for lake and warehouse together
    always_confirm: bool = False
    allowed_rejects_pct: float = 0  # a refresh accepts as many rejects as the load that it replaces
    payload: Any = None  # whatever `read` needs from `plan`


class Source(ABC):
    """One trace. A package under `gputrace.sources` offers an instance as `SOURCE`."""

    name: str
    title: str
    licence: str
    citation: str
    options: frozenset[str] = frozenset()  # the `build` flags that it takes, beyond --from
    has_publisher = True
    reader_version = 1  # raise it when the same input would give other rows; the lake is then read again
    # Set by a source whose partitions are numbered, such as days: what they are, and which models
    # (by their `slice_by`) are built one such partition at a time.
    partition_kind: str | None = None
    slice_by: str | None = None

    @abstractmethod
    def plan(self, request: Request, home: Home, held: list[Partition]) -> list[Task]:
        """The partitions that the request covers, already loaded or not. Reads listings, never the bulk."""

    @abstractmethod
    def read(self, task: Task, home: Home, writer: PartitionWriter) -> None:
        """Stream one partition's input into the writer."""

    @abstractmethod
    def write_sample(self, folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
        """Write synthetic input in the publisher's format (scale 1 is the demo's); return how to load it."""

    def transfer_before_plan(self, request: Request, home: Home) -> int:
        """Bytes that `plan` itself will download, such as an archive whose contents decide the partitions."""
        return 0

    def claims(self, path: Path) -> Request | None:
        """How to load a file or folder dropped into the inbox, if it is this source's."""
        return None

    def recount(self, lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
        """For `verify`: the spans' minutes, from the lake's files (by table) in plain Python.

        An id may name several jobs, so each span gets a list of candidates.
        """
        return {}

    def partition_name(self, number: int) -> str:
        return f"{self.partition_kind}-{number}"

    def slice_of(self, partition_name: str) -> str | None:
        """`day-109` for `day-109.pod_hourly`; None for a partition without a number."""
        is_numbered = self.partition_kind is not None and partition_name.startswith(f"{self.partition_kind}-")
        return partition_name.partition(".")[0] if is_numbered else None

    @property
    def reader(self) -> str:
        """What shapes this source's lake files: the reader's version and the declared columns."""
        # Settings that keep their default are left out, so that a new kind of setting changes nothing.
        columns = {
            table.name: [{k: v for k, v in vars(c).items() if v and k != "description"} for c in table.columns]
            for table in raw_tables(self.name).values()
        }
        return f"v{self.reader_version}-{fingerprint(columns)}"

    def has_current_reader(self, partition: Partition) -> bool:
        return self.reader == (partition.reader if "-" in partition.reader else FORMAT_1_READERS.get(self.name))


def parse_numbers(text: str, flag: str, valid: range) -> list[int]:
    """`109`, `109-115` or a list of those, as sorted numbers."""
    numbers: set[int] = set()
    for part in text.split(","):
        match = re.fullmatch(r"\s*(\d{1,9})\s*(?:-\s*(\d{1,9})\s*)?", part)
        if not match or int(match[1]) > int(match[2] or match[1]):
            raise UsageError(f"{flag} takes a number, a range or a list, such as 5 or 5-9 or 1,5-9; not {text!r}.")
        if int(match[1]) not in valid or int(match[2] or match[1]) not in valid:
            raise UsageError(f"{flag} {part.strip()} is outside {valid[0]}-{valid[-1]}.")
        numbers.update(range(int(match[1]), int(match[2] or match[1]) + 1))
    return sorted(numbers)


def _absolute(path: str) -> str:
    # The last part stays as typed: a link's own name may be what says which table it is.
    typed = Path(os.path.abspath(Path(path).expanduser()))
    return str(typed.parent.resolve() / typed.name)
