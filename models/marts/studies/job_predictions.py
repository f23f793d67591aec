from typing import Any

from gputrace.studies import tables


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="incremental")
    # The study reads these through the session.
    dbt.ref("jobs")
    dbt.ref("hourly_cluster_usage")
    return tables.for_each_cluster(
        session,
        tables.job_predictions,
        job_id="varchar",
        job_key="ubigint",
        predictor="varchar",
        submitted_at="timestamp",
        submit_offset_s="double",
        gpus="double",
        run_s="double",
        predicted_run_s="double",
        is_fallback="boolean",
        is_covered="boolean",
    )
