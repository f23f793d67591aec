"""The spans that a simulator replays, and an account of the jobs that are not among them."""

from dataclasses import asdict, dataclass
from datetime import datetime

from duckdb import DuckDBPyConnection

from gputrace.errors import GputraceError, UsageError
from gputrace.progress import count_text
from gputrace.warehouse.choice import chosen_clusters, chosen_source

_CHOSEN_JOBS = """
create or replace temp view chosen_jobs as
select
    *,
    coalesce(submitted_at, started_at) as arrived_at,
    case
        when arrived_at < getvariable('since') then 'submitted before --since'
        when arrived_at >= getvariable('until') then 'submitted at or after --until'
        when span_count = 0 then 'never started'
        when run_s is null then 'no usable span (see marts.job_spans.defect)'
        when gpu_seconds is null then 'no GPU count'
        when getvariable('gpu_only') and gpus = 0 then 'no GPU (--gpu-only)'
    end as left_out_because
from marts.jobs
where source = getvariable('source') and (getvariable('cluster') is null or cluster = getvariable('cluster'))
"""
# A further attempt arrives when the one before it ends. Replaying it from the job's submission would run both at once.
_REPLAY = """
create or replace temp table replay as
with attempts as (
    select
        spans.cluster, spans.job_id, job_key, spans.span_number, spans.is_last_span, spans.started_at, spans.ended_at,
        spans.run_s::bigint as run_s, spans.gpus::bigint as gpus, spans.nodes, spans.cpu_cores,
        jobs.user_id, jobs.virtual_cluster, jobs.status, jobs.source_status, jobs.model,
        lag(spans.ended_at) over (partition by job_key order by spans.started_at, spans.span_number) as previous_end,
        if(previous_end is null, jobs.arrived_at, least(previous_end, spans.started_at)) as arrived_at
    from chosen_jobs as jobs
    inner join marts.job_spans as spans using (job_key)
    where jobs.left_out_because is null and spans.defect is null and spans.gpus >= getvariable('gpu_only')::integer
)
select
    row_number() over (order by arrived_at, started_at, cluster, len(job_id), job_id, job_key, span_number) as number,
    date_diff('second', min(arrived_at) over (), arrived_at) as arrival_s,
    date_diff('second', arrived_at, started_at) as wait_s,
    * exclude (previous_end)
from attempts
"""


@dataclass(frozen=True)
class Selection:
    source: str | None = None
    cluster: str | None = None
    since: datetime | None = None
    until: datetime | None = None
    gpu_only: bool = False


class Replay:
    """Fills the connection's temporary table `replay`, which has a row for each span and spills to disk."""

    def __init__(self, connection: DuckDBPyConnection, selection: Selection, is_synthetic: bool) -> None:
        self.connection, self.is_synthetic = connection, is_synthetic
        self.source = _source(connection, selection.source)
        self.clusters = chosen_clusters(connection, self.source, selection.cluster)
        chosen = {"source": self.source, "cluster": selection.cluster and self.clusters[0]}
        types = {"since": "timestamp", "until": "timestamp", "gpu_only": "boolean"}
        for name, value in (asdict(selection) | chosen).items():
            connection.execute(f"set variable {name} = ?::{types.get(name, 'varchar')}", [value])
        connection.execute(f"{_CHOSEN_JOBS}; {_REPLAY}")
        self.rows, self.jobs, self.rows_without_gpu, self.gpu_seconds = self.one_row(
            "select count(*), count(distinct job_key), count(*) filter (gpus = 0), sum(gpus * run_s) from replay"
        )
        self.left_out: list[tuple[str, int]] = connection.execute(
            "select left_out_because, count(*) from chosen_jobs where left_out_because is not null"
            " group by all order by 2 desc, 1"
        ).fetchall()
        if not self.rows:
            raise GputraceError(f"There is nothing to export. {self.omissions()}")

    def one_row(self, sql: str) -> tuple:
        return self.connection.execute(sql).fetchall()[0]

    def omissions(self) -> str:
        reasons = "; ".join(f"{jobs:,} {reason}" for reason, jobs in self.left_out)
        total = count_text(sum(jobs for _, jobs in self.left_out), "job")
        return f"Left out {total}: {reasons}." if reasons else f"Left out {total}."

    def notes(self) -> list[str]:
        """What someone who replays the file has to know."""
        (spans,) = self.one_row("select sum(span_count) from chosen_jobs where left_out_because is null")
        notes = [self.omissions()]
        if spans > self.rows:
            notes.append(f"Left out {count_text(spans - self.rows, 'span')} of exported jobs: defective, or no GPU.")
        if self.rows_without_gpu:
            notes.append(f"Rows with 0 GPUs: {self.rows_without_gpu:,}. --gpu-only leaves them out.")
        if len(self.clusters) > 1:
            notes.append(f"The clusters {', '.join(self.clusters)} are merged into one queue. --cluster picks one.")
        return notes


def _source(connection: DuckDBPyConnection, asked: str | None) -> str:
    source = chosen_source(connection, asked)
    has_times = "select 1 from marts.jobs where source = ? and coalesce(submitted_at, started_at) is not null limit 1"
    if not connection.execute(has_times, [source]).fetchall():
        raise UsageError(
            f"{source} cannot be replayed, because it has no arrival times with dates. `gputrace export parquet` "
            "writes its tables."
        )
    return source
