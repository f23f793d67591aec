"""The commands that load data."""

import time
from pathlib import Path
from typing import Annotated, Any

import typer

from gputrace.cli.options import HomeOption, YesOption, confirmer, home_flag
from gputrace.errors import GputraceError, UsageError, explain
from gputrace.home.budget import DEFAULT_MEMORY, Budget
from gputrace.home.layout import Home
from gputrace.ingest.source import OPTIONS, Request
from gputrace.pipeline.build import Build
from gputrace.pipeline.load import Settings
from gputrace.progress import count_text, say, size_text
from gputrace.reports.site import failure_page, write_site
from gputrace.sources import all_sources, get_source, source_names

FIRST_QUERY = "select source, status, count(*) as jobs from marts.jobs group by all order by all"


def _source_option(name: str) -> Any:
    return typer.Option(f"--{name.replace('_', '-')}", help=OPTIONS[name][1], rich_help_panel="For one source")


def build(
    source: Annotated[
        str | None, typer.Argument(help=f"One of {', '.join(source_names())}. Without it, refresh what the home holds.")
    ] = None,
    origin: Annotated[
        str | None,
        typer.Option(
            "--from", metavar="PATH_OR_URL", help="An archive, folder, file or URL.", show_default="the publisher"
        ),
    ] = None,
    cluster: Annotated[str | None, _source_option("cluster")] = None,
    days: Annotated[str | None, _source_option("days")] = None,
    no_summary: Annotated[bool, _source_option("no_summary")] = False,
    shards: Annotated[str | None, _source_option("shards")] = None,
    labelled: Annotated[bool, _source_option("labelled")] = False,
    node_data: Annotated[bool, _source_option("node_data")] = False,
    timezone: Annotated[str | None, _source_option("timezone")] = None,
    capacity: Annotated[str | None, _source_option("capacity")] = None,
    gpu_logs: Annotated[str | None, _source_option("gpu_logs")] = None,
    hash_users: Annotated[bool, _source_option("hash_users")] = False,
    max_rejects: Annotated[
        float, typer.Option(min=0, max=100, help="Percent of a table's rows that may be rejected.")
    ] = 1,
    memory: Annotated[
        str, typer.Option(help="The memory to stay within. More of it allows more threads.")
    ] = DEFAULT_MEMORY,
    full_refresh: Annotated[bool, typer.Option("--full-refresh", help="Rebuild every model from the lake.")] = False,
    lake_only: Annotated[bool, typer.Option("--lake-only", help="Refresh without looking at the origins.")] = False,
    dask: Annotated[
        str | None, typer.Option(metavar="tcp://HOST:PORT", help="Read partitions on a Dask cluster.")
    ] = None,
    yes: YesOption = False,
    home: HomeOption = None,
) -> None:
    """Ingest a source, check it, transform it, check again and publish the warehouse."""
    given = locals()
    request = Request.typed(origin, {name: given[name] for name in OPTIONS})
    if source is None and (request.origin or request.options):
        raise UsageError(f"Name the source to load: gputrace build {'|'.join(source_names())} ...")
    if source and lake_only:
        raise UsageError("--lake-only is for a refresh. Leave out the source.")
    name = source and get_source(source.lower()).name
    with Build.open(Home.locate(home), Settings(Budget.parse(memory), max_rejects, full_refresh, dask)) as opened:
        if not name and not opened.catalog.partitions:
            raise UsageError(
                f"{opened.home.root} holds nothing to refresh. Try `gputrace build helios` or `gputrace demo`."
            )
        try:
            if name:
                opened.add(name, request, confirmer(yes))
            elif not lake_only:
                for held in opened.catalog.sources:
                    opened.add_refresh(held)
            run_planned(opened)
        except UsageError:
            raise
        except Exception as error:
            cure = "" if name or lake_only else "\n`gputrace build --lake-only` refreshes without reading the origins."
            raise GputraceError(explain(error) + cure + failure_note(opened.home)) from error
        _suggest(opened)


def demo(
    home: Annotated[Path, typer.Option(help="A folder for the demo alone.")] = Path("data/demo"),
    scale: Annotated[float, typer.Option(min=0.01, help="How much data to generate.")] = 1,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same data.")] = 0,
) -> None:
    """Generate small synthetic traces in the publishers' formats and build them, offline."""
    with Build.open(Home.locate(home), Settings()) as opened:
        opened.refuse_mixing(synthetic=True)
        say("Generating synthetic traces. They have the real formats and traps, and none of the real rows.")
        for source in all_sources():
            opened.add_sample(source.name, source.write_sample(opened.home.root / "samples", scale, seed))
        run_planned(opened)
        index = write_site(opened.home)
        _suggest(opened)
    say("Open the report in a browser:")
    print(index)


def run_planned(build: Build) -> None:
    if not build.has_work():
        build.note_nothing_to_do()
        say("Nothing to do: the warehouse is up to date.")
        return
    from gputrace.pipeline.run import run_build
    from gputrace.warehouse.connection import open_published

    run_build(build)
    label = "SYNTHETIC warehouse" if build.catalog.is_synthetic(build.home) else "warehouse"
    seconds = time.monotonic() - build.started
    say(
        f"Published the {label} in {seconds:.0f} s: {build.home.warehouse} ({size_text(build.catalog.warehouse_bytes)})"
    )
    with open_published(build.home) as connection:
        sources = (
            "select source, jobs, held_gpu_hours from audit.builds qualify build_number = max(build_number) over ()"
        )
        for source, jobs, gpu_hours in sorted(connection.execute(sources).fetchall()):
            held = f", {gpu_hours:,.0f} GPU-hours" if gpu_hours else ""
            say(f"  {source}: {count_text(jobs, 'job') if jobs else 'no job records'}{held}")
        checks = "select count(*) filter (status = 'pass'), count(*) filter (status = 'warn') from audit.check_results"
        passed, warned = connection.execute(checks).fetchall()[0]
    say(f"  checks: {passed:,} pass, {warned:,} warn")


def failure_note(home: Home) -> str:
    kept = "The published warehouse is unchanged." if home.warehouse.exists() else "Nothing was published."
    page = failure_page(home)
    return f"\n{kept} The log is {home.logs / 'build.log'}" + (f"\nThe quality page is {page}" if page else "")


def _suggest(build: Build) -> None:
    if build.is_published or build.home.is_synthetic:
        flag = home_flag(build.home)
        say(f'Next:\n  gputrace query{flag} "{FIRST_QUERY}"\n  gputrace status{flag}\n  gputrace report{flag}')
