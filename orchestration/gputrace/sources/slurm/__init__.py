"""Your own Slurm clusters: sacct's records, capacity, and GPU readings. See docs/sources/slurm.md."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path
from random import Random
from types import MappingProxyType
from typing import TYPE_CHECKING

from gputrace.findings.colours import Style
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.home.pulls import Pull
from gputrace.ingest.prometheus.source import OPTIONS, PrometheusSource
from gputrace.ingest.recount import Counts, SpanRef
from gputrace.ingest.slices import Slicing
from gputrace.ingest.source import Option, Request, Task
from gputrace.sources.slurm import id_groups
from gputrace.sources.slurm.held import GPU_LOGS, GPU_SAMPLES, SACCT, named_partitions
from gputrace.sources.slurm.inputs import plan_request
from gputrace.sources.slurm.pulling import pull_sacct

if TYPE_CHECKING:
    from gputrace.ingest.prometheus.day import Day
    from gputrace.ingest.writer import PartitionWriter


class Slurm(PrometheusSource):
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
        Option("sacct", "Run sacct here, now and in every refresh.", bool, is_input=True),
        *OPTIONS,
        Option("host_map", "A CSV file with the columns host and node, for hosts with other names.", is_path=True),
    )
    how_to_load = "Give a file to --from, or pull with --sacct."
    telemetry_table = GPU_LOGS
    other_telemetry_tables = (GPU_SAMPLES,)
    style = Style("#CC79A7", (1, 1.2), "^")
    reads_stdin = True
    row_weights = MappingProxyType({SACCT: 20, GPU_LOGS: 20, GPU_SAMPLES: 3})

    def plan(self, request: Request, home: Home, held: list[Partition]) -> list[Task]:
        return plan_request(self, request, home, held)

    def pull(self, pull: Pull, home: Home, held: list[Partition]) -> Iterator[Task]:
        return pull_sacct(pull, home, held) if pull.kind == SACCT else super().pull(pull, home, held)

    def fetch_day(self, day: Day) -> None:
        from gputrace.ingest.prometheus.gpu_samples import DCGM, JOBSTATS, fetch_gpu_samples

        fetch_gpu_samples(day, DCGM + JOBSTATS, _job_of)

    def slices(self, partitions: list[Partition]) -> Slicing:
        return id_groups.slicing(partitions)

    def partitions_of(self, held: list[Partition], cluster: str, export: str | None) -> list[Partition]:
        return named_partitions(held, cluster, export)

    def read(self, task: Task, home: Home, writer: PartitionWriter) -> None:
        from gputrace.sources.slurm.read import read_partition

        (super().read if self.key_of(task.name) else read_partition)(task, home, writer)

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


def _job_of(labels: dict[str, str]) -> str | None:
    """The label `job` is Prometheus' own, and never Slurm's. jobstats gives a free GPU the job 0."""
    job = labels.get("hpc_job") or labels.get("jobid")
    return None if job == "0" else job


SOURCE = Slurm()
