from typing import Any

from gputrace.studies import tables


def model(dbt: Any, session: Any) -> Any:
    dbt.config(materialized="incremental")
    # The study reads these through the session.
    dbt.ref("jobs")
    dbt.ref("hourly_cluster_usage")
    dbt.ref("node_demand")
    dbt.ref("node_forecasts")
    return tables.for_each_cluster(
        session,
        tables.sleep_summary,
        predictor="varchar",
        steps="bigint",
        smape_pct="double",
        mean_asleep_nodes="double",
        wakeups_per_day="double",
        mean_woken_nodes="double",
        busy_before_pct="double",
        busy_after_pct="double",
        buffer_nodes="integer",
        node_watts="double",
        saved_kwh="double",
        fallback_steps="bigint",
        covered_hours="bigint",
    )
