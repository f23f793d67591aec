"""Helios's CSV files."""

from collections.abc import Iterable, Sequence
from functools import partial
from pathlib import PurePosixPath

import pyarrow as pa
import pyarrow.compute as pc

from gputrace.errors import GputraceError, UsageError
from gputrace.files.origin import Member
from gputrace.ingest.job_limits import beyond_limits
from gputrace.ingest.rows import Rows
from gputrace.ingest.schema import Column
from gputrace.ingest.source import Request
from gputrace.ingest.text.header import Header, find_header
from gputrace.ingest.text.table import TextTable
from gputrace.ingest.writer import PartitionWriter

CLUSTERS = {name.lower(): name for name in ("Earth", "Saturn", "Uranus", "Venus")}


def read_members(members: Iterable[tuple[str, Member]], request: Request, writer: PartitionWriter) -> None:
    named_cluster = request.options.get("cluster")
    seen: dict[tuple[str, str], str] = {}
    for table, member in members:
        folder = PurePosixPath(member.name).parent.name
        cluster = named_cluster or CLUSTERS.get(folder.lower(), folder)
        if not cluster:
            raise UsageError(f"{member.label} is in no folder that names its cluster. Name it with --cluster.")
        if earlier := seen.get((table, cluster)):
            cure = "Leave out --cluster." if named_cluster else "Give --from a folder that holds one copy."
            raise GputraceError(f"{earlier} and {member.name} are both the {table} of {cluster}. {cure}")
        seen[table, cluster] = member.name
        writer.count_file(table)
        with member.open() as stream:
            reader = TextTable if table == "cluster_log" else CapacityTable
            text = reader(stream, member.label, writer.tables[table].file_columns)
            writer.add_all(table, text.read(partial(_finish, text, cluster), writer.threads))
    for cluster in sorted({cluster for _, cluster in seen}):
        writer.warnings += [
            f"{cluster} has no {table} file." for table in writer.tables if (table, cluster) not in seen
        ]
    if not writer.counts["cluster_log"].read:
        raise GputraceError(f"{', '.join(seen.values())}: the job log has a header and no rows. Export it again.")


class CapacityTable(TextTable):
    """Its columns differ by cluster: there is one for each virtual cluster."""

    def find_header(self, data: bytes, columns: Sequence[Column]) -> tuple[Header, bytes]:
        header, rest = find_header(data, columns, self.label)
        others = [(name, place) for place, name in enumerate(header.names) if place not in header.places.values()]
        # Every published one starts with "vc". Where they do, any other column is somebody's notes.
        named = [(name, place) for name, place in others if name.lower().startswith("vc")]
        chosen = sorted(named or [(name, place) for name, place in others if name])
        self.virtual_clusters = [name for name, _ in chosen]
        self.columns = [*columns, *(Column(name, "integer") for name in self.virtual_clusters)]
        return Header(header.separator, header.names, header.places | dict(chosen), header.lines), rest


def _finish(text: TextTable, cluster: str, rows: Rows) -> Rows:
    rows.set("cluster", cluster)
    if isinstance(text, CapacityTable):
        days = rows.table.to_pylist()
        rows.set("vc_names", pa.array([text.virtual_clusters] * len(days), pa.list_(pa.string())))
        rows.set("vc_gpus", pa.array([[day[vc] for vc in text.virtual_clusters] for day in days], pa.list_(pa.int32())))
    else:
        jobs = rows.table
        run_s = pc.seconds_between(jobs["start_time"], jobs["end_time"])
        wait_s = pc.seconds_between(jobs["submit_time"], jobs["start_time"])
        rows.reject_at(beyond_limits(run_s=run_s, wait_s=wait_s, gpus=jobs["gpu_num"], nodes=jobs["node_num"]))
    return rows
