"""The resource that gives a run its `Build`, and the run configuration that goes with it."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import dagster as dg

from gputrace.errors import GputraceError, explain
from gputrace.home.budget import DEFAULT_MEMORY, Budget
from gputrace.home.layout import Home
from gputrace.pipeline.build import Build
from gputrace.pipeline.instance import PROCESS_TAG, fail_dead_runs
from gputrace.pipeline.load import Settings

SETTINGS_SCHEMA = {
    "memory": dg.Field(str, default_value=DEFAULT_MEMORY, description="The memory to stay within."),
    "max_rejects": dg.Field(float, default_value=1.0, description="Percent of a table's rows that may be rejected."),
    "full_refresh": dg.Field(bool, default_value=False, description="Rebuild every model from the lake."),
    "dask": dg.Field(str, is_required=False, description="A Dask scheduler, tcp://HOST:PORT, to read partitions on."),
}


def home_resource(home: Home) -> dg.ResourceDefinition:
    """For runs that Dagster launches. Each holds the home's lock from start to end, so runs take turns."""

    @dg.resource(config_schema=SETTINGS_SCHEMA, description=f"A build of the home at {home.root}.")
    def build(context: Any) -> Iterator[Build]:
        config = context.resource_config
        with as_failure():
            budget = Budget.parse(config["memory"])
        settings = Settings(budget, config["max_rejects"], config["full_refresh"], config.get("dask"))
        with Build.open(Home.locate(home.root), settings) as opened:
            fail_dead_runs(context.instance)
            context.instance.add_run_tags(context.run.run_id, {PROCESS_TAG: str(os.getpid())})
            yield opened

    return build


@contextmanager
def as_failure() -> Iterator[None]:
    """Show our errors as a message, not as a crash."""
    try:
        yield
    except (GputraceError, OSError) as error:
        raise dg.Failure(explain(error), allow_retries=False) from None


def publish_if_last(context: Any, build: Build) -> None:
    """A run that stops short of the `warehouse` asset still ends with the same checks and swap."""
    build.finished_steps.add(context.op_def.name)
    if build.finished_steps >= {node.name for node in context.job_def.graph.node_defs} - {"report"}:
        with as_failure():
            build.publish()
