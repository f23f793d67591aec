"""Microsoft Philly: a job log, and GPU, CPU and memory readings by the minute. See docs/sources/philly.md."""

from gputrace.findings.colours import Style
from gputrace.ingest.archive_source import ArchiveSource, Pin
from gputrace.ingest.lazy import Lazy
from gputrace.ingest.paper import Paper
from gputrace.ingest.source import PaperSettings
from gputrace.window import Window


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

    read_members = Lazy("gputrace.sources.philly.read:read_members")
    write_trace = Lazy("gputrace.sources.philly.sample:write_archive")
    sample_suffix = ".tar.gz"
    sample_spans = Lazy("gputrace.sources.philly.recount:sample_spans")
    recount = Lazy("gputrace.sources.philly.recount:recount")
    page_names = ("gputrace.sources.philly.findings:PAGE",)


SOURCE = Philly()
