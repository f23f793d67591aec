"""The commands that look after a home."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.cli.building import opened_build, run_planned
from gputrace.cli.options import HomeOption, YesOption, confirmer
from gputrace.defs.instance import Automation
from gputrace.errors import UsageError
from gputrace.home.budget import DEFAULT_MEMORY, Budget
from gputrace.home.layout import Home, disk_use
from gputrace.progress import say, size_text
from gputrace.reports.site import delete_site
from gputrace.sources import get_source, source_names


def ui(
    port: Annotated[int, typer.Option(min=1, max=65535, help="The port, on 127.0.0.1.")] = 3000,
    cron: Annotated[
        str | None, typer.Option(help="When to refresh, in UTC. It is remembered.", show_default=Automation.cron)
    ] = None,
    inbox_seconds: Annotated[
        int | None,
        typer.Option(
            min=1,
            help="How long an inbox file must stay unchanged. It is remembered.",
            show_default=str(Automation.inbox_seconds),
        ),
    ] = None,
    home: HomeOption = None,
) -> None:
    """Serve the Dagster UI, with the daemon that runs the nightly refresh and watches the inbox."""
    from gputrace.defs.ui import serve

    located = Home.locate(home)
    saved = Automation.load(located)
    serve(located, port, replace(saved, cron=cron or saved.cron, inbox_seconds=inbox_seconds or saved.inbox_seconds))


def remove(
    source: Annotated[str, typer.Argument(help="The source to remove.")],
    yes: YesOption = False,
    home: HomeOption = None,
) -> None:
    """Delete one source from the lake and the warehouse."""
    name = source.lower()
    with opened_build(Home.locate(home), Settings()) as build:
        if not (held := build.catalog().of(name)):
            get_source(name)
            raise UsageError(f"{build.home.root} holds no {name}. `gputrace status` lists what it holds.")
        # A source whose package is no longer installed can be removed too.
        if name not in source_names() or not get_source(name).has_publisher:
            confirmer(yes)(f"The lake may be the only copy of your {name} data. Delete it?")
        elif sys.stdin and sys.stdin.isatty():
            confirmer(yes)(f"Delete {name} ({size_text(disk_use(build.home.lake / name))} in the lake)?")
        build.drop(held)
        run_planned(build, {})
        delete_site(build.home)  # it shows the source too, and can be written again
        say(f"Removed {name}.")


def dbt(
    arguments: Annotated[list[str], typer.Argument(metavar="ARGS...", help="dbt's own, such as `build -s jobs+`.")],
    memory: Annotated[str, typer.Option(help="The memory to stay within.")] = DEFAULT_MEMORY,
    home: HomeOption = None,
) -> None:
    """Run plain dbt, with the shipped project and your own, on a copy of the warehouse. It never publishes."""
    from gputrace.warehouse.scratch import run_plain_dbt

    run_plain_dbt(Home.locate(home), arguments, Budget.parse(memory))


def clean(home: HomeOption = None) -> None:
    """Delete downloads, unpublished loads and the copy that `dbt` works on. The warehouse and its lake stay."""
    with Build.open(Home.locate(home), Settings()) as build:
        unwanted = [*build.home.downloaded_files(), *build.catalog().unpublished_folders(build.home)]
        unwanted += filter(Path.exists, [build.home.dbt])
        freed = sum(map(disk_use, unwanted))
        for path in unwanted:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    say(f"Freed {size_text(freed)}.")
