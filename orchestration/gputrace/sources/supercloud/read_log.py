"""What is refused in Supercloud's job log: times that are no dates, and jobs beyond the limits."""

import pyarrow as pa
import pyarrow.compute as pc

from gputrace.errors import GputraceError
from gputrace.ingest.job_limits import beyond_limits
from gputrace.ingest.rows import Rows
from gputrace.sources.supercloud.files import OTHER_RELEASE

TIMES = ("time_submit", "time_start", "time_end")
EPOCH_SECONDS = range(631_152_000, 4_102_444_800)  # 1990 to 2099
NO_TIME = pa.array([None, -1, 0, 2**32 - 2, 2**32 - 1], pa.int64())
GPUS = r"(?:^|,)\s*(?:100[1-9]|10[1-9]\d)=(?P<gpus>\d{1,18})"  # a site's own resources have ids from 1001


def checked_log(rows: Rows) -> Rows:
    jobs = rows.table
    submit, start, end = (_dated(jobs[name]) for name in TIMES)
    _check_times_are_dates(rows)
    gpus = pc.struct_field(pc.extract_regex(jobs["tres_alloc"], GPUS), "gpus")
    nodes = pc.count_substring_regex(jobs["nodelist"], r"[^][,'\"\s]+")
    rows.reject_at(
        beyond_limits(run_s=pc.subtract(end, start), wait_s=pc.subtract(start, submit), gpus=gpus, nodes=nodes)
    )
    return rows


def _dated(seconds: pa.Array) -> pa.Array:
    is_date = pc.and_(pc.greater_equal(seconds, EPOCH_SECONDS.start), pc.less(seconds, EPOCH_SECONDS.stop))
    return pc.if_else(is_date, seconds, None)


def _check_times_are_dates(rows: Rows) -> None:
    """A stray value becomes NULL in the models. A whole column of them would publish jobs that never ran."""
    for name in TIMES:
        stated = rows.table.filter(pc.invert(pc.is_in(rows.table[name], NO_TIME)))
        undated = stated.filter(pc.is_null(_dated(stated[name])))
        if len(undated) * 2 > len(stated):
            line, value = undated["line"][0].as_py(), undated[name][0].as_py()
            cure = f"They look like offsets, as in {OTHER_RELEASE}" if value < EPOCH_SECONDS.start else "Save them so."
            raise GputraceError(
                f"{rows.file}, line {line}: {name} is {value}, and times must be seconds since 1970. {cure}"
            )
