"""MIT Supercloud: a Slurm log, workload labels and per-job telemetry in shards. See docs/sources/supercloud.md."""

from __future__ import annotations

from pathlib import Path
from random import Random
from types import MappingProxyType
from typing import TYPE_CHECKING

from gputrace.files import origin
from gputrace.findings.colours import Style
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.paper import Paper
from gputrace.ingest.recount import Counts, SpanRef
from gputrace.ingest.source import Option, Request, Source, Task
from gputrace.sources.supercloud.copies import is_of_dataset
from gputrace.sources.supercloud.plan import Planner

if TYPE_CHECKING:
    from gputrace.findings.finding import Page
    from gputrace.ingest.writer import PartitionWriter


class Supercloud(Source):
    name = "supercloud"
    title = "MIT Supercloud"
    licence = "CC BY-NC-ND 4.0 (no commercial use, and no sharing of changed copies)"
    paper = Paper(
        "Samsi, Siddharth and others",
        "The MIT Supercloud Dataset",
        "HPEC",
        2021,
    )
    citation = str(paper)
    options = (
        Option("shards", "Telemetry folders to add, such as 0-9."),
        Option("labelled", "Add only the labelled jobs' telemetry.", bool),
        Option("node_data", "Also download the 2.3 GB of node data.", bool),
        Option("keep_samples", "Also keep this many seconds of each GPU file's samples, with all columns.", float),
    )
    telemetry_table = "gpu_minutes"
    style = Style("#009E73", (4, 1.2, 1, 1.2), "v")
    partition_kind = slice_by = "shard"
    row_weights = MappingProxyType({"gpu_minutes": 2})

    def transfer_before_plan(self, request: Request, home: Home) -> int:
        if request.origin is None or not request.is_remote:
            return 0
        from gputrace.sources.supercloud.remote import download_size

        return download_size(request.origin, home)

    def plan(self, request: Request, home: Home, held: list[Partition]) -> list[Task]:
        return Planner(request, home, held).tasks()

    def read(self, task: Task, home: Home, writer: PartitionWriter) -> None:
        from gputrace.sources.supercloud.read import read_partition
        from gputrace.sources.supercloud.read_samples import read_samples

        if task.name.endswith(".samples"):
            read_samples(task.payload, task.request.options["keep_samples"], home, writer)
        else:
            read_partition(task.name, task.payload, home, writer)

    def write_sample(self, folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
        from gputrace.sources.supercloud.sample import write_demo

        return [Request(str(write_demo(folder / "synthetic-supercloud", scale, seed)))]

    def claims(self, path: Path) -> Request | None:
        return Request(str(path)) if any(map(is_of_dataset, origin.members(path))) else None

    def sample_spans(self, lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
        from gputrace.sources.supercloud.recount import sample_spans

        return sample_spans(lake, size, random)

    def recount(self, lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
        from gputrace.sources.supercloud.recount import recount

        return recount(lake, spans)

    def pages(self) -> list[Page]:
        from gputrace.sources.supercloud import findings

        return [findings.PAGE]


SOURCE = Supercloud()
