"""One partition: an export, a capacity file, a host map or a batch of GPU logs."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gputrace.errors import GputraceError
from gputrace.files import origin
from gputrace.files.hashes import sha256_of
from gputrace.home.layout import Home
from gputrace.ingest.rows import Rows
from gputrace.ingest.source import Task
from gputrace.ingest.text.table import TextTable
from gputrace.ingest.text.values import Converter
from gputrace.ingest.writer import PartitionWriter
from gputrace.progress import count_text
from gputrace.sources.slurm import files
from gputrace.sources.slurm.held import CAPACITY, GPU_LOGS, HOST_MAP, SACCT
from gputrace.sources.slurm.read_clock import Clock
from gputrace.sources.slurm.read_export import ExportFile
from gputrace.sources.slurm.read_gpu_log import gpu_log_rows
from gputrace.sources.slurm.read_known import KnownRows, leave_out
from gputrace.sources.slurm.read_notes import ExportNotes, GroupNotes
from gputrace.sources.slurm.read_sacct import typed_records
from gputrace.sources.slurm.salt import load_salt

PLACE_COLUMNS = ("cluster", "revision", "time_zone", "file_number", "line")  # they say where a row is from


def read_partition(task: Task, home: Home, writer: PartitionWriter) -> None:
    reader = _Reader(task, home, writer)
    table, clock = task.payload.table, reader.clock
    writer.facts |= task.payload.facts
    writer.warnings += task.payload.warnings
    readers = {SACCT: reader.exports, CAPACITY: reader.capacity, GPU_LOGS: reader.gpu_logs, HOST_MAP: reader.host_map}
    for rows in readers[table]():
        rows.set("cluster", task.request.options["cluster"])
        rows.set("revision", writer.facts["revision"])
        rows.set("time_zone", clock.zone.key)
        writer.add(table, rows)
    if clock.skipped:
        writer.warnings.append(
            f"{min(clock.skipped):%Y-%m-%d %H:%M} never happened in {clock.zone.key}, where the clocks went forward. "
            "Check --timezone."
        )


class _Reader:
    def __init__(self, task: Task, home: Home, writer: PartitionWriter) -> None:
        self.payload, self.options, self.home, self.writer = task.payload, task.request.options, home, writer
        self.clock = Clock(self.options.get("timezone", "UTC"))
        self.groups = GroupNotes()

    def exports(self) -> Iterator[Rows]:
        given = self.payload.inputs[0]
        if isinstance(given, Path):
            yield from self._exports_at(given, given.name, self.payload.facts["digest"])
            return
        from gputrace.files.download import download

        path = download(given, self.home)
        try:
            yield from self._exports_at(path, given.name, sha256_of(path))
        finally:
            path.unlink()  # it may hold job names, which are not kept

    def capacity(self) -> Iterator[Rows]:
        for rows in self._small_table(CAPACITY, "2026-01-01,64"):
            rows.reject(pc.less(rows.table["gpus"], 0), "gpus is negative")
            yield rows

    def host_map(self) -> Iterator[Rows]:
        return self._small_table(HOST_MAP, "10.0.0.7,gpu07")

    def gpu_logs(self) -> Iterator[Rows]:
        writer, empty = self.writer, []
        names = {path: files.job_and_node(path) or ("", "") for path in self.payload.inputs}
        job_ids = pa.chunked_array([[job_id for job_id, _ in names.values()]])
        known = self._known(GPU_LOGS, job_ids.to_pylist())
        for path, (job_id, node) in names.items():
            writer.count_file(GPU_LOGS)
            readings = 0
            for rows in gpu_log_rows(origin.file_member(path), writer.tables[GPU_LOGS].file_columns, self.clock):
                readings += len(rows.table)
                rows.set("job_id", job_id)
                rows.set("node", node)
                if known and len(rows.table):
                    leave_out(rows, _in_known_minutes(rows.table, known.mask(rows.table)))
                yield rows
            empty += [] if readings else [path.name]
        if empty:
            writer.warnings.append(f"No readings in {count_text(len(empty), 'GPU log')}: {', '.join(empty[:20])}.")
        self.groups.add(job_ids, job_ids)
        writer.facts["named_array_groups"] = sorted({array for array, _ in self.groups.arrays})
        writer.facts |= {"groups": sorted(self.groups.groups), "extends": sorted(known.used) if known else []}

    def _small_table(self, table: str, example: str) -> Iterator[Rows]:
        path, writer = self.payload.inputs[0], self.writer
        writer.count_file(table)
        writer.note_input(path.name, sha256_of(path))
        with origin.file_member(path, path.name).open() as stream:
            yield from TextTable(stream, path.name, writer.tables[table].file_columns).read(lambda rows: rows)
        if not writer.counts[table].read:
            raise GputraceError(f"{path.name} has a header and no rows. Add a line such as {example}.")

    def _exports_at(self, path: Path, label: str, sha256: str) -> Iterator[Rows]:
        writer, base, names = self.writer, self.payload.base, files.column_names(self.options.get("columns"))
        writer.note_input(label, sha256)
        known = None if base.lines else self._known(SACCT)
        periods, others = list[list[int]](), list[str]()
        for number, member in enumerate(files.export_members(path, label, bool(names), others), 1):
            export, notes = ExportFile(member, names, base.lines), ExportNotes()
            for rows in self._records(export, notes):
                rows.set("file_number", number)
                if known and len(rows.table):
                    leave_out(rows, known.mask(rows.table))
                if len(rows.table):
                    self.groups.add(rows.table["job_id_raw"], rows.table["job_id"])
                    self.groups.add_times(rows.table)
                yield rows
            periods += filter(None, [notes.period()])
            # Only then can a later version be known to be this one with more lines.
            if export.lines and not (member.container or export.open_line) and _is_plain(path):
                writer.facts |= {"lines": export.lines, "bytes": path.stat().st_size}
        if base.lines:
            hours = [hour for period in [*base.partitions[0].facts["periods"], *periods] for hour in period]
            periods = [[min(hours), max(hours)]] if hours else []
        writer.warnings += [files.passed_over(others)] if others else []
        extends = (
            [partition.name for partition in base.partitions] if base.lines else sorted(known.used if known else [])
        )
        periods = self.payload.facts.get("periods", periods)  # a pull knows what it asked for
        writer.facts |= {"periods": periods, "extends": extends, "days": self.groups.days}
        writer.facts |= {"groups": sorted(self.groups.groups), "array_groups": sorted(map(list, self.groups.arrays))}

    def _records(self, export: ExportFile, notes: ExportNotes) -> Iterator[Rows]:
        writer, facts = self.writer, self.payload.facts
        salt = load_salt(self.home) if self.options.get("hash_users") else None
        # Where the file is split by cluster, the first cluster's partition accounts for the lines that name none.
        is_first = "clusters" not in facts or facts["stated_cluster"] == facts["clusters"][0]

        def finish(rows: Rows, present: set[str], converter: Converter) -> Rows:
            notes.has_raw_ids &= "job_id_raw" in present
            if "clusters" in facts:
                _keep_cluster(rows, facts["stated_cluster"], is_first)
            return typed_records(rows, present, converter, export.columns, self.clock, salt)

        writer.count_file(SACCT)
        for rows in export.rows(finish, writer.threads):
            notes.add(rows)
            yield rows
        writer.warnings += notes.warnings(
            export, is_hashed=salt is not None, is_pulled=facts.get("goes_on", False), said=facts.get("sharing", [])
        )
        writer.facts["sharing"] = sorted(+notes.sharing)
        writer.facts |= {"stated_cluster": min(notes.clusters)} if notes.clusters else {}
        if is_first:
            messages = export.messages.as_rows(export.label)
            messages.rejects = [r._replace(raw_text=None) if salt else r for r in messages.rejects]
            yield messages

    def _known(self, table: str, job_ids: list[str] | None = None) -> KnownRows | None:
        held = {partition.name: self.home.root / partition.file(table) for partition in self.payload.base.partitions}
        schema = pa.schema(field for field in self.writer.tables[table].arrow_schema if field.name not in PLACE_COLUMNS)
        return KnownRows(held, schema, job_ids) if held else None


def _keep_cluster(rows: Rows, cluster: str, is_first: bool) -> None:
    rows.reject(pc.is_null(rows.table["stated_cluster"]), "Cluster has no value")
    rows.table = rows.table.filter(pc.equal(rows.table["stated_cluster"], cluster))
    rows.rejects = rows.rejects if is_first else []
    rows.read = len(rows.table) + len(rows.rejects)


def _in_known_minutes(samples: pa.Table, is_known: np.ndarray) -> np.ndarray:
    """The models take each minute from its fullest copy, so a minute with any new sample is stored whole.

    The first and last minute of a block may go on in the next one, and are always stored.
    """
    minutes = samples["timestamp_utc"].to_numpy().astype("datetime64[m]")
    return ~np.isin(minutes, [*minutes[~is_known], minutes[0], minutes[-1]])


def _is_plain(path: Path) -> bool:
    with path.open("rb") as file:
        return not file.read(len(origin.XZ)).startswith((origin.GZIP, origin.XZ))
