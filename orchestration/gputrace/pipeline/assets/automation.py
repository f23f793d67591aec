"""Jobs, the nightly schedule and the inbox sensor."""

import json
from typing import Any

import dagster as dg

from gputrace.errors import GputraceError
from gputrace.home.layout import Home
from gputrace.pipeline import inbox
from gputrace.pipeline.build import Build
from gputrace.pipeline.instance import Automation
from gputrace.pipeline.load import Settings
from gputrace.project import fingerprint


def jobs(raw: dict[str, dg.AssetsDefinition], downstream: list[dg.AssetsDefinition]) -> dict[str, Any]:
    """`refresh`, and one job for each source, by name. `raw` holds the sources' unpartitioned steps."""
    everything = dg.AssetSelection.assets(*downstream)
    found = {
        "refresh": dg.define_asset_job(
            "refresh",
            everything | dg.AssetSelection.assets(*raw.values()),
            description="Bring everything that the home holds up to date. It downloads nothing.",
        )
    }
    for source, assets in raw.items():
        others = everything
        for other in raw.keys() - {source}:
            others -= dg.AssetSelection.tag("source", other)
        description = f"Load {source} from the configured origin, or refresh it, and publish."
        found[source] = dg.define_asset_job(
            f"build_{source}", others | dg.AssetSelection.assets(assets), description=description
        )
    return found


def nightly_schedule(home: Home, job: Any, automation: Automation) -> dg.ScheduleDefinition:
    @dg.schedule(
        job=job,
        cron_schedule=automation.cron,
        execution_timezone="UTC",
        default_status=dg.DefaultScheduleStatus.RUNNING,
    )
    def nightly_refresh() -> dg.RunRequest | dg.SkipReason:
        """Refreshes the home when an input, model or suite has changed. `gputrace ui --cron` sets the time."""
        look = Build(home, Settings())  # only plans, so it needs no lock
        for source in look.catalog.sources:
            look.add_refresh(source)
        return dg.RunRequest() if look.has_work() else dg.SkipReason("Nothing to do: the warehouse is up to date.")

    return nightly_refresh


def inbox_sensor(home: Home, source_jobs: dict[str, Any], automation: Automation) -> dg.SensorDefinition:
    @dg.sensor(
        jobs=list(source_jobs.values()),
        minimum_interval_seconds=automation.inbox_seconds,
        default_status=dg.DefaultSensorStatus.RUNNING,
    )
    def load_inbox(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Loads what is dropped into <home>/inbox/, once it has stopped changing."""
        cursor = json.loads(context.cursor or '{"seen": {}, "handled": {}}')
        seen, requests, notes = inbox.stamps(home), [], []
        handled = {name: stamp for name, stamp in cursor["handled"].items() if seen.get(name) == stamp}
        for name, stamp in seen.items():
            if cursor["seen"].get(name) != stamp or name in handled:
                continue
            handled[name] = stamp
            try:
                source, request = inbox.identify(home.inbox / name)
            except GputraceError as error:
                notes.append(str(error))
                context.log.warning(notes[-1])
                continue
            config = {"ops": {f"ingest_{source}": {"config": {"origin": request.origin, **request.options}}}}
            requests.append(dg.RunRequest(fingerprint(name, stamp), config, job_name=source_jobs[source].name))
        reason = None if requests else " ".join(notes) or "Nothing new has finished copying."
        return dg.SensorResult(requests, reason, cursor=json.dumps({"seen": seen, "handled": handled}))

    return load_inbox
