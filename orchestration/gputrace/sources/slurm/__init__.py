"""Your own Slurm clusters: sacct exports, capacity files and nvidia-smi logs. See docs/sources/slurm.md."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path
from random import Random
from typing import TYPE_CHECKING

from gputrace.findings.colours import Style
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.recount import Counts, SpanRef
from gputrace.ingest.source import Option, Request, Source, Task
from gputrace.sources.slurm import id_groups
from gputrace.sources.slurm.held import named_partitions
from gputrace.sources.slurm.planning import plan_tasks

if TYPE_CHECKING:
    from gputrace.ingest.writer import PartitionWriter


class Slurm(Source):
    name = "slurm"
    title = "Your Slurm clusters"
    licence = "the site's own data"
    citation = "the site's Slurm accounting"
    options = (
        Option("cluster", "The cluster's name. An export with a Cluster column needs none."),
        Option("columns", "The columns of an export with no header, such as JobIDRaw,User,... or xdmod."),
        Option("timezone", "The zone that the files' times are in, such as Europe/Oslo. The default is UTC."),
        Option("capacity", "A CSV file with the columns date and gpus.", is_path=True),
        Option("gpu_logs", "A folder of nvidia-smi logs named <job id>-<node>.csv.", is_path=True),
        Option("hash_users", "Store user, account and QOS names only as salted hashes.", bool),
    )
    telemetry_table = "nvidia_smi"
    style = Style("#CC79A7", (1, 1.2), "^")
    has_publisher = False
    reads_stdin = True
    slice_by = "jobs"
    row_weight = 20

    def plan(self, request: Request, home: Home, held: list[Partition]) -> list[Task]:
        return plan_tasks(request, home, held)

    def slices_of(self, partitions: list[Partition]) -> dict[str, list[str] | None]:
        return id_groups.slices_of(partitions)

    def with_slices(self, table: str, scans: Mapping[str, str], partitions: list[Partition]) -> str:
        return id_groups.with_slices(table, scans, partitions)

    def partitions_of(self, held: list[Partition], cluster: str, export: str | None) -> list[Partition]:
        return named_partitions(held, cluster, export)

    def read(self, task: Task, home: Home, writer: PartitionWriter) -> None:
        from gputrace.sources.slurm.read import read_partition

        read_partition(task, home, writer)

    def write_sample(self, folder: Path, scale: float = 1, seed: int = 0) -> list[Request]:
        from gputrace.sources.slurm.sample import write_cluster

        return [write_cluster(folder / "synthetic-slurm", scale, seed)]

    def claims(self, path: Path) -> Request | None:
        from gputrace.sources.slurm.inbox import request_for

        return request_for(path)

    def sample_spans(self, lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
        from gputrace.sources.slurm.recount import sample_spans

        return sample_spans(lake, size, random)

    def recount(self, lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
        from gputrace.sources.slurm.recount import recount

        return recount(lake, spans)


SOURCE = Slurm()
