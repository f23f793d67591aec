"""Dagster runs in the test's own process, on the home's own instance."""

from contextlib import contextmanager

import dagster as dg

from gputrace.defs.definitions import definitions_for
from gputrace.defs.instance import dagster_home
from gputrace.home.layout import Home

QUIET = {"loggers": {"console": {"config": {"log_level": "ERROR"}}}}


def run(home, instance, job="__ASSET_JOB", run_config=None, **more):
    return (
        definitions_for(Home(home))
        .resolve_job_def(job)
        .execute_in_process(QUIET | (run_config or {}), instance=instance, raise_on_error=False, **more)
    )


@contextmanager
def instance_of(home):
    with dg.DagsterInstance.from_config(str(dagster_home(Home(home)))) as instance:
        yield instance


def config(step, **values):
    return {"ops": {step: {"config": values}}}


def materialized(instance, run_id):
    """Each event's metadata, by asset, or by asset and partition."""
    found = {}
    for entry in instance.all_logs(run_id, dg.DagsterEventType.ASSET_MATERIALIZATION):
        event, name = entry.asset_materialization, entry.asset_materialization.asset_key.to_user_string()
        found[(name, event.partition) if event.partition else name] = {k: v.value for k, v in event.metadata.items()}
    return found


def checks(instance, run_id):
    """Each evaluation, by asset and check."""
    logs = instance.all_logs(run_id, dg.DagsterEventType.ASSET_CHECK_EVALUATION)
    evaluations = [entry.dagster_event.event_specific_data for entry in logs]
    return {(check.asset_key.to_user_string(), check.check_name): check for check in evaluations}


def failure(result):
    return next(event.step_failure_data.error.message for event in result.all_events if event.is_step_failure)


def schedule_tick(definitions, home):
    """What the nightly schedule would do now."""
    with instance_of(home) as instance:
        return definitions.resolve_schedule_def("nightly_refresh")(dg.build_schedule_context(instance))
