"""Finds the jobs that an id names."""

from duckdb import DuckDBPyConnection

from gputrace.findings.charts import Row
from gputrace.sources import get_source, source_names
from gputrace.warehouse.connection import records

CHOSEN = "coalesce(source = $2, true) and ($3 is null or lower(cluster) = lower($3)) and coalesce(job_key = $4, true)"
# Alibaba's hourly table has pods that its list of jobs lacks.
ONLY_IN_THE_HOURS = f"""
    select source, min(cluster) as cluster, job_id, job_key from marts.hourly_pod_usage
    where job_id = $1 and {CHOSEN} group by all
"""


def find_jobs(
    connection: DuckDBPyConnection, job_id: str, source: str | None, cluster: str | None, key: int | None
) -> list[Row]:
    """Return rows of marts.jobs. If no job has the id, it may be another name that a source has for one."""
    loaded = [name for (name,) in connection.execute("select distinct source from audit.loads").fetchall()]
    others = [get_source(name).other_job_ids for name in loaded if name in source_names()]
    conditions = ["job_id = $1", *(f"job_key in ({sql})" for sql in others if sql)]
    for condition in conditions:
        sql = f"from marts.jobs where ({condition}) and {CHOSEN} order by source, cluster, submit_offset_s, job_id"
        if found := records(connection, sql, job_id, source, cluster, key):
            return found
    columns = [name for name, *_ in connection.execute("describe marts.jobs").fetchall()]
    return [
        dict.fromkeys(columns) | row for row in records(connection, ONLY_IN_THE_HOURS, job_id, source, cluster, key)
    ]
