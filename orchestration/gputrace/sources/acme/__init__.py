"""Shanghai AI Lab's job logs of two clusters for large language models. See docs/sources/acme.md."""

from gputrace.findings.colours import Style
from gputrace.ingest.archive_source import Pin
from gputrace.ingest.lazy import Lazy
from gputrace.ingest.paper import Paper
from gputrace.ingest.table_source import TableSource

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

    rows = Lazy("gputrace.sources.acme.read:read_rows")
    write_trace = Lazy("gputrace.sources.acme.sample:write_trace")

    def table_of(self, stem: str) -> str | None:
        return self.main_table if stem in ("trace_seren", "trace_kalos") else None


SOURCE = Acme()
