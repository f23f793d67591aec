"""Alibaba's 2023 trace of GPU-sharing pods. See docs/sources/openb.md."""

from gputrace.errors import GputraceError
from gputrace.files.origin import packed_stem_of
from gputrace.findings.colours import Style
from gputrace.ingest.archive_source import Pin
from gputrace.ingest.lazy import Lazy
from gputrace.ingest.paper import Paper
from gputrace.ingest.table_source import TableFile, TableSource

PUBLISHER = (
    "https://raw.githubusercontent.com/alibaba/clusterdata/"
    "7a6c496e4f4b6ce6150be8f881cb051bf2abff42/cluster-trace-gpu-v2023/csv"
)
FULL_LISTS = {"pod_list": "openb_pod_list_default", "node_list": "openb_node_list_all_node"}


class OpenB(TableSource):
    name = "openb"
    title = "Alibaba GPU sharing 2023"
    licence = "for research and study; the publisher names no licence"
    paper = Paper(
        "Weng, Qizhen and others",
        "Beware of Fragmentation: Scheduling GPU-Sharing Workloads with Fragmentation Gradient Descent",
        "ATC",
        2023,
    )
    style = Style("#E69F00", (3, 1), "P")
    is_in_demo = False
    main_table = "pod_list"
    pins = (
        Pin(
            f"{PUBLISHER}/openb_pod_list_default.csv",
            575_468,
            "1ee7ed79c27a3b0861cda8ddba86a004c6aba904caafa329a76ae93ca63834a8",
        ),
        Pin(
            f"{PUBLISHER}/openb_node_list_all_node.csv",
            52_287,
            "5a85c2af79c66a1efff8bbcbda430400aae56d8431370d738480967e1a9c6b15",
        ),
    )

    rows = Lazy("gputrace.sources.openb.read:read_rows")
    write_trace = Lazy("gputrace.sources.openb.sample:write_trace")

    def table_of(self, stem: str) -> str | None:
        return next((table for table in FULL_LISTS if stem.startswith(f"openb_{table}")), None)

    def choose(self, table: str, files: list[TableFile]) -> list[TableFile]:
        """The other lists are made from the full one and repeat its names, so they are never added together."""
        chosen = [file for file in files if packed_stem_of(file.name) == FULL_LISTS[table]] or files
        if len(chosen) > 1:
            raise GputraceError(
                f"{chosen[0].name} and {chosen[1].name} are both a {table}, and neither is the full one. Give --from "
                "one pod list, or a folder with one list of each kind."
            )
        return chosen


SOURCE = OpenB()
