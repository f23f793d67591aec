"""The Dagster resource that locks the home for a run, and the conversion of our errors into step failures."""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

import dagster as dg

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.checks.wording import without_canceller
from gputrace.defs.config import SETTINGS_SCHEMA, logging_field_names, with_field_names
from gputrace.defs.instance import ERROR_TAG, fail_dead_runs, keeping_event_logs_open, process_tags
from gputrace.errors import GputraceError, explain
from gputrace.home.budget import Budget
from gputrace.home.layout import Home
from gputrace.reports.site import keeping_status_pages_true

COMMAND_LINE_JOB = "command_line_build"


def home_resource(home: Home) -> dg.ResourceDefinition:
    """Each run holds the home's lock from start to end, so runs take turns."""

    @dg.resource(config_schema=SETTINGS_SCHEMA, description=f"A build of the home at {home.root}.")
    def build(context: dg.InitResourceContext) -> Iterator[Build]:
        config, run = context.resource_config, context.run
        context.instance.add_run_tags(run.run_id, process_tags(run.run_id))
        with as_failure(context):
            budget = Budget.parse(config["memory"])
        settings = Settings(budget, config["max_rejects"], config["full_refresh"], config.get("dask"))
        with Build.open(Home.locate(home.root), settings, run.run_id, run.root_run_id) as opened:
            fail_dead_runs(context.instance)
            with (
                keeping_status_pages_true(home),
                keeping_event_logs_open(context.instance, run.run_id),
                logging_field_names(),
            ):
                yield opened

    return build


def is_from_command_line(context: dg.AssetExecutionContext) -> bool:
    return context.run.job_name == COMMAND_LINE_JOB


class StepFailure(dg.Failure):
    """Wraps an error so that Dagster shows a message, not a crash. The command line re-raises the original."""

    def __init__(self, error: Exception, *, was_typed: bool) -> None:
        message = without_canceller(explain(error))
        super().__init__(message if was_typed else with_field_names(message), allow_retries=False)
        self.error = error


@contextmanager
def as_failure(context: Any) -> Iterator[None]:
    try:
        yield
    except (GputraceError, OSError) as error:
        failure = StepFailure(error, was_typed=is_from_command_line(context))
        with suppress(Exception):  # the disk may be full
            context.instance.add_run_tags(context.run.run_id, {ERROR_TAG: " ".join(failure.description.split())[:250]})
        raise failure from None
