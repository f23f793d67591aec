"""Alibaba's day of GPU telemetry from image-generation pods. See docs/sources/genai.md."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from gputrace.files.origin import Member
from gputrace.findings.colours import Style
from gputrace.ingest.archive_source import Pin
from gputrace.ingest.paper import Paper
from gputrace.ingest.recount import Counts, SpanRef
from gputrace.ingest.source import Request
from gputrace.ingest.table_source import TableSource

if TYPE_CHECKING:
    from gputrace.ingest.rows import Rows
    from gputrace.ingest.writer import PartitionWriter

PUBLISHER = (
    "https://raw.githubusercontent.com/alibaba/clusterdata/"
    "7a6c496e4f4b6ce6150be8f881cb051bf2abff42/cluster-trace-v2026-GenAI"
)
ZERO_S = 1_662_858_720  # the first sample


class GenAi(TableSource):
    name = "genai"
    title = "Alibaba image generation 2026"
    licence = "for research and study; the publisher names no licence"
    paper = Paper(
        "Lin, Yanying and others",
        "Understanding Diffusion Model Serving in Production: "
        "A Top-Down Analysis of Workload, Scheduling, and Resource Efficiency",
        "SoCC",
        2025,
    )
    citation = str(paper)
    style = Style("#7B3294", (2, 1), "*")
    is_in_demo = False
    caveat = "The trace does not say how many GPUs a pod has. Its GPU-hours assume one."
    telemetry_table = "pod_gpu_duty_cycle"
    main_table = "pod_gpu_duty_cycle"
    pins = (
        Pin(
            f"{PUBLISHER}/pod_gpu_duty_cycle_anon.tar.gz",
            832_148,
            "c4070218189b2811995c30dd9fefb8a793a83a54dccebe7b41cab2d123916855",
        ),
        Pin(
            f"{PUBLISHER}/pod_gpu_memory_used_bytes_anon.tar.gz",
            1_144_101,
            "662be431f2d24a003c3a0b28383155fccceefb7e83dea14f912166edc9129132",
        ),
    )

    def table_of(self, stem: str) -> str | None:
        return next((table for table in self.schema.tables if stem == f"{table}_anon"), None)

    def rows(self, table: str, member: Member, writer: PartitionWriter) -> Iterator[Rows]:
        from gputrace.sources.genai.read import read_rows

        return read_rows(table, member, writer)

    def write_sample(self, folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
        from gputrace.sources.genai.sample import write_trace

        return [Request(str(write_trace(folder / "synthetic-genai", scale, seed)))]

    def sample_spans(self, lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
        from gputrace.sources.genai.recount import sample_spans

        return sample_spans(lake, size, random)

    def recount(self, lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
        from gputrace.sources.genai.recount import recount

        return recount(lake, spans)


SOURCE = GenAi()
