"""Alibaba's 2026 GPU trace: pods, servers and traffic by the hour, for 185 days. See docs/sources/alibaba.md."""

from __future__ import annotations

from pathlib import Path
from random import Random
from types import MappingProxyType
from typing import TYPE_CHECKING

from gputrace.findings.colours import Style
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.paper import Paper
from gputrace.ingest.recount import Counts, SpanRef
from gputrace.ingest.source import Option, Request, Source, Task
from gputrace.sources.alibaba.listing import list_local
from gputrace.sources.alibaba.plan import plan_tasks

if TYPE_CHECKING:
    from duckdb import DuckDBPyConnection

    from gputrace.findings.finding import Page
    from gputrace.ingest.writer import PartitionWriter


def _export_figures(connection: DuckDBPyConnection, folder: Path) -> list[Path]:
    from gputrace.sources.alibaba.export_figures import export

    return export(connection, folder)


class Alibaba(Source):
    name = "alibaba"
    title = "Alibaba GPU trace 2026"
    licence = "for research and study; the publisher names no licence"
    paper = Paper(
        "Li and others",
        "Heterogeneity at Hyperscale: Characterization and Scheduling of Large Production AI Clusters at Alibaba",
        "OSDI",
        2026,
    )
    citation = str(paper)
    caveat = (
        "It has a job table and an hourly table, which cover different pods. Held GPU-hours are from the hourly table. "
        "The jobs have another total of their own."
    )
    options = (
        Option("days", "Days to load, such as 109, 109-115 or 5,109-115."),
        Option("no_summary", "Leave out the 1.2 GB execution summary.", bool),
    )
    telemetry_table = "pod_hourly"
    style = Style("#D55E00", (5, 1.5), "o")
    partition_kind = slice_by = "day"
    exports = MappingProxyType({"alibaba-figures": _export_figures})

    def plan(self, request: Request, home: Home, held: list[Partition]) -> list[Task]:
        return plan_tasks(request, home, held)

    def read(self, task: Task, home: Home, writer: PartitionWriter) -> None:
        from gputrace.sources.alibaba.read import read_partition

        read_partition(task.payload, home, writer)

    def write_sample(self, folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
        from gputrace.sources.alibaba.sample import write_demo

        return [Request(str(write_demo(folder / "synthetic-alibaba", scale, seed)))]

    def claims(self, path: Path) -> Request | None:
        return Request(str(path)) if list_local(path).files else None

    def sample_spans(self, lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
        from gputrace.sources.alibaba.recount import sample_spans

        return sample_spans(lake, size, random)

    def recount(self, lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
        from gputrace.sources.alibaba.recount import recount

        return recount(lake, spans)

    def pages(self) -> list[Page]:
        from gputrace.sources.alibaba import findings_demand, findings_fleet

        return [findings_demand.PAGE, findings_fleet.PAGE]


SOURCE = Alibaba()
