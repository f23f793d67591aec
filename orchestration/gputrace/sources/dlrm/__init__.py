"""Alibaba's 2025 trace of recommendation services. See docs/sources/dlrm.md."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING

from gputrace.files.origin import Member
from gputrace.findings.colours import Style
from gputrace.ingest.archive_source import Pin
from gputrace.ingest.paper import Paper
from gputrace.ingest.source import Request
from gputrace.ingest.table_source import TableSource

if TYPE_CHECKING:
    from gputrace.ingest.rows import Rows
    from gputrace.ingest.writer import PartitionWriter

PUBLISHER = (
    "https://raw.githubusercontent.com/alibaba/clusterdata/"
    "7a6c496e4f4b6ce6150be8f881cb051bf2abff42/cluster-trace-gpu-v2025"
)


class Dlrm(TableSource):
    name = "dlrm"
    title = "Alibaba recommendation serving 2025"
    licence = "for research and study; the publisher names no licence"
    paper = Paper(
        "Yang, Lingyun and others",
        "GPU-Disaggregated Serving for Deep Learning Recommendation Models at Scale",
        "NSDI",
        2025,
    )
    citation = str(paper)
    style = Style("#56B4E9", (6, 1, 1, 1), "X")
    is_in_demo = False
    main_table = "disaggregated_dlrm_trace"
    pins = (
        Pin(
            f"{PUBLISHER}/disaggregated_DLRM_trace.csv",
            2_118_900,
            "fb17bc4b3f412d5280f70f04a1bdf2adfc4429d1e61237a5b106e86206414295",
        ),
    )

    def table_of(self, stem: str) -> str | None:
        return stem if stem == self.main_table else None

    def rows(self, table: str, member: Member, writer: PartitionWriter) -> Iterator[Rows]:
        from gputrace.sources.dlrm.read import read_rows

        return read_rows(table, member, writer)

    def write_sample(self, folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
        from gputrace.sources.dlrm.sample import write_trace

        return [Request(str(write_trace(folder / "synthetic-dlrm", scale, seed)))]


SOURCE = Dlrm()
