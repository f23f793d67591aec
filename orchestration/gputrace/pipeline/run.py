"""Runs a planned build as a Dagster job in this process, so that it shows in the UI's run history."""

import atexit
import gc
import logging
import os

from gputrace.errors import GputraceError
from gputrace.pipeline.build import Build
from gputrace.pipeline.instance import PROCESS_TAG, dagster_home, fail_dead_runs
from gputrace.sources import get_source


def run_build(build: Build) -> None:
    # Importing the libraries makes millions of objects that never die; collecting among them costs seconds.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    import dagster as dg

    from gputrace.pipeline.assets.models import model_assets, model_nodes, warehouse_asset
    from gputrace.pipeline.assets.raw import raw_assets, register_partitions
    from gputrace.pipeline.event_log import kept_open
    from gputrace.warehouse.graph import load_graph

    build.is_planned = True
    with build.recording_failure():
        graph = load_graph()
        loading = [name for name, tasks in build.tasks.items() if tasks]
        # With changed models any source may be rebuilt; else only the ones being loaded are.
        is_load_only = loading and build.catalog.project == build.project and not build.settings.full_refresh
        touched = loading if is_load_only else [*loading, *build.catalog.sources]
        nodes = [node for node in model_nodes(graph) if node.owner in (None, *touched)]
        assets = [raw_assets(graph, get_source(name))[0] for name in loading]
        assets += [model_assets(graph, nodes), warehouse_asset(nodes)]
        definitions = dg.Definitions(
            assets=assets,
            jobs=[dg.define_asset_job("command_line_build", selection=assets)],
            resources={"build": dg.ResourceDefinition.hardcoded_resource(build), "io_manager": dg.mem_io_manager},
            loggers={"console": dg.LoggerDefinition(lambda _: logging.getLogger("gputrace.dagster"))},
        )
        with (
            dg.DagsterInstance.from_config(str(dagster_home(build.home))) as instance,
            kept_open(instance.event_log_storage),
        ):
            fail_dead_runs(instance)
            for source in map(get_source, build.removed):
                register_partitions(instance, source, [])
            job = definitions.resolve_job_def("command_line_build")
            result = job.execute_in_process(
                {"loggers": {"console": {}}},
                instance=instance,
                raise_on_error=False,
                tags={PROCESS_TAG: str(os.getpid())},
            )
        if not result.success and build.error is None:
            failures = [event.step_failure_data.error for event in result.all_events if event.is_step_failure]
            raise GputraceError(f"The run failed: {failures[0].to_string() if failures else 'it was interrupted.'}")
    if build.error is not None:
        raise build.error if isinstance(build.error, Exception) else KeyboardInterrupt
