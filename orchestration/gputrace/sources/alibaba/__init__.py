"""Alibaba's 2026 GPU trace: pods, servers and traffic by the hour, for 185 days. See docs/sources/alibaba.md."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING

from gputrace.checks.recount import Counts, SpanRef
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.source import Request, Source, Task
from gputrace.sources.alibaba.listing import list_local
from gputrace.sources.alibaba.plan import plan_tasks

if TYPE_CHECKING:
    from gputrace.ingest.writer import PartitionWriter


class Alibaba(Source):
    name = "alibaba"
    title = "Alibaba GPU trace 2026"
    licence = "for research and study; the publisher names no licence"
    citation = (
        'Li et al., "Heterogeneity at Hyperscale: Characterization and Scheduling of Large Production AI Clusters '
        'at Alibaba", OSDI 2026'
    )
    options = frozenset({"days", "no_summary"})
    partition_kind = "day"
    slice_by = "hours"

    def plan(self, request: Request, home: Home, held: list[Partition]) -> list[Task]:
        return plan_tasks(request, home, held)

    def read(self, task: Task, home: Home, writer: PartitionWriter) -> None:
        from gputrace.sources.alibaba.read import read_partition

        read_partition(task.payload, writer)

    def write_sample(self, folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
        from gputrace.sources.alibaba.sample import write_demo

        return [Request(str(write_demo(folder / "synthetic-alibaba", scale, seed)))]

    def claims(self, path: Path) -> Request | None:
        return Request(str(path)) if list_local(path).files else None

    def recount(self, lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
        from gputrace.sources.alibaba.recount import recount

        return recount(lake, spans)


SOURCE = Alibaba()
