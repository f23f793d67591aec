"""SenseTime Helios: job logs and daily capacity of four clusters. See docs/sources/helios.md."""

from gputrace.findings.colours import Style
from gputrace.ingest.archive_source import ArchiveSource, Pin
from gputrace.ingest.lazy import Lazy
from gputrace.ingest.paper import Paper
from gputrace.ingest.source import Option, PaperSettings
from gputrace.window import Window


class Helios(ArchiveSource):
    name = "helios"
    title = "SenseTime Helios"
    licence = "CC BY 4.0"
    paper = Paper(
        "Hu, Qinghao and Sun, Peng and Yan, Shengen and Wen, Yonggang and Zhang, Tianwei",
        "Characterization and Prediction of Deep Learning Workloads in Large-Scale GPU Datacenters",
        "SC",
        2021,
    )
    options = (Option("cluster", "The cluster of a lone log file."),)
    style = Style("#000000", (), "s")
    # The paper's replay of Venus ends with two jobs from the first minute of 27 September.
    paper_settings = PaperSettings(
        Window.parse("2020-09-01", "2020-09-27T00:01"), Window.parse("2020-09-01", "2020-09-22"), 5
    )
    has_zone = False
    main_table = "cluster_log"
    pins = (
        Pin(
            "https://raw.githubusercontent.com/S-Lab-System-Group/HeliosData/"
            "159f0caeec16600b9b6017862952a36aae01c43f/data.zip",
            36_437_672,
            "3d22a5f6c0ae669e2fcbfe4200fa9c48664507bc397c677bad8f085222c032ac",
        ),
    )

    read_members = Lazy("gputrace.sources.helios.read:read_members")
    write_trace = Lazy("gputrace.sources.helios.sample:write_archive")
    sample_suffix = ".zip"
    page_names = ("gputrace.sources.helios.findings:PAGE",)


SOURCE = Helios()
