"""What a file of the dataset holds, from its name. Only the name says which job and node a series belongs to."""

import re
from typing import NamedTuple

from gputrace.files.origin import SYNTHETIC_MARK

LOG, LABELS, NODE_DATA, LISTING = "slurm_log", "labelled_jobids", "node_data", "gpu_listing"
WHOLE_TABLES = (LOG, "tres_mapping", LABELS, NODE_DATA)
SAMPLES = "gpu_samples"
MISNAMED = "misnamed"  # in a telemetry folder, under a name that gives no job
SHARDS = range(100)
PUBLISHED_GPU_FILES = 109_946
OTHER_LOG = "scheduler_data"
OTHER_RELEASE = (
    "scheduler_data.csv of the 2022 HPCA release, which gputrace does not read. Use slurm-log.csv of release 202201."
)

_BY_STEM = {name: name for name in (*WHOLE_TABLES, OTHER_LOG, SYNTHETIC_MARK)} | {
    "scheduler_log": LOG,
    "labeled_jobids": LABELS,
}
_CPU_TABLES = {"timeseries": "cpu", "summary": "cpu_summary"}
_EXTENSIONS = re.compile(r"(\.(csv|tsv|txt))?(\.gz)?$", re.IGNORECASE)
_TELEMETRY = re.compile(r"(?:^|/)(gpu|cpu)/(?:(\d{1,6})/)?([^/]+)$", re.IGNORECASE | re.ASCII)
_JOB_FILE = re.compile(r"(\d+)-(.+)", re.ASCII)


class File(NamedTuple):
    name: str
    size: int
    version: str = ""  # what the origin offers to tell one content from another
    table: str | None = None
    shard: int | None = None
    job_id: str | None = None
    node: str | None = None
    is_in_shard_folder: bool = False

    @property
    def partition(self) -> str:
        """A shard's GPU and CPU folders are loaded apart, so that either can be added later."""
        if self.shard is None:
            return str(self.table)
        return f"shard-{self.shard}.{'gpu' if self.table == 'gpu' else 'cpu'}"

    @property
    def key(self) -> tuple[str, str, str]:
        """The same for every copy of the file, wherever it lies and however it is packed."""
        return self.table or "", self.job_id or "", self.node or ""


def identify(name: str, size: int, version: str = "", above: str = "") -> File:
    """`above` is the folder that `name` is relative to. Telemetry outside a numbered folder is shard 0."""
    stem = _EXTENSIONS.sub("", name.rpartition("/")[2], count=1)
    if table := _BY_STEM.get(stem.lower().replace("-", "_")):
        return File(name, size, version, table)
    if not (place := _TELEMETRY.search(f"{above}/{name}")):
        return File(name, size, version)
    job = _JOB_FILE.fullmatch(stem)
    table = job and _CPU_TABLES.get(job[2].lower(), "gpu" if place[1].lower() == "gpu" else None)
    if not job or not table:
        return File(name, size, version, MISNAMED)
    node = job[2] if table == "gpu" else None
    return File(name, size, version, table, int(place[2] or 0), job[1], node, place[2] is not None)
