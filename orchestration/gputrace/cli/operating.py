"""The commands that look after a home."""

from dataclasses import replace
from typing import Annotated

import typer

from gputrace.build.clean import unpublished_loads
from gputrace.build.repair import repair
from gputrace.build.waiting import describe_waiting, find_waiting
from gputrace.cli.options import HomeOption, locate
from gputrace.defs.instance import Automation
from gputrace.files.checksums import remove_command
from gputrace.home.budget import DEFAULT_MEMORY, Budget
from gputrace.home.catalog import Catalog, recover
from gputrace.home.layout import delete
from gputrace.home.ownership import check_can_be_home, require_home
from gputrace.progress import say, size_text, warn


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

    located = locate(home)
    check_can_be_home(located)
    saved = Automation.load(located)
    serve(located, port, replace(saved, cron=cron or saved.cron, inbox_seconds=inbox_seconds or saved.inbox_seconds))


def dbt(
    arguments: Annotated[list[str], typer.Argument(metavar="ARGS...", help="dbt's own, such as `build -s jobs+`.")],
    memory: Annotated[str, typer.Option(help="The memory to stay within.")] = DEFAULT_MEMORY,
    home: HomeOption = None,
) -> None:
    """Run plain dbt, with the shipped project and your own, on a copy of the warehouse. It never publishes."""
    from gputrace.warehouse.scratch import run_plain_dbt

    run_plain_dbt(locate(home), arguments, Budget.parse(memory))


def clean(home: HomeOption = None) -> None:
    """Delete downloads, dbt's copy and unpublished loads of public traces. The warehouse and your own data stay."""
    require_home(located := locate(home), "has nothing to clean")
    with located.lock():
        # These go first: the repair may have to write, and the disk may be full.
        recover(located, keep_ready=True)
        freed = delete([*located.downloaded_files(), *located.dbt_files()])
        repair(located)
        catalog = Catalog.load(located)
        spare, kept = unpublished_loads(located, catalog)
        freed += delete(spare)
        recover(located)
        waiting = {located.root / load.partition.folder for load in find_waiting(located, catalog)}
        for line in describe_waiting(located, catalog):
            warn(line)
    for folder in (folder for folder in kept if folder not in waiting):
        command = remove_command(located, folder.parts[-3], [folder.parent.name])
        cure = "Delete the folder" if folder.parts[-3:-1] in catalog.partitions else f"Run `{command}`"
        warn(f"{folder} is kept. It was never published, but it may be the only copy. {cure} if it is not wanted.")
    say(f"Freed {size_text(freed)}.")
