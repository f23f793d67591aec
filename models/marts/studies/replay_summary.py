from typing import Any

from gputrace.studies import tables


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="incremental")
    # The study reads these through the session.
    dbt.ref("jobs")
    dbt.ref("job_spans")
    dbt.ref("job_requests")
    dbt.ref("placements")
    dbt.ref("machines")
    dbt.ref("scheduler_settings")
    dbt.ref("account_shares")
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
        median_wait_s="double",
        p99_wait_s="double",
        recorded_p99_wait_s="double",
        wait_rank_correlation="double",
        mean_slowdown="double",
        p99_slowdown="double",
        user_fairness="double",
        utilisation_pct="double",
        preemptions="bigint",
        warm_jobs="bigint",
        left_out_gpu_hours="double",
        covered_hours="bigint",
        uncovered_jobs="bigint",
    )
