"""Microsoft Philly: a job log, and GPU, CPU and memory readings by the minute. See docs/sources/philly.md."""

from __future__ import annotations

from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from gputrace.findings.colours import Style
from gputrace.home.layout import Home
from gputrace.ingest.archive_source import ArchiveSource, Pin
from gputrace.ingest.paper import Paper
from gputrace.ingest.recount import Counts, SpanRef
from gputrace.ingest.source import PaperSettings, Request, Task
from gputrace.window import Window

if TYPE_CHECKING:
    from gputrace.findings.finding import Page
    from gputrace.ingest.writer import PartitionWriter


class Philly(ArchiveSource):
    name = "philly"
    title = "Microsoft Philly"
    licence = "CC BY 4.0"
    paper = Paper(
        "Jeon, Myeongjae and others",
        "Analysis of Large-Scale Multi-Tenant GPU Clusters for DNN Training Workloads",
        "ATC",
        2019,
    )
    citation = str(paper)
    telemetry_table = "cluster_gpu_util"
    style = Style("#0072B2", (), "D")
    paper_settings = PaperSettings(
        Window.parse("2017-10-01", "2017-12-01"), Window.parse("2017-12-01", "2017-12-15"), 20
    )
    main_table = "cluster_job_log"
    pins = (
        Pin(
            "https://media.githubusercontent.com/media/msr-fiddle/philly-traces/"
            "29a1b87fa2d9ed80b83c9e3a37f3a88d382b031d/trace-data.tar.gz",
            1_055_988_361,
            "2037ccf63a725a02be718b0e1aeee6142c90b7f62d0d849295120e9f6ba13d2c",
        ),
    )

    def read(self, task: Task, home: Home, writer: PartitionWriter) -> None:
        from gputrace.sources.philly.read import read_members

        read_members(self.table_members(task, home, writer), writer)

    def write_sample(self, folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
        from gputrace.sources.philly.sample import write_archive

        return [Request(str(write_archive(folder / "synthetic-philly.tar.gz", scale, seed)))]

    def sample_spans(self, lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
        from gputrace.sources.philly.recount import sample_spans

        return sample_spans(lake, size, random)

    def recount(self, lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
        from gputrace.sources.philly.recount import recount

        return recount(lake, spans)

    def pages(self) -> list[Page]:
        from gputrace.sources.philly import findings

        return [findings.PAGE]


SOURCE = Philly()
