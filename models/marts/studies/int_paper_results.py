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
    dbt.ref("node_forecasts")
    return tables.for_each_cluster(session, tables.paper_results, study="varchar", measure="varchar", ours="double")
