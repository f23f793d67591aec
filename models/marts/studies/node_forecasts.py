from typing import Any

from gputrace.studies import tables


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="incremental")
    # The study reads these through the session.
    dbt.ref("jobs")
    dbt.ref("hourly_cluster_usage")
    dbt.ref("node_demand")
    return tables.for_each_cluster(
        session,
        tables.node_forecasts,
        predictor="varchar",
        step_start="timestamp",
        start_offset_s="double",
        busy_nodes="integer",
        total_nodes="integer",
        forecast_nodes="double",
        forecast_ahead_nodes="double",
        awake_nodes="integer",
        woken_nodes="integer",
        is_fallback="boolean",
    )
