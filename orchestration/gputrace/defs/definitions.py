"""The definitions that Dagster's UI and daemon load. Loading them needs no data and no network."""

import dagster as dg

from gputrace.defs import automation, freshness
from gputrace.defs.instance import Automation
from gputrace.defs.raw import raw_assets
from gputrace.defs.resource import home_resource
from gputrace.defs.restating import last_build_asset
from gputrace.defs.specs import Specs
from gputrace.defs.warehouse import model_assets, report, warehouse
from gputrace.home.layout import Home
from gputrace.sources import all_sources
from gputrace.warehouse.project import Project


def definitions_for(home: Home) -> dg.Definitions:
    specs, settings = Specs(Project(home)), Automation.load(home)
    raw = {source.name: raw_assets(specs, source, None) for source in all_sources()}
    jobs = automation.jobs(specs, {name: steps[0] for name, steps in raw.items()})
    inbox, inbox_check = automation.inbox_asset(home)
    last_build, last_build_check = last_build_asset(home)
    built = [*(step for steps in raw.values() for step in steps), model_assets(specs), warehouse, report]
    return dg.Definitions(
        assets=[*built, *specs.virtual, inbox, freshness.PULLS_ASSET, last_build],
        asset_checks=[inbox_check, freshness.freshness_check(home), last_build_check],
        jobs=list(jobs.values()),
        schedules=[automation.nightly_schedule(home, jobs["refresh"], settings)],
        sensors=[
            automation.inbox_sensor(home, [jobs[f"build_{name}"] for name in raw], settings),
            automation.tidying_sensor(specs, built),
            freshness.freshness_sensor(home),
        ],
        resources={"build": home_resource(home)},
        # Run all steps in one process, because each new process would spend seconds importing the libraries.
        executor=dg.in_process_executor,
    )


@dg.definitions
def definitions() -> dg.Definitions:
    return definitions_for(Home.locate())
