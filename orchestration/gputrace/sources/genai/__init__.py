"""Alibaba's day of GPU telemetry from image-generation pods. See docs/sources/genai.md."""

from gputrace.findings.colours import Style
from gputrace.ingest.archive_source import Pin
from gputrace.ingest.lazy import Lazy
from gputrace.ingest.paper import Paper
from gputrace.ingest.table_source import TableSource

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
    style = Style("#7B3294", (2, 1), "*")
    is_in_demo = False
    caveat = "The trace does not say how many GPUs a pod has. Its GPU-hours assume one."
    telemetry_table = "pod_gpu_duty_cycle"
    main_table = "pod_gpu_duty_cycle"
    file_stem = "{table}_anon"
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

    rows = Lazy("gputrace.sources.genai.read:read_rows")
    write_trace = Lazy("gputrace.sources.genai.sample:write_trace")
    sample_spans = Lazy("gputrace.sources.genai.recount:sample_spans")
    recount = Lazy("gputrace.sources.genai.recount:recount")


SOURCE = GenAi()
