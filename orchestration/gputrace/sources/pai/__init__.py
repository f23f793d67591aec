"""Alibaba's 2020 trace of its machine-learning platform. See docs/sources/pai.md."""

from gputrace.findings.colours import Style
from gputrace.ingest.archive_source import Pin
from gputrace.ingest.lazy import Lazy
from gputrace.ingest.paper import Paper
from gputrace.ingest.table_source import TableSource

PUBLISHER = "https://aliopentrace.oss-cn-beijing.aliyuncs.com/v2020GPUTraces"
FILES = {
    "job_table": (62_065_432, "5aad7f7caac501136d14ed6a48e40546f825d7b0617a3a4f337e2348fe0a6cb0"),
    "task_table": (35_514_117, "cd1d6dc3215d2a8607ccf6b6dd952b5db776df86926c73259fea7c1499ac40e5"),
    "instance_table": (694_839_139, "1bf1e423a7ce3f8d086699801c362fd56a7182abdb234139e5ebbed97995ca06"),
    "sensor_table": (406_119_947, "9a0b82e8bdf3949281e4ba1423d9b4b34847e52799eecb138966de46da69c7a0"),
    "group_tag_table": (55_064_781, "722fef30b7fb7aa50dabd79155614b5423a9d65cf45a9b26c590d57725423a14"),
    "machine_spec": (30_449, "cc0d38a4045af1b1af8179de8b1b54b1ddd995e6160d6d061a6b1000f1276c2d"),
}


class Pai(TableSource):
    name = "pai"
    title = "Alibaba PAI 2020"
    licence = "CC BY 4.0"
    paper = Paper(
        "Weng, Qizhen and others",
        "MLaaS in the Wild: Workload Analysis and Scheduling in Large-Scale Heterogeneous GPU Clusters",
        "NSDI",
        2022,
    )
    style = Style("#A6142C", (4, 1, 4, 2.5), "<")
    is_in_demo = False
    caveat = (
        "Held time is a lower bound, because many instances lack a start or an end. A GPU counts as idle only if it "
        "read 0 for its worker's whole life, which is a stricter test than any other source has."
    )
    telemetry_table = "sensor_table"
    file_stem = "pai_{table}"
    pins = tuple(Pin(f"{PUBLISHER}/pai_{table}.tar.gz", *pin) for table, pin in FILES.items())

    rows = Lazy("gputrace.sources.pai.read:read_rows")
    write_trace = Lazy("gputrace.sources.pai.sample:write_trace")
    sample_spans = Lazy("gputrace.sources.pai.recount:sample_spans")
    recount = Lazy("gputrace.sources.pai.recount:recount")


SOURCE = Pai()
