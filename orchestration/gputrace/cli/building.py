"""The commands that load data."""

import atexit
import gc
import inspect
import shlex
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path
from typing import Annotated, Any

import typer

from gputrace.build.load import Settings
from gputrace.build.repair import survey
from gputrace.build.steps import Build
from gputrace.build.waiting import describe_waiting, find_waiting
from gputrace.cli.options import HomeOption, YesOption, confirmer, home_flag, locate
from gputrace.errors import GputraceError, UsageError, explain
from gputrace.files.checksums import describe_damage
from gputrace.home.budget import DEFAULT_MEMORY, Budget
from gputrace.home.catalog import Catalog
from gputrace.home.last_build import last_build
from gputrace.home.layout import Home
from gputrace.home.ownership import check_can_be_home, is_home
from gputrace.home.pulls import repeated_pulls
from gputrace.ingest.source import Option, Task
from gputrace.progress import count_text, say, size_text, warn
from gputrace.reports.site import failure_page, keeping_status_pages_true, write_site
from gputrace.sources import all_sources, get_source, source_names

FIRST_QUERY = "select source, status, count(*) as jobs from marts.jobs group by all order by all"


def build(
    source: Annotated[
        str | None, typer.Argument(help=f"One of {', '.join(source_names())}. Without it, refresh what the home holds.")
    ] = None,
    origin: Annotated[
        str | None,
        typer.Option(
            "--from",
            metavar="PATH_OR_URL",
            help="An archive, folder, file or URL. For slurm, - is standard input.",
            show_default="the publisher",
        ),
    ] = None,
    max_rejects: Annotated[
        float, typer.Option(min=0, max=100, help="Percent of a table's rows that may be rejected.")
    ] = 1,
    memory: Annotated[
        str, typer.Option(help="The memory to stay within. More of it allows more threads.")
    ] = DEFAULT_MEMORY,
    full_refresh: Annotated[bool, typer.Option("--full-refresh", help="Rebuild every model from the lake.")] = False,
    lake_only: Annotated[bool, typer.Option("--lake-only", help="Refresh without the origins and pulls.")] = False,
    studies: Annotated[
        bool, typer.Option("--studies", help="Also predict, replay and forecast, into the marts. It can take minutes.")
    ] = False,
    dask: Annotated[
        str | None, typer.Option(metavar="tcp://HOST:PORT", help="Read partitions on a Dask cluster.")
    ] = None,
    yes: YesOption = False,
    home: HomeOption = None,
    **options: Any,
) -> None:
    """Ingest a source, check it, transform it, check again and publish the warehouse."""
    if source is None and (origin is not None or any(value not in (None, False) for value in options.values())):
        raise UsageError(f"Name the source to load: gputrace build {'|'.join(source_names())} ...")
    if source and lake_only:
        raise UsageError("--lake-only is for a refresh. Leave out the source.")
    chosen = get_source(source.lower()) if source else None
    request = chosen and chosen.request(origin, options)
    command = f"cd {shlex.quote(str(Path.cwd()))} && {shlex.join(['gputrace', *sys.argv[1:]])}"
    located, settings = locate(home), Settings(Budget.parse(memory), max_rejects, full_refresh, dask, command)
    if home is None and located.root != Path("data").resolve():  # another shell may lack $GPUTRACE_HOME
        settings = replace(settings, command=f"{command} --home {shlex.quote(str(located.root))}")
    if not chosen and not _has_something_to_refresh(located):
        raise UsageError(f"{located.root} holds nothing to refresh. Try `gputrace build genai` or `gputrace demo`.")
    tasks: dict[str, list[Task]] = {}
    try:
        with opened_build(located, settings) as opened:
            if chosen and request:
                tasks = {chosen.name: opened.plan(chosen.name, request, confirmer(yes))}
            else:
                tasks = {held: opened.plan_refresh(held) for held in opened.refreshed_sources() if not lake_only}
            if studies:
                opened.request_studies()
            run_planned(opened, tasks)
            damage = opened.damage()
    except (UsageError, typer.Abort):
        raise
    except Exception as error:
        is_of_input = not chosen and any(tasks.values())
        cure = "\n`gputrace build --lake-only` refreshes without reading the origins." * is_of_input
        raise GputraceError(explain(error) + cure + failure_note(located)) from error
    # Damage in a source that was not asked for is no failure of this command.
    if any(not chosen or item.partition.source == chosen.name for item in damage):
        raise GputraceError(
            f"{describe_damage(located, damage)}\nThe warehouse keeps what was built before the damage."
        )
    if damage:
        warn(describe_damage(located, damage))
    _suggest(opened)


def _has_something_to_refresh(home: Home) -> bool:
    if not is_home(home):
        return False
    if home.warehouse.exists() or repeated_pulls(home):
        return True
    catalog = survey(home).catalog
    return bool(catalog.partitions or find_waiting(home, catalog))


def add_source_options() -> None:
    """Give `build` a flag for each option of each source. Sources that use one name share its flag."""
    signature = inspect.signature(build)
    fixed = [parameter for parameter in signature.parameters.values() if parameter.name != "options"]
    by_name: dict[str, dict[str, Option]] = {}
    for source in all_sources():
        for option in source.options:
            if option.name in ("from", *signature.parameters):
                warn(f"{source.name}: its option {option.flag} is left out, because `build` has one of that name.")
            else:
                by_name.setdefault(option.name, {})[source.name] = option
    for name, uses in by_name.items():
        first = next(iter(uses.values()))
        helps = dict.fromkeys(option.help for option in uses.values())
        text = " ".join(f"{', '.join(s for s, o in uses.items() if o.help == said)}: {said}" for said in helps)
        flag = typer.Option(first.flag, help=text, rich_help_panel="For one source")
        kind, default = (bool, False) if first.type is bool else (first.type | None, None)
        fixed.append(
            inspect.Parameter(name, inspect.Parameter.KEYWORD_ONLY, default=default, annotation=Annotated[kind, flag])
        )
    build.__signature__ = signature.replace(parameters=fixed)  # type: ignore[attr-defined]


def demo(
    home: Annotated[Path, typer.Option(help="A folder for the demo alone.")] = Path("data/demo"),
    scale: Annotated[float, typer.Option(min=0.01, help="How much data to generate.")] = 1,
    seed: Annotated[int, typer.Option(min=0, help="The same seed gives the same data.")] = 0,
    every_source: Annotated[bool, typer.Option("--all", help="Generate every source, which takes longer.")] = False,
) -> None:
    """Generate small synthetic traces in the publishers' formats and build them, offline."""
    check_can_be_home(located := locate(home), ["samples"])
    with opened_build(located, Settings()) as opened:
        opened.check_not_mixed(synthetic=True)
        say("Generating synthetic traces. They have the real formats and traps, and none of the real rows.")
        chosen = [s for s in all_sources() if every_source or s.is_in_demo or s.name in opened.catalog().sources]
        samples = {s.name: s.write_sample(opened.home.root / "samples", scale, seed) for s in chosen}
        opened.request_studies()
        run_planned(opened, {name: opened.plan_sample(name, requests) for name, requests in samples.items()})
        index = write_site(opened.home)
        _suggest(opened)
    say("Open the report in a browser:")
    print(index)


@contextmanager
def opened_build(home: Home, settings: Settings) -> Iterator[Build]:
    with Build.open(home, settings) as opened, keeping_status_pages_true(home):
        yield opened


def run_planned(build: Build, tasks: dict[str, list[Task]]) -> None:
    before = last_build(build.home)
    try:
        if any(tasks.values()) or build.has_work():
            _run(build, tasks)
        else:
            build.publish()
    except Exception:
        if last_build(build.home) != before:
            raise
        with build.recording_failure():  # no step has recorded it, as when Dagster's own files meet a full disk
            raise
    waiting = describe_waiting(build.home, Catalog.load(build.home))
    if build.has_published():
        _summarise(build, [name for name, own in tasks.items() if own])
    elif waiting:
        say("Nothing to do: all that can be published is published.")
    elif not build.damage():
        say("Nothing to do: the warehouse is up to date.")
    for line in waiting:
        warn(line)


def _run(build: Build, tasks: dict[str, list[Task]]) -> None:
    from gputrace.checks.gx_process import gx_started

    # Importing the libraries makes millions of objects that never die; collecting among them costs seconds.
    gc.set_threshold(200_000, 50, 100)
    atexit.register(gc.freeze)
    # Importing Dagster leaves the disk and the other cores idle.
    build.start_copy()
    with gx_started(build.settings.budget):
        from gputrace.defs.run import run_build

        run_build(build, tasks)


def _summarise(build: Build, loaded: list[str]) -> None:
    from gputrace.reports.attribution import describe_attribution
    from gputrace.reports.model_warnings import describe_model_warnings
    from gputrace.warehouse.connection import open_published

    catalog = build.catalog()
    label = "SYNTHETIC warehouse" if catalog.is_synthetic(build.home) else "warehouse"
    seconds = time.monotonic() - build.started
    say(f"Published the {label} in {seconds:.0f} s: {build.home.warehouse} ({size_text(catalog.warehouse_bytes)})")
    with open_published(build.home) as connection:
        sources = (
            "select source, jobs, held_gpu_hours from audit.builds qualify build_number = max(build_number) over ()"
        )
        for source, jobs, gpu_hours in sorted(connection.execute(sources).fetchall()):
            held = f", {count_text(round(gpu_hours), 'GPU-hour')}" if gpu_hours else ""
            say(f"  {source}: {count_text(jobs, 'job') if jobs else 'no job records'}{held}")
            if gpu_hours and (caveat := get_source(source).caveat):
                say(f"    {caveat}")
        for line in describe_attribution(connection, loaded):
            say(f"  {line}")
        for line in describe_model_warnings(
            connection, [n for n in catalog.sources if not get_source(n).has_publisher]
        ):
            warn(line)
        checks = "select count(*) filter (status = 'pass'), count(*) filter (status = 'warn') from audit.check_results"
        passed, warned = connection.execute(checks).fetchall()[0]
    say(f"  checks: {passed:,} pass, {warned:,} warn")


def failure_note(home: Home) -> str:
    if not is_home(home):
        return ""
    kept = "The published warehouse is unchanged." if home.warehouse.exists() else "Nothing was published."
    page = failure_page(home)
    return f"\n{kept} The log is {home.logs / 'build.log'}" + (f"\nThe quality page is {page}" if page else "")


def _suggest(build: Build) -> None:
    if build.has_published() or build.home.is_synthetic:
        flag = home_flag(build.home)
        say(f'Next:\n  gputrace query{flag} "{FIRST_QUERY}"\n  gputrace status{flag}\n  gputrace report{flag}')
