"""The commands that look after a home."""

import shutil
import sys
from dataclasses import replace
from typing import Annotated

import typer

from gputrace.cli.building import run_planned
from gputrace.cli.options import HomeOption, YesOption, confirmer
from gputrace.errors import UsageError
from gputrace.home.layout import Home, disk_use
from gputrace.pipeline.build import Build
from gputrace.pipeline.instance import Automation
from gputrace.pipeline.load import Settings
from gputrace.progress import say, size_text
from gputrace.sources import get_source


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
    from gputrace.pipeline.ui import serve

    located = Home.locate(home)
    saved = Automation.load(located)
    serve(located, port, replace(saved, cron=cron or saved.cron, inbox_seconds=inbox_seconds or saved.inbox_seconds))


def remove(
    source: Annotated[str, typer.Argument(help="The source to remove.")],
    yes: YesOption = False,
    home: HomeOption = None,
) -> None:
    """Delete one source from the lake and the warehouse."""
    chosen = get_source(source.lower())
    with Build.open(Home.locate(home), Settings()) as build:
        if chosen.name not in build.catalog.sources:
            raise UsageError(f"{build.home.root} holds no {chosen.name}. `gputrace status` lists what it holds.")
        if not chosen.has_publisher:
            confirmer(yes)(f"The lake may be the only copy of your {chosen.name} data. Delete it?")
        elif sys.stdin and sys.stdin.isatty():
            confirmer(yes)(f"Delete {chosen.name} ({size_text(disk_use(build.home.lake / chosen.name))} in the lake)?")
        build.remove(chosen.name)
        run_planned(build)
        say(f"Removed {chosen.name}.")


def clean(home: HomeOption = None) -> None:
    """Delete downloads, and loads that were never published. The warehouse and its lake stay."""
    with Build.open(Home.locate(home), Settings()) as build:
        unwanted = [*build.home.downloaded_files(), *build.catalog.unpublished_folders(build.home)]
        freed = sum(map(disk_use, unwanted))
        for path in unwanted:
            shutil.rmtree(path) if path.is_dir() else path.unlink()
    say(f"Freed {size_text(freed)}.")
