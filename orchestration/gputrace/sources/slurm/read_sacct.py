"""An sacct export's values."""

import re
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import pyarrow as pa
import pyarrow.compute as pc

from gputrace.errors import GputraceError
from gputrace.files.limits import MAX_NODE_LIST_BYTES
from gputrace.files.origin import Member
from gputrace.ingest.job_limits import beyond_limits
from gputrace.ingest.rows import Rows
from gputrace.ingest.text.header import Header
from gputrace.ingest.writer import PartitionWriter
from gputrace.progress import count_text, size_text
from gputrace.sources.slurm.planning import SACCT
from gputrace.sources.slurm.read_clock import Clock, span_in_utc
from gputrace.sources.slurm.read_fields import NO_TEXT, derive, give_types, matches
from gputrace.sources.slurm.read_hostlist import expand_hostlist, expanded_bytes
from gputrace.sources.slurm.read_lines import CURE, SacctTable
from gputrace.sources.slurm.salt import hashed

IDS = ("job_id", "job_id_raw")
_JOB = r"^\d+(_\d+|_\[[^|]*|\+\d+)?$"
_STEP = r"^\d+(_\d+|\+\d+)?(\.(\d+|[a-z]\w*)|,\d\d?)(\+\d+)?$"  # a spreadsheet may write step 12.0 as 12,0
_TRES = re.compile(r"[^=,]+=[^=,]*")
_GPU_COUNT = re.compile(r"gres/gpu(:[^=]+)?=(\d{1,7}|\d{1,3}(\.\d+)?k)")
_DURATION = re.compile(r"(?:(\d{1,5})-)?(?:(\d{1,6}):)?(\d\d?):(\d\d)(?:\.\d+)?")
_QUOTED_VALUE = re.compile(r"^(\w+) ['\"].*['\"] ", re.DOTALL)


class ExportReader:
    def __init__(self, writer: PartitionWriter, clock: Clock, salt: bytes | None) -> None:
        self.writer, self.clock, self.salt = writer, clock, salt
        self.columns = writer.tables[SACCT].file_columns
        self.stated_clusters: set[str] = set()

    def rows(self, member: Member) -> Iterator[Rows]:
        self.writer.count_file(SACCT)
        records, has_gpus = 0, False
        with member.open() as stream:
            text = SacctTable(stream, member.label, self.columns)
            for rows in text.read(partial(self._finish, text), self.writer.threads):
                records += rows.read - (pc.sum(rows.table["is_step"]).as_py() or 0)
                has_gpus = has_gpus or bool(pc.any(matches(rows.table["alloc_tres"], r"gres/gpu[:=]")).as_py())
                self._note_clusters(rows)
                yield rows
        if not records and self.writer.counts[SACCT].read:
            raise GputraceError(f"{member.label} has only steps: rows with an id such as 12.0, or no user. {CURE}")
        if not records:
            raise GputraceError(f"{member.label} has a header and no jobs. Check sacct's -S, -E and --allusers.")
        warnings = self.writer.warnings
        if not has_gpus:
            warnings.append(
                f"{member.label} has no GPU in any row. The site may not track gres/gpu: "
                "see AccountingStorageTRES in slurm.conf."
            )
        if "job_id_raw" not in text.header.places:
            warnings.append(f"{member.label} has no JobIDRaw, so array jobs may count twice across exports. {CURE}")
        if text.loose_lines:
            warnings.append(
                f"{member.label}: {count_text(len(text.loose_lines), 'line')} taken for more of a job's name or "
                f"comment, such as line {min(text.loose_lines)}."
            )

    def _finish(self, text: SacctTable, rows: Rows) -> Rows:
        _settle_ids(rows, text.header)
        for name in ("ncpus", "nnodes"):
            derive(rows, name, name, _count, pa.string())
        typed = [replace(column, required=False) for column in self.columns if column.data_type != "varchar"]
        give_types(rows, typed, text.converter)
        for name in ("submit", "state"):
            rows.reject(pc.and_not(pc.is_null(rows.table[name]), rows.table["is_step"]), f"{name} has no value")
        derive(rows, "gpus", "alloc_tres", _gpus, pa.float64())
        _expand_nodes(rows)
        if "elapsed_raw" not in text.header.places:
            derive(rows, "elapsed_raw", "elapsed", _seconds, pa.int64())
        for name, values in zip(
            ("submit_utc", "start_utc", "end_utc"), span_in_utc(self.clock, rows.table), strict=True
        ):
            rows.set(name, values)
        _reject_beyond_limits(rows)
        if self.salt is None:
            rows.rejects = [r._replace(raw_text=text.without_free_text(r.raw_text or "")) for r in rows.rejects]
        else:
            _hide_names(rows, self.salt)
        return rows

    def _note_clusters(self, rows: Rows) -> None:
        self.stated_clusters.update(pc.unique(rows.table["stated_cluster"].drop_null()).to_pylist())
        if len(self.stated_clusters) > 1:
            raise GputraceError(
                f"{rows.file} has several clusters in its Cluster column, and their job ids would clash. "
                "Export each with `sacct --clusters NAME`."
            )
        if self.stated_clusters:
            self.writer.facts["stated_cluster"] = min(self.stated_clusters)


def _settle_ids(rows: Rows, header: Header) -> None:
    """A step is kept as its id alone: its job's row says the rest."""
    id_column = "job_id_raw" if "job_id_raw" in header.places else "job_id"
    rows.set("job_id_raw", rows.table[id_column])
    is_step = matches(rows.table["job_id_raw"], _STEP)
    is_job = matches(rows.table["job_id_raw"], _JOB)
    if {"user", "partition"} <= header.places.keys():
        # A spreadsheet writes step 12.0 as 12. Only a step has neither of these.
        is_bare = pc.and_(pc.is_null(rows.table["user"]), pc.is_null(rows.table["partition"]))
        is_step = pc.or_(is_step, pc.and_(is_job, is_bare))
    for name in set(rows.table.column_names) - {"line", *IDS}:
        rows.set(name, pc.if_else(is_step, NO_TEXT, rows.table[name]))
    rows.set("is_step", is_step)
    rows.reject(
        pc.invert(pc.or_(is_step, is_job)), f"{id_column} is not a job id such as 1234; keep the column as text"
    )


def _hide_names(rows: Rows, salt: bytes) -> None:
    for name in ("user", "account"):
        derive(rows, name, name, lambda text: hashed(text, salt), pa.string())
    # CANCELLED is followed by who did it.
    rows.set("state", pc.replace_substring_regex(rows.table["state"], r"\s.*", ""))
    # In a damaged line any field may be the name.
    rows.rejects = [r._replace(raw_text=None, reason=_QUOTED_VALUE.sub(r"\1 ", r.reason)) for r in rows.rejects]


def _expand_nodes(rows: Rows) -> None:
    derive(rows, "node_bytes", "node_list", expanded_bytes, pa.int64())
    so_far = pc.cumulative_sum(rows.table["node_bytes"].fill_null(0))
    if lines := rows.table["line"].filter(pc.greater(so_far, MAX_NODE_LIST_BYTES))[:1].to_pylist():
        raise GputraceError(
            f"{rows.file}, line {lines[0]}: the node lists near this line stand for more than the limit of "
            f"{size_text(MAX_NODE_LIST_BYTES)} of names. Check NodeList, or split the export into smaller files."
        )
    derive(rows, "nodes", "node_list", expand_hostlist, pa.list_(pa.string()))


def _reject_beyond_limits(rows: Rows) -> None:
    jobs = rows.table
    # A waiting job's start is only Slurm's guess, and a running job has no end yet.
    started = pc.if_else(matches(jobs["state"], "^PENDING"), None, jobs["start_utc"])
    run_s = pc.coalesce(pc.seconds_between(started, jobs["end_utc"]), jobs["elapsed_raw"])
    nodes = pc.coalesce(pc.list_value_length(jobs["nodes"]), jobs["nnodes"])
    wait_s = pc.seconds_between(jobs["submit_utc"], started)
    rows.reject_at(beyond_limits(run_s=run_s, wait_s=wait_s, gpus=jobs["gpus"], nodes=nodes))


def _gpus(text: str) -> float:
    """The GPUs in a list of resources, which is checked on the way. The plain count includes those by model."""
    items = [item.strip() for item in text.lower().split(",") if item.strip()]
    if not all(map(_TRES.fullmatch, items)) and items not in (["none"], ["(null)"]):
        raise ValueError("is not a list such as cpu=8,gres/gpu=2")
    counts = {False: 0.0, True: 0.0}
    for item in (item for item in items if re.match("gres/gpu[:=]", item)):
        if not (match := _GPU_COUNT.fullmatch(item)):
            raise ValueError("has a GPU count that is not a number")
        counts[bool(match[1])] += float(match[2].rstrip("k")) * (1024 if match[2].endswith("k") else 1)
    return max(counts.values())


def _count(text: str) -> str:
    """Without --noconvert, sacct prints 2048 as 2K."""
    return str(round(float(text[:-1]) * 1024)) if re.fullmatch(r"\d{1,4}(\.\d+)?K", text) else text


def _seconds(text: str) -> int | None:
    if text.upper() in ("INVALID", "UNKNOWN"):
        return None
    if not (match := _DURATION.fullmatch(text)):
        raise ValueError("is not a duration such as 1-02:03:04")
    days, hours, minutes, seconds = (int(part or 0) for part in match.groups())
    return ((days * 24 + hours) * 60 + minutes) * 60 + seconds
