"""Runs a planned build as a Dagster job in this process, so that it shows in the UI's run history."""

import logging
from collections.abc import Mapping

import dagster as dg

from gputrace.build.steps import Build
from gputrace.defs import automation, partitions
from gputrace.defs.instance import dagster_home, fail_dead_runs, keeping_event_logs_open, process_tags
from gputrace.defs.raw import raw_assets
from gputrace.defs.resource import COMMAND_LINE_JOB, StepFailure
from gputrace.defs.specs import REPORT, Specs
from gputrace.defs.warehouse import model_assets, warehouse
from gputrace.home.catalog import Catalog
from gputrace.ingest.source import Task
from gputrace.sources import all_sources


def run_build(build: Build, tasks: Mapping[str, list[Task]]) -> None:
    """Run a build that loads `tasks`, which are keyed by source."""
    before, loading = Catalog.load(build.home), [name for name, own in tasks.items() if own]
    with build.recording_failure():
        specs = Specs(build.project)
    raw = {source.name: raw_assets(specs, source, tasks) for source in all_sources()}
    # If the project is unchanged, only the sources being loaded are rebuilt. Otherwise any source may be.
    is_load_only = before.project == build.project.fingerprint and not build.settings.full_refresh
    with_studies = build.pending().wants_studies
    sources = [*loading, *(partition.source for partition in build.pending().loads)]
    if with_studies or not is_load_only:
        sources += build.catalog().sources
    job = dg.define_asset_job(
        COMMAND_LINE_JOB,
        automation.selection(specs, sources, [raw[name][0] for name in loading], with_studies=with_studies),
    )
    console = logging.getLogger("gputrace.dagster")
    console.setLevel(logging.ERROR)  # the build log has the progress lines and warnings already
    definitions = dg.Definitions(
        assets=[*(step for steps in raw.values() for step in steps), *specs.virtual, model_assets(specs), warehouse],
        jobs=[job],
        resources={"build": dg.ResourceDefinition.hardcoded_resource(build)},
        loggers={"console": dg.LoggerDefinition(lambda _: console)},
    )
    with (
        dg.DagsterInstance.from_config(str(dagster_home(build.home))) as instance,
        keeping_event_logs_open(instance, build.run_id),
    ):
        fail_dead_runs(instance)
        try:
            definitions.resolve_job_def(COMMAND_LINE_JOB).execute_in_process(
                {"loggers": {"console": {}}}, instance=instance, run_id=build.run_id, tags=process_tags(build.run_id)
            )
        except StepFailure as failure:
            raise failure.error from None
        except dg.DagsterExecutionInterruptedError:
            raise KeyboardInterrupt from None
        for source in all_sources():
            if source.name in before.sources and not build.catalog().of(source.name):
                instance.wipe_assets([REPORT])  # removing a source deletes the report
                partitions.unlist(instance, build.home, source, partitions.stored_keys(source, before.of(source.name)))
