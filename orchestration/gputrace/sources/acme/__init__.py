"""Shanghai AI Lab's job logs of two clusters for large language models. See docs/sources/acme.md."""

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
    "https://raw.githubusercontent.com/InternLM/AcmeTrace/f9fdf591b4876c2875a9e3d28adb1bda8120dfcb/data/job_trace"
)


class Acme(TableSource):
    name = "acme"
    title = "Shanghai AI Lab Acme"
    licence = "CC BY 4.0"
    paper = Paper(
        "Hu, Qinghao and others",
        "Characterization of Large Language Model Development in the Datacenter",
        "NSDI",
        2024,
    )
    citation = str(paper)
    style = Style("#8C6D31", (1, 1), "h")
    is_in_demo = False
    main_table = "job_trace"
    pins = (
        Pin(
            f"{PUBLISHER}/trace_seren.csv",
            99_262_320,
            "747854c73ce8b3263b764aa9ff8d866d89903705d31fcd0e0520c33dd14af9a1",
        ),
        Pin(
            f"{PUBLISHER}/trace_kalos.csv",
            8_960_159,
            "7c5a7845da1d66448fa668342e4ecb622fd9a005118080660ec3ad2788d4c9bf",
        ),
    )

    def table_of(self, stem: str) -> str | None:
        return self.main_table if stem in ("trace_seren", "trace_kalos") else None

    def rows(self, table: str, member: Member, writer: PartitionWriter) -> Iterator[Rows]:
        from gputrace.sources.acme.read import read_rows

        return read_rows(table, member, writer)

    def write_sample(self, folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
        from gputrace.sources.acme.sample import write_trace

        return [Request(str(write_trace(folder / "synthetic-acme", scale, seed)))]


SOURCE = Acme()
