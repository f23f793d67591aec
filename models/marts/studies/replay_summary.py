from typing import Any

from gputrace.studies import tables


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="incremental")
    # The study reads these through the session.
    dbt.ref("jobs")
    dbt.ref("job_predictions")
    dbt.ref("daily_quotas")
    dbt.ref("hourly_cluster_usage")
    dbt.ref("node_demand")
    return tables.for_each_cluster(
        session,
        tables.replay_summary,
        policy="varchar",
        jobs="bigint",
        left_out="bigint",
        mean_completion_s="double",
        mean_wait_s="double",
        queued_jobs="bigint",
        predictor="varchar",
        knows_future="boolean",
        gpus="bigint",
        sized_by="varchar",
        recorded_mean_wait_s="double",
        wait_percentiles_s="double[]",
    )
