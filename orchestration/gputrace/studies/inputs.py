"""The files given to `--nodes`, `--estimates` and `--series`. One bad row refuses the whole file."""

from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from gputrace.errors import GputraceError
from gputrace.files.limits import MAX_JOB_GPUS
from gputrace.files.origin import file_member
from gputrace.ingest.schema import Column
from gputrace.ingest.text.table import table_rows
from gputrace.progress import count_text
from gputrace.studies.demand import Demand
from gputrace.studies.replay.hardware import MAX_NODES, Hardware

MAX_SERIES_YEARS = 20


def read_nodes(path: Path) -> Hardware:
    rows = _read(path, _name("virtual_cluster"), _number("nodes"), _number("gpus_per_node"))
    _check_range(path, rows, "nodes", 0, MAX_NODES)
    _check_range(path, rows, "gpus_per_node", 1, MAX_JOB_GPUS)
    shapes: dict[str, tuple[int, int]] = {}
    for row in rows.to_pylist():
        if row["virtual_cluster"] in shapes:
            raise GputraceError(
                f"{path}, line {row['line']}: {row['virtual_cluster']!r} is listed twice. Keep one row."
            )
        shapes[row["virtual_cluster"]] = row["nodes"], row["gpus_per_node"]
    return Hardware.of_equal_nodes(shapes, "file", path.name)


class Estimates:
    """Predicted run times from elsewhere."""

    def __init__(self, path: Path) -> None:
        rows = _read(path, _name("job_id"), _number("predicted_run_s", "double"))
        _check_range(path, rows, "predicted_run_s", 0, 10**12)
        self.path, self.ids, self.run_s = path, rows["job_id"].combine_chunks(), rows["predicted_run_s"].to_numpy()
        differs = self.run_s[pc.index_in(self.ids, self.ids).to_numpy()] != self.run_s
        for row in rows.filter(differs)[:1].to_pylist():
            raise GputraceError(f"{path}, line {row['line']}: job {row['job_id']!r} already has another estimate.")

    def of(self, job_ids: pa.ChunkedArray) -> np.ndarray:
        """NaN for a job that the file lacks."""
        return np.r_[self.run_s, np.nan][pc.index_in(job_ids, self.ids).fill_null(-1).to_numpy()]

    def require(self, job_ids: pa.ChunkedArray, cluster: str) -> None:
        if missing := job_ids.filter(pc.invert(pc.is_in(job_ids, self.ids))).unique():
            raise GputraceError(
                f"{self.path} has no estimate for {count_text(len(missing), 'job')} of {cluster}, such as "
                f"{missing[0].as_py()!r}. Add them, or choose other jobs with --cluster, --since and --until."
            )


def read_series(path: Path, cluster: str) -> Demand:
    rows = _read(path, Column("time", "timestamp", required=True), _number("busy_nodes"), _number("total_nodes"))
    for column in ("busy_nodes", "total_nodes"):
        _check_range(path, rows, column, 0, MAX_NODES)
    seconds = rows["time"].cast(pa.int64()).to_numpy() // 10**6
    if np.ptp(seconds) > MAX_SERIES_YEARS * 365.25 * 86400:
        first, last = (rows["line"][int(place)] for place in (seconds.argmin(), seconds.argmax()))
        raise GputraceError(
            f"{path}: lines {first} and {last} are more than {MAX_SERIES_YEARS} years apart. Check them."
        )
    return Demand.from_samples(cluster, seconds, rows["busy_nodes"].to_numpy(), rows["total_nodes"].to_numpy())


def require_file(path: Path) -> None:
    if not path.is_file():
        raise GputraceError(f"{path} does not exist or is not a file. Check the path.")


def _name(name: str) -> Column:
    return Column(name, "varchar", required=True, identifier=True)


def _number(name: str, data_type: str = "bigint") -> Column:
    return Column(name, data_type, required=True)


def _read(path: Path, *columns: Column) -> pa.Table:
    require_file(path)
    tables = []
    for rows in table_rows(file_member(path, str(path)), columns):
        for column in (column for column in columns if column.identifier):
            rows.reject_totals(column.name, "one of the list")
        if rows.rejects:
            line, reason, *_ = min(rows.rejects)
            raise GputraceError(f"{path}, line {line}: {reason}. Correct that row.")
        if rows.bad_bytes:
            raise GputraceError(rows.bad_bytes)
        tables.append(rows.table.select(["line", *(column.name for column in columns)]))
    if not any(tables):
        raise GputraceError(f"{path} has a header and no rows.")
    return pa.concat_tables(tables)


def _check_range(path: Path, rows: pa.Table, column: str, low: int, high: int) -> None:
    values = rows[column].to_numpy()
    for row in rows.filter((values < low) | (values > high))[:1].to_pylist():
        raise GputraceError(
            f"{path}, line {row['line']}: {column} is {row[column]}, and must be from {low} to {high:,}."
        )
