from typing import Any

from gputrace.studies import tables


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="incremental")
    # The study reads these through the session.
    dbt.ref("jobs")
    dbt.ref("hourly_cluster_usage")
    dbt.ref("job_predictions")
    return tables.for_each_cluster(
        session,
        tables.prediction_scores,
        predictor="varchar",
        jobs="bigint",
        rank_correlation="double",
        gpu_time_rank_correlation="double",
        within_2x_fraction="double",
        size_rank_correlation="double",
        fallback_jobs="bigint",
        covered_hours="bigint",
    )
