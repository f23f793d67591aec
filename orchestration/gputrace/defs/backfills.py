"""Keeps a backfill from failing for tables that the home does not hold.

"Materialize all" in the lineage view is a backfill of every asset, and Dagster fails a backfill that leaves any of its
targets unmaterialized, even when all its runs succeed. Dagster has no setting for that, so the target is narrowed.
"""

from typing import Any

import dagster as dg


def active_backfills(instance: dg.DagsterInstance) -> list[Any]:
    return [backfill for backfill in instance.get_backfills(limit=20) if not backfill.backfill_end_timestamp]


def narrow_targets(instance: dg.DagsterInstance) -> None:
    """Once all of a backfill's runs have succeeded, remove the targets that they did not materialize."""
    for backfill in active_backfills(instance):
        runs, data = instance.get_runs(dg.RunsFilter.for_backfill(backfill.backfill_id)), backfill.asset_backfill_data
        if not data or not runs or backfill.submitting_run_requests or not all(run.is_success for run in runs):
            continue
        logs = (e for run in runs for e in instance.all_logs(run.run_id, dg.DagsterEventType.ASSET_MATERIALIZATION))
        done = {(entry.asset_materialization.asset_key, entry.asset_materialization.partition) for entry in logs}
        asked = data.requested_subset
        # Keep a partition that no table materialized, so that the backfill still fails for it.
        found = {partition for _, partition in done}
        absent = asked._replace(
            non_partitioned_asset_keys={key for key in asked.non_partitioned_asset_keys if (key, None) not in done},
            partitions_subsets_by_asset_key={
                key: subset.empty_subset().with_partition_keys(
                    [part for part in subset.get_partition_keys() if part in found and (key, part) not in done]
                )
                for key, subset in asked.partitions_subsets_by_asset_key.items()
            },
        )
        if not absent.is_empty:
            narrowed = data._replace(target_subset=data.target_subset - absent, requested_subset=asked - absent)
            instance.update_backfill(backfill._replace(asset_backfill_data=narrowed))
