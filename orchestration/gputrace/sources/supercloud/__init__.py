"""MIT Supercloud: a Slurm log, workload labels and per-job telemetry in shards. See docs/sources/supercloud.md."""

from pathlib import Path
from types import MappingProxyType

from gputrace.files import origin
from gputrace.findings.colours import Style
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.lazy import Lazy
from gputrace.ingest.paper import Paper
from gputrace.ingest.source import Option, Request, Source, Task
from gputrace.sources.supercloud.copies import is_of_dataset
from gputrace.sources.supercloud.plan import Planner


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

    read = Lazy("gputrace.sources.supercloud.read:read_partition")
    write_trace = Lazy("gputrace.sources.supercloud.sample:write_demo")
    sample_spans = Lazy("gputrace.sources.supercloud.recount:sample_spans")
    recount = Lazy("gputrace.sources.supercloud.recount:recount")
    page_names = ("gputrace.sources.supercloud.findings:PAGE",)

    def transfer_before_plan(self, request: Request, home: Home) -> int:
        if request.origin is None or not request.is_remote:
            return 0
        from gputrace.sources.supercloud.remote import download_size

        return download_size(request.origin, home)

    def plan(self, request: Request, home: Home, stored: list[Partition]) -> list[Task]:
        return Planner(request, home, stored).tasks()

    def claims(self, path: Path) -> Request | None:
        return Request(str(path)) if any(map(is_of_dataset, origin.members(path))) else None


SOURCE = Supercloud()
