"""Makes the asset graph equal the published warehouse again, once no run is active.

Dagster shows each asset as its latest run left it. A run that fails or is terminated publishes nothing, so that
would be a draft that no longer exists, or a failure of a table that is intact. The runs keep their own events.
"""

import time
from collections.abc import Mapping
from contextlib import suppress
from datetime import UTC, datetime, timedelta
from functools import cache
from typing import Any

import dagster as dg

from gputrace.checks.wording import without_canceller
from gputrace.defs.backfills import active_backfills
from gputrace.defs.published import Published, Table
from gputrace.defs.reporter import VERSION_TAG
from gputrace.defs.specs import Specs
from gputrace.errors import GputraceError
from gputrace.home.catalog import Catalog
from gputrace.home.last_build import last_build
from gputrace.home.layout import Home
from gputrace.home.locks import locked
from gputrace.project import fingerprint
from gputrace.reports.site import report_state
from gputrace.warehouse.connection import open_published

LAST_BUILD = dg.AssetCheckKey(dg.AssetKey("last_build"), "last_build_succeeded")
# A run that died on another host looks unfinished for ever, so an older one is no longer waited for.
PATIENCE = timedelta(hours=12)
UNFINISHED = [status for status in dg.DagsterRunStatus if status.name not in ("SUCCESS", "FAILURE", "CANCELED")]


class HomeIsBusy(GputraceError):
    """A build holds the home's lock."""


def last_build_asset(home: Home) -> list[Any]:
    """The other assets show the published warehouse, so this one shows that a later build failed."""

    @dg.asset_check(asset=LAST_BUILD.asset_key, name=LAST_BUILD.name, description="Fails if the last build did.")
    def last_build_succeeded() -> dg.AssetCheckResult:
        return dg.AssetCheckResult(**_last_build_outcome(home))

    about = (
        "How the last build ended. The other assets show the published warehouse, which a failed build leaves alone."
    )
    return [dg.AssetSpec(LAST_BUILD.asset_key, description=about, group_name="inbox"), last_build_succeeded]


def restate(instance: dg.DagsterInstance, specs: Specs, assets: list[Any], seen: str | None) -> str | None:
    """Return a mark of the state that the graph now shows. If that is `seen` already, nothing is compared."""
    home = specs.project.home
    active = dg.RunsFilter(statuses=UNFINISHED, created_after=datetime.now(UTC) - PATIENCE)
    if instance.get_runs(active, limit=1) or active_backfills(instance) or _state(instance, specs) == seen:
        return seen
    with suppress(HomeIsBusy), locked(home.root / ".lock", if_taken=HomeIsBusy()):
        seen, graph = _state(instance, specs), Graph(instance, assets)
        if home.warehouse.exists():
            with open_published(home) as connection:
                published = Published(specs, Catalog.load(home), connection)
                graph.show(list(published.tables()), dict(published.checks()))
        else:
            graph.show([], {})
        shown = _evaluation(instance.get_latest_asset_check_evaluation_record(LAST_BUILD))
        outcome = _last_build_outcome(home)
        if last_build(home) and not (shown and shown.description == outcome["description"]):
            _report_check(instance, LAST_BUILD, outcome)
    return seen


class Graph:
    """What Dagster's UI shows of the assets that builds make, and of their checks."""

    def __init__(self, instance: dg.DagsterInstance, assets: list[dg.AssetsDefinition]) -> None:
        self.instance = instance
        self.specs = {spec.key: spec for definition in assets for spec in definition.specs}
        self.check_keys = [key for definition in assets for key in definition.check_keys]
        self.run = cache(instance.get_run_record_by_id)

    def show(self, tables: list[Table], checks: Mapping[dg.AssetCheckKey, dict[str, Any]]) -> None:
        tables = [table for table in tables if table.key in self.specs]
        self._wipe_unpublished(tables, {key.asset_key for key in checks})
        executions = self._executions()
        # A check's result cannot be taken back, but it no longer shows once its asset has a later materialization.
        outdated = {key.asset_key for key in executions.keys() - checks.keys() if self._shows(key, executions[key])}
        restated = [table for table in tables if table.key in outdated or not self._is_shown(table)]
        for table in restated:
            tags = {VERSION_TAG: table.version} if table.version else None
            self.instance.report_runless_asset_event(
                dg.AssetMaterialization(table.key, metadata=table.describe(), partition=table.partition, tags=tags)
            )
        if restated:
            time.sleep(1)  # Dagster keeps a check's time in whole seconds, and it must be later than its asset's
        for key in (key for key in self.check_keys if key in checks):
            found = executions.get(key)
            is_same = (result := _evaluation(found)) and result.passed == checks[key]["passed"]
            if not (found and is_same and self._stands(found.run_id) and self._shows(key, found)):
                _report_check(self.instance, key, checks[key])

    def _wipe_unpublished(self, tables: list[Table], checked: set[dg.AssetKey]) -> None:
        """Dagster cannot wipe one partition, so an asset with an unpublished one is wiped whole and then restated."""
        present = {(table.key, table.partition) for table in tables}
        keys = {key for key, _ in present}
        wiped = {
            key.asset_key
            for key, execution in self._executions().items()
            if key.asset_key not in keys | checked and self._shows(key, execution)
        }
        for key, spec in self.specs.items():
            if spec.partitions_def:
                listed = self.instance.get_dynamic_partitions(spec.partitions_def.name)
                statuses = self.instance.get_status_by_partition(key, listed, spec.partitions_def) or {}
                if any(status and (key, part) not in present for part, status in statuses.items()):
                    wiped.add(key)
            elif key not in keys and (self._latest(key) or self._failed_run(key)):
                wiped.add(key)
        self.instance.wipe_assets(sorted(wiped))

    def _is_shown(self, table: Table) -> bool:
        latest, failed = self._latest(table.key, table.partition), self._failed_run(table.key, table.partition)
        if not latest or not self._stands(latest.run_id) or (failed and latest.timestamp <= failed.end_time):
            return False
        return table.version in (None, (latest.asset_materialization.tags or {}).get(VERSION_TAG))

    def _shows(self, key: dg.AssetCheckKey, execution: Any) -> bool:
        """True if the graph shows this execution as a result or a failure, which it does for the latest data only."""
        latest, run, evaluation = self._latest(key.asset_key), self.run(execution.run_id), _evaluation(execution)
        if not evaluation and not (run and run.dagster_run.is_failure):
            return False
        if not latest or latest.run_id == execution.run_id != "":
            return True
        if not evaluation:
            materialized_by = self.run(latest.run_id)
            return bool(run and materialized_by and run.create_timestamp > materialized_by.create_timestamp)
        if target := evaluation.target_materialization_data:
            return target.storage_id == latest.storage_id
        return latest.timestamp < execution.create_timestamp

    def _stands(self, run_id: str) -> bool:
        """True for an event of a run that succeeded, or of no run."""
        run = self.run(run_id)
        return not run_id or bool(run and run.dagster_run.is_success)

    def _latest(self, key: dg.AssetKey, partition: str | None = None) -> Any:
        wanted = dg.AssetRecordsFilter(key, asset_partitions=[partition] if partition else None)
        return next(iter(self.instance.fetch_materializations(wanted, limit=1).records), None)

    def _failed_run(self, key: dg.AssetKey, partition: str | None = None) -> Any:
        """The last run that planned to materialize the asset, if it failed."""
        planned = self.instance.get_latest_planned_materialization_info(key, partition)
        run = planned and self.run(planned.run_id)
        return run if run and run.dagster_run.is_failure else None

    def _executions(self) -> Mapping[dg.AssetCheckKey, Any]:
        return self.instance.event_log_storage.get_latest_asset_check_execution_by_key(self.check_keys)


def _evaluation(execution: Any) -> dg.AssetCheckEvaluation | None:
    """None for a check that was only planned."""
    found = execution and execution.evaluation
    return found if isinstance(found, dg.AssetCheckEvaluation) else None


def _state(instance: dg.DagsterInstance, specs: Specs) -> str:
    home, runs = specs.project.home, instance.get_run_records(limit=1, order_by="update_timestamp")
    updates = [(run.dagster_run.run_id, str(run.update_timestamp)) for run in runs]
    built = Catalog.load(home).warehouse_crc, last_build(home), report_state(home)
    return fingerprint(
        updates, instance.get_runs_count(), len(instance.get_asset_keys()), built, specs.project.fingerprint
    )


def _report_check(instance: dg.DagsterInstance, key: dg.AssetCheckKey, outcome: dict[str, Any]) -> None:
    instance.report_runless_asset_event(
        dg.AssetCheckEvaluation(asset_key=key.asset_key, check_name=key.name, **outcome)
    )


def _last_build_outcome(home: Home) -> dict[str, Any]:
    last = last_build(home)
    if not last:
        return {"passed": True, "description": "Nothing has been built."}
    if last.get("status") != "failed":
        return {"passed": True, "description": "The last build that ran to its end succeeded."}
    failed = f"The build of {last['finished_at']} UTC failed and published nothing."
    return {"passed": False, "description": without_canceller(f"{failed} {last['error']}")}
