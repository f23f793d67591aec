"""The commands that look after a home."""

import sys
from dataclasses import replace
from typing import Annotated

import typer

from gputrace.build.clean import unpublished_loads
from gputrace.build.load import Settings
from gputrace.build.repair import repair
from gputrace.build.waiting import describe_waiting, find_waiting
from gputrace.cli.building import opened_build, run_planned
from gputrace.cli.options import HomeOption, YesOption, confirmer, locate
from gputrace.defs.instance import Automation
from gputrace.errors import UsageError
from gputrace.files.checksums import find_gaps, remove_command
from gputrace.home.budget import DEFAULT_MEMORY, Budget
from gputrace.home.catalog import Catalog, Partition, recover
from gputrace.home.layout import Home, delete, disk_use
from gputrace.home.ownership import check_can_be_home, require_home
from gputrace.home.pulls import Pull, drop_pulls, load_pulls
from gputrace.progress import say, size_text, warn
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

    located = locate(home)
    check_can_be_home(located)
    saved = Automation.load(located)
    serve(located, port, replace(saved, cron=cron or saved.cron, inbox_seconds=inbox_seconds or saved.inbox_seconds))


def remove(
    source: Annotated[str, typer.Argument(help="The source to remove.")],
    partition: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this partition, as `status` or audit.loads names it. Repeat for more."),
    ] = None,
    cluster: Annotated[str | None, typer.Option(help="Only this one of your own clusters.")] = None,
    export: Annotated[str | None, typer.Option(metavar="FILE_NAME", help="Only this export of that cluster.")] = None,
    pulls: Annotated[bool, typer.Option("--pulls", help="Only stop the nightly pulls. The data stays.")] = False,
    yes: YesOption = False,
    home: HomeOption = None,
) -> None:
    """Delete a source, a cluster, an export or some partitions from the lake and the warehouse."""
    name, wanted = source.lower(), set(partition or [])
    if (export is not None and cluster is None) or (cluster is not None and wanted):
        raise UsageError("--export needs --cluster, and neither goes with --partition.")
    what = " of ".join(filter(None, [export, cluster, ", ".join(sorted(wanted)), name]))
    require_home(located := locate(home), f"holds no {name}")
    with opened_build(located, Settings()) as build:
        published = Catalog.load(located)
        ended = [] if wanted else _pulls_of(located, name, cluster, export)
        if pulls:
            if not ended:
                raise UsageError(f"No pull is set up for {what}. `gputrace status` lists the pulls.")
            drop_pulls(located, ended)
            say(f"Stopped pulling {' and '.join(pull.title for pull in ended)}.")
            return
        unpublished = [folder for folder in published.unlisted_folders(located) if folder.parts[-3] == name]
        known = [*published.of(name), *filter(None, map(Partition.in_folder, unpublished))]
        if cluster is not None:
            wanted = {p.name for p in get_source(name).partitions_of(known, cluster, export)}
        gaps = {gap.lacks for gap in find_gaps(located, build.known()) if gap.partition.source == name}
        names = {p.name for p in known} | {folder.parent.name for folder in unpublished} | gaps
        if unknown := wanted - names:
            raise UsageError(f"{name} has no partition {min(unknown)}. See source_partition in audit.loads.")
        if not names:
            get_source(name)
            raise UsageError(f"{located.root} holds no {name}. `gputrace status` lists what it holds.")
        wanted = wanted or names
        held = [p for p in published.of(name) if p.name in wanted]
        # A source whose package is no longer installed can be removed too.
        if name not in source_names() or not get_source(name).has_publisher:
            confirmer(yes)(f"The lake may be the only copy of your data. Delete {what}?")
        elif sys.stdin and sys.stdin.isatty():
            size = sum(disk_use(located.root / p.folder) for p in held)
            confirmer(yes)(f"Delete {what} ({size_text(size)} in the lake)?")
        drop_pulls(located, ended)
        build.drop([(name, partition_name) for partition_name in sorted(wanted)])
        if held or gaps & wanted:
            run_planned(build, {})
            delete_site(located)  # it shows that data too, and can be written again
        say(f"Removed {what}.")
        _warn_of_what_is_lacking([p for p in known if p.name not in wanted], wanted)


def _warn_of_what_is_lacking(kept: list[Partition], removed: set[str]) -> None:
    if later := [partition for partition in kept if removed.intersection(partition.extends)]:
        files = sorted({str(partition.facts.get("path") or partition.origin) for partition in later})
        warn(
            f"Later versions of {', '.join(files)} store only what they add to what was removed, so the rows that they "
            "shared with it are lacking too. To have those rows back, export that period to a new file and load it."
        )


def _pulls_of(home: Home, source: str, cluster: str | None, kind: str | None) -> list[Pull]:
    own = (p for p in load_pulls(home, source) if cluster is None or (p.cluster or "").casefold() == cluster.casefold())
    return [pull for pull in own if kind in (None, pull.kind)]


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
