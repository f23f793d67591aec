"""Jobs, the nightly schedule and the sensors."""

import json
from datetime import UTC, datetime
from typing import Any

import dagster as dg
import duckdb

from gputrace.build import inbox, plan
from gputrace.build.load import Settings
from gputrace.build.repair import survey
from gputrace.build.steps import Build
from gputrace.build.waiting import find_waiting
from gputrace.defs.backfills import narrow_targets
from gputrace.defs.instance import ERROR_TAG, Automation, fail_dead_runs
from gputrace.defs.partitions import unlist_waiting
from gputrace.defs.restating import PATIENCE, restate
from gputrace.defs.specs import INBOX, REPORT, WAREHOUSE, Specs, asset_key
from gputrace.errors import GputraceError, explain
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.home.pulls import repeated_pulls
from gputrace.project import fingerprint
from gputrace.sources import get_source
from gputrace.warehouse.project import Project

INBOX_CHECK = "every_file_is_loaded"
INBOX_ATTEMPTS = 3  # how many times an inbox entry's load is started if it keeps being interrupted


def selection(
    specs: Specs, sources: list[str], raw: list[dg.AssetsDefinition], *, with_studies: bool = False
) -> dg.AssetSelection:
    """Select the `raw` steps, the warehouse, and the models and checks that are shared or belong to `sources`."""
    nodes = [
        node for node in specs.graph.values() if node.owner in (None, *sources) and (with_studies or not node.is_study)
    ]
    tables = {asset_key(node) for node in nodes}
    foreign = {node.name for node in specs.graph.values() if node.kind == "test"} - {node.name for node in nodes}
    checks = [check.key for check in specs.checks if check.asset_key in tables and check.name not in foreign]
    models = dg.AssetSelection.assets(*(asset_key(node) for node in nodes if node.is_model)).without_checks()
    return models | dg.AssetSelection.checks(*checks) | dg.AssetSelection.assets(*raw, WAREHOUSE)


def jobs(specs: Specs, raw: dict[str, dg.AssetsDefinition]) -> dict[str, Any]:
    """Return `refresh`, `studies` and each source's job, by name. `raw` maps sources to their unpartitioned steps."""
    about = {"refresh": (list(raw), "Bring the home up to date, with its pulls. It downloads no public trace.")}
    about["studies"] = list(raw), "Refresh the home, then predict, replay and forecast for every source with arrivals."
    for name in raw:
        about[f"build_{name}"] = [name], f"Load {name} from the configured `origin`, or refresh it, and publish."
    return {
        job: dg.define_asset_job(
            job,
            selection(specs, sources, [raw[source] for source in sources], with_studies=job == "studies")
            | dg.AssetSelection.assets(REPORT),
            description=description,
        )
        for job, (sources, description) in about.items()
    }


def nightly_schedule(home: Home, job: Any, automation: Automation) -> dg.ScheduleDefinition:
    @dg.schedule(
        job=job,
        cron_schedule=automation.cron,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def nightly_refresh(context: dg.ScheduleEvaluationContext) -> dg.RunRequest | dg.SkipReason:
        """Runs the pulls and applies changed inputs, models and suites. `gputrace ui --cron` sets the time."""
        if _is_refreshing(context.instance):
            return dg.SkipReason("The last scheduled refresh has not finished.")
        # The schedule only checks for work, so it does not lock the home.
        catalog, look = Catalog.load(home), Build(Project(home), Settings(), "schedule", "schedule")
        needs_repair = survey(home).mismatches or look.damage()
        waiting = [load for load in find_waiting(home, catalog) if load.is_usable]
        catalog.partitions |= {load.partition.key: load.partition for load in waiting}
        if (
            needs_repair
            or any(not load.obstacle for load in waiting)
            or repeated_pulls(home)
            or look.has_work()
            or any(plan.plan_refresh(home, catalog, get_source(name)) for name in catalog.sources)
        ):
            return dg.RunRequest()
        return dg.SkipReason("Nothing to do: the warehouse is up to date.")

    return nightly_refresh


def _is_refreshing(instance: dg.DagsterInstance) -> bool:
    """Runs take turns, so a frequent schedule would otherwise pile up processes that wait for the home's lock."""
    recent = dg.RunsFilter(
        tags={"dagster/schedule_name": "nightly_refresh"}, created_after=datetime.now(UTC) - PATIENCE
    )
    return any(not run.is_finished for run in instance.get_runs(recent, limit=1))


def tidying_sensor(specs: Specs, assets: list[dg.AssetsDefinition]) -> dg.SensorDefinition:
    @dg.sensor(minimum_interval_seconds=10, default_status=dg.DefaultSensorStatus.RUNNING)
    def tidy_up(context: dg.SensorEvaluationContext) -> dg.SkipReason:
        """Fails runs whose process has died, and keeps the graph, backfills and partitions true to the warehouse."""
        fail_dead_runs(context.instance)
        narrow_targets(context.instance)
        unlist_waiting(context.instance, specs.project.home)
        try:
            context.update_cursor(restate(context.instance, specs, assets, context.cursor))
        except (GputraceError, duckdb.Error) as error:
            return dg.SkipReason(f"The graph could not be compared with the warehouse: {explain(error)}")
        return dg.SkipReason("This sensor launches no runs.")

    return tidy_up


def inbox_asset(home: Home) -> list[Any]:
    @dg.asset_check(asset=INBOX, name=INBOX_CHECK, description="Warns of files that were refused or failed to load.")
    def every_file_is_loaded() -> dg.AssetCheckResult:
        return dg.AssetCheckResult(**_inbox_outcome(inbox.problems(home)))

    about = "<home>/inbox/. The sensor `load_inbox` loads what is put there."
    return [dg.AssetSpec(INBOX, description=about, group_name="inbox"), every_file_is_loaded]


def inbox_sensor(home: Home, source_jobs: list[Any], automation: Automation) -> dg.SensorDefinition:
    @dg.sensor(
        jobs=source_jobs,
        minimum_interval_seconds=automation.inbox_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def load_inbox(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Loads what is dropped into <home>/inbox/, once it has stopped changing."""
        cursor = {"seen": {}, "refused": {}, "problems": {}} | json.loads(context.cursor or "{}")
        seen, requests, refused = inbox.stamps(home), [], {}
        problems: dict[str, str] = {}
        for name in (name for name, stamp in seen.items() if cursor["seen"].get(name) == stamp):
            entry = fingerprint(name, seen[name])
            run_key, problem = _next_attempt(context.instance, entry)
            if entry in cursor["refused"]:  # the entry is unchanged, so do not scan a large archive again
                problem = refused[entry] = cursor["refused"][entry]
            elif run_key:
                try:
                    source, request = inbox.identify(home.inbox / name)
                    config = {"ops": {f"ingest_{source}": {"config": {"origin": request.origin, **request.options}}}}
                    requests.append(dg.RunRequest(run_key, config, job_name=f"build_{source}"))
                except (GputraceError, OSError) as error:
                    problem = refused[entry] = explain(error)
            if problem:
                problems[name] = problem
        events = []
        if problems != cursor["problems"] or problems != inbox.problems(home):
            inbox.save_problems(home, problems)
            events = [dg.AssetCheckEvaluation(asset_key=INBOX, check_name=INBOX_CHECK, **_inbox_outcome(problems))]
        reason = None if requests else " ".join(problems.values()) or "Nothing new has finished copying."
        cursor = {"seen": seen, "refused": refused, "problems": problems}
        return dg.SensorResult(requests, reason, cursor=json.dumps(cursor), asset_events=events)

    return load_inbox


def _next_attempt(instance: dg.DagsterInstance, entry: str) -> tuple[str | None, str | None]:
    """Return (run key, problem) for an inbox entry: a key if a load should start, a problem if it was given up."""
    for attempt in range(1, INBOX_ATTEMPTS + 1):
        run_key = entry if attempt == 1 else f"{entry}-{attempt}"
        runs = instance.get_runs(dg.RunsFilter(tags={"dagster/run_key": run_key}), limit=1)
        if not runs:
            return run_key, None
        if runs[0].is_success or not runs[0].is_finished:
            return None, None
        if ERROR_TAG in runs[0].tags:
            return None, f"Its load failed: {runs[0].tags[ERROR_TAG]}"
        if runs[0].status == dg.DagsterRunStatus.CANCELED:
            return None, "Its load was terminated. Touch the file to load it again."
    return None, f"Its load was cut off {INBOX_ATTEMPTS} times. Touch the file to load it again."


def _inbox_outcome(problems: dict[str, str]) -> dict[str, Any]:
    description = " ".join(f"{name} is not loaded. {problem}" for name, problem in problems.items())
    return {
        "passed": not problems,
        "severity": dg.AssetCheckSeverity.WARN,
        "description": description or "No file in the inbox has been refused.",
        "metadata": {"files": sorted(problems)},
    }
