"""What the Dagster UI and daemon load. Loading needs no data and no network."""

import dagster as dg

from gputrace.home.layout import Home
from gputrace.pipeline.assets import automation
from gputrace.pipeline.assets.models import model_assets, model_nodes, warehouse_asset
from gputrace.pipeline.assets.raw import raw_assets
from gputrace.pipeline.assets.report import report_asset
from gputrace.pipeline.assets.resource import home_resource
from gputrace.pipeline.instance import Automation
from gputrace.sources import all_sources
from gputrace.warehouse.graph import load_graph


def definitions_for(home: Home) -> dg.Definitions:
    graph, settings = load_graph(), Automation.load(home)
    nodes = model_nodes(graph)
    raw = {source.name: raw_assets(graph, source) for source in all_sources()}
    downstream = [model_assets(graph, nodes), warehouse_asset(nodes), report_asset()]
    jobs = automation.jobs({name: assets[0] for name, assets in raw.items()}, downstream)
    return dg.Definitions(
        assets=[*(step for assets in raw.values() for step in assets), *downstream],
        jobs=list(jobs.values()),
        schedules=[automation.nightly_schedule(home, jobs["refresh"], settings)],
        sensors=[automation.inbox_sensor(home, {name: jobs[name] for name in raw}, settings)],
        resources={"build": home_resource(home), "io_manager": dg.mem_io_manager},
        # A run's steps share one draft and one lock.
        executor=dg.in_process_executor,
    )


@dg.definitions
def definitions() -> dg.Definitions:
    return definitions_for(Home.locate())
