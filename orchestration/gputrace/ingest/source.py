"""What a source is, and what it is asked. Kept free of heavy imports: a build with nothing to do stops here."""

from __future__ import annotations

import os
import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path
from pkgutil import resolve_name
from random import Random
from types import MappingProxyType
from typing import TYPE_CHECKING, Any

from gputrace.errors import UsageError
from gputrace.findings.colours import Style
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.home.pulls import Pull
from gputrace.ingest.erasing import Erasable
from gputrace.ingest.paper import Paper
from gputrace.ingest.recount import Counts, SpanRef
from gputrace.ingest.schema import RawSchema, read_schema
from gputrace.ingest.slices import Kind, Reach, Slice, Slicing
from gputrace.project import fingerprint, project_root
from gputrace.window import Window

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from gputrace.findings.finding import Page
    from gputrace.ingest.writer import PartitionWriter

STDIN = "-"


@dataclass(frozen=True)
class Option:
    """A flag of `gputrace build`, which is also a line of the run configuration in the UI."""

    name: str
    help: str
    type: type = str  # str, bool, int or float
    is_path: bool = False  # it names an input of its own, so it can be given without --from
    is_input: bool = False  # it is no path, and can be given without --from too

    @property
    def flag(self) -> str:
        return flag_of(self.name)


@dataclass(frozen=True)
class Request:
    """What the user asked to load."""

    origin: str | None = None  # an absolute path or a URL; None is the publisher
    options: dict[str, Any] = field(default_factory=dict)  # only those that were given
    only: frozenset[str] | None = None  # a refresh plans just these partitions, by name

    @property
    def is_remote(self) -> bool:
        return self.origin is None or self.origin.lower().startswith(("http://", "https://"))

    @property
    def place(self) -> str:
        """Where the input is, for a message."""
        return (
            self.origin or self.options.get("prometheus") or ("sacct" if "sacct" in self.options else "its publisher")
        )


@dataclass(frozen=True)
class Task:
    """One partition to load. It is pickled when it goes to a Dask worker."""

    name: str  # a safe folder name; that of a day or shard is `<kind>-<key>` or `<kind>-<key>.<part>`
    content: str  # changes when the input, or an option that shapes the result, does
    request: Request
    inputs: int = 1  # files behind it; a refresh never swaps a partition for one with fewer
    transfer_bytes: int = 0
    disk_bytes: int = 0  # an estimate for lake and warehouse together
    always_confirm: bool = False
    allowed_rejects_pct: float = 0  # a refresh accepts as many rejects as the load that it replaces
    payload: Any = None  # whatever `read` needs from `plan`
    least_rows: dict[str, int] = field(default_factory=dict)  # by table; a refresh keeps the lake's copy over fewer


@dataclass(frozen=True)
class PaperSettings:
    """The periods and the buffer of nodes with which the Helios paper studied a trace."""

    replay: Window
    sleep: Window
    buffer: int


class Source(ABC):
    """One publisher's data. See docs/extending.md."""

    name: str
    title: str
    licence: str
    paper: Paper | None = None  # `cite` makes BibTeX of it. A source without one sets `citation`
    caveat = ""  # a sentence that is shown wherever its GPU time is
    is_in_demo = True  # if not, it is only in `demo --all`
    options: tuple[Option, ...] = ()
    style = Style()  # its colour, dashes and marker in every chart
    has_publisher = True
    has_zone = True  # false if its times are kept as printed, because their zone is unknown
    other_job_ids = ""  # for `job`: SQL for the job_key of each job that users also know as `$1`
    how_to_load = "Give a file to --from."  # for one with no publisher
    reader_version = 1  # raise it when the same input would give other rows; local inputs are then read again
    # A source that is loaded in like parts says what they are, such as `day`, and takes an option such as `days`.
    partition_kind: str | None = None
    # With it, each part is a slice, for its own models with this `slice_by` and for the shared ones by day or shard.
    slice_by: str | None = None
    # By table, how much memory its models need for a raw row. The default is 1, as for Alibaba's.
    row_weights: Mapping[str, int] = MappingProxyType({})
    claims_first = False  # whether `claims` is sure enough to be asked before the other sources'
    reads_stdin = False  # whether it takes `--from -`
    telemetry_table: str | None = None  # the raw table that `recount` takes its readings from
    other_telemetry_tables: tuple[str, ...] = ()
    paper_settings: PaperSettings | None = None
    replay_policy = "backfill"  # for a user's own clusters: the policy that is nearest to their scheduler
    # Formats for `gputrace export`. Each writes files into a folder and returns their paths.
    exports: Mapping[str, Callable[[DuckDBPyConnection, Path], list[Path]]] = MappingProxyType({})
    page_names: tuple[str, ...] = ()  # where its pages of findings are, each as "package.module:PAGE"
    # Writes a synthetic trace to a path, at a scale and with a seed, and returns what to give to --from.
    write_trace: Callable[[Path, float, int], Path] | None = None
    needed_attributes: tuple[str, ...] = ("name", "title", "licence")
    sample_suffix = ""  # ends that path, if the trace is one file

    @abstractmethod
    def plan(self, request: Request, home: Home, stored: list[Partition]) -> list[Task]:
        """The partitions that the request covers, already loaded or not. Reads listings, never the bulk."""

    @abstractmethod
    def read(self, task: Task, home: Home, writer: PartitionWriter) -> None:
        """Stream one partition's input into the writer."""

    def check(self) -> None:
        """Raise if the source lacks something that a later command would need."""
        if missing := [name for name in self.needed_attributes if not getattr(self, name, None)]:
            raise TypeError(f"{type(self).__name__} must set {' and '.join(f'`{name}`' for name in missing)}")
        if not self.citation:
            raise TypeError(f"{type(self).__name__} must set `paper` or `citation`, which every export credits")

    def pull(self, pull: Pull, home: Home, stored: list[Partition]) -> Iterator[Task]:
        """For a refresh: fetch what is new at a server that `plan` has set up. Tasks before an error are loaded."""
        raise NotImplementedError

    def write_sample(self, folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
        """Write synthetic input in the publisher's format (scale 1 is the demo's); return how to load it."""
        path = folder / f"synthetic-{self.name}{self.sample_suffix}"
        return [Request(str(self.write_trace(path, scale, seed)))] if self.write_trace else []

    def transfer_before_plan(self, request: Request, home: Home) -> int:
        """Bytes that `plan` itself will download, such as an archive whose contents decide the partitions."""
        return 0

    def claims(self, path: Path) -> Request | None:
        """How to load a file or folder dropped into the inbox, if it is this source's."""
        return None

    def sample_spans(self, lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
        """For `verify`: up to `size` spans that may have readings, drawn from the lake's files (by table)."""
        return []

    def recount(self, lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
        """For `verify`: the spans' minutes, from the lake's files (by table) in plain Python.

        An id may name several jobs, so each span gets a list of candidates.
        """
        return {}

    def pages(self) -> list[Page]:
        """Its findings. A page with the name of a shared page adds to that page."""
        return [resolve_name(name) for name in self.page_names]

    @cached_property
    def citation(self) -> str:
        return str(self.paper or "")

    @property
    def project(self) -> Path:
        """The folder that holds its `models/` and `expectations/`."""
        return project_root()

    @property
    def schema(self) -> RawSchema:
        return read_schema(self.project / "models" / "staging" / self.name / f"_{self.name}__sources.yml")

    @property
    def reader(self) -> str:
        """What shapes this source's lake files: the reader's version and the declared columns."""
        # Settings that keep their default are left out, so that a new kind of setting changes nothing.
        columns = {
            table.name: [
                {k: v for k, v in vars(c).items() if v and k != "description"}
                for c in table.columns
                if not c.added_later
            ]
            for table in self.schema.tables.values()
            if not table.meta.get("added_later")
        }
        return f"v{self.reader_version}-{fingerprint(columns)}"

    def has_current_reader(self, partition: Partition) -> bool:
        return self.reader == partition.facts.get("same_reader", partition.reader)

    def request(self, origin: str | None, options: dict[str, Any]) -> Request:
        """From a user's words: paths become absolute, and options that were not given are dropped."""
        given = {name: value for name, value in options.items() if value is not None and value is not False}
        if extra := sorted(given.keys() - {option.name for option in self.options}):
            raise UsageError(f"{flag_of(extra[0])} does not apply to {self.name}.")
        paths = {o.name: absolute(given[o.name]) for o in self.options if o.is_path and o.name in given}
        has_input = paths or any(option.is_input and option.name in given for option in self.options)
        if origin is None and not self.has_publisher and not has_input:
            raise UsageError(f"{self.name} has no publisher to download from. {self.how_to_load}")
        if origin == STDIN and not self.reads_stdin:
            raise UsageError(f"{self.name} cannot be read from standard input. Give --from a path.")
        if origin in (None, STDIN) or Request(origin).is_remote:
            return Request(origin, given | paths)
        if not origin or "://" in origin:
            raise UsageError(f"--from takes a path or an http(s) address, not {origin!r}.")
        return Request(absolute(origin), given | paths)

    def key_of(self, partition_name: str) -> str | None:
        """`109` for `day-109.pod_hourly`, `2026-03-01` for `day-2026-03-01`. None if it is no day or shard."""
        kind, _, key = partition_name.partition(".")[0].partition("-")
        return key if kind == self.partition_kind and key else None

    def slices(self, partitions: list[Partition]) -> Slicing:
        """Which slices each partition fills, and which it makes stale. By default a day or shard fills its own."""
        kind: Kind = "day" if self.partition_kind == "day" else "shard"
        reach = {
            partition.name: Reach((Slice(self.name, f"{self.partition_kind}-{key}", kind, key),))
            for partition in partitions
            if (key := self.key_of(partition.name))
        }
        return Slicing({kind: kind, self.slice_by: kind} if self.slice_by else {}, reach)

    def erasable(self, stored: list[Partition]) -> Mapping[str, Erasable]:
        """For `remove --before` and `--user`: where each raw table of a cluster has its times and names."""
        return {}

    def name_as_stored(self, name: str, home: Home, stored: list[Partition]) -> str:
        """How a cluster's partitions spell a user's, account's or QOS's name, which may be hashed."""
        return name

    def partitions_of(self, stored: list[Partition], cluster: str, export: str | None) -> list[Partition]:
        """For `remove --cluster`."""
        raise UsageError(
            f"{self.name} is not loaded by the cluster, so it can only be removed whole or by --partition."
        )


def flag_of(option_name: str) -> str:
    return f"--{option_name.replace('_', '-')}"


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


def absolute(path: str) -> str:
    # The last part stays as typed: a link's own name may be what says which table it is.
    typed = Path(os.path.abspath(Path(path).expanduser()))
    return str(typed.parent.resolve() / typed.name)
