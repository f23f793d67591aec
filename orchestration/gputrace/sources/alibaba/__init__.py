"""Alibaba's 2026 GPU trace: pods, servers and traffic by the hour, for 185 days. See docs/sources/alibaba.md."""

from pathlib import Path
from types import MappingProxyType

from gputrace.findings.colours import Style
from gputrace.ingest.lazy import Lazy
from gputrace.ingest.paper import Paper
from gputrace.ingest.source import Option, Request, Source
from gputrace.sources.alibaba.listing import list_local
from gputrace.sources.alibaba.plan import plan_tasks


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
    exports = MappingProxyType({"alibaba-figures": Lazy("gputrace.sources.alibaba.export_figures:export")})

    plan = staticmethod(plan_tasks)
    read = Lazy("gputrace.sources.alibaba.read:read_partition")
    write_trace = Lazy("gputrace.sources.alibaba.sample:write_demo")
    sample_spans = Lazy("gputrace.sources.alibaba.recount:sample_spans")
    recount = Lazy("gputrace.sources.alibaba.recount:recount")
    page_names = ("gputrace.sources.alibaba.findings_demand:PAGE", "gputrace.sources.alibaba.findings_fleet:PAGE")

    def claims(self, path: Path) -> Request | None:
        return Request(str(path)) if list_local(path).files else None


SOURCE = Alibaba()
