"""The commands that look after a home."""

import shutil
import sys
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from gputrace.build.clean import unpublished_loads
from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.cli.building import opened_build, run_planned
from gputrace.cli.options import HomeOption, YesOption, confirmer, home_flag, locate
from gputrace.defs.instance import Automation
from gputrace.errors import UsageError
from gputrace.home.budget import DEFAULT_MEMORY, Budget
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home, disk_use
from gputrace.home.pulls import Pull, drop_pulls, load_pulls
from gputrace.home.removed import removed_names, set_removed_names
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
    with opened_build(locate(home), Settings()) as build:
        catalog = build.catalog()
        ended = [] if wanted else _pulls_of(build.home, name, cluster, export)
        if pulls:
            if not ended:
                raise UsageError(f"No pull is set up for {what}. `gputrace status` lists the pulls.")
            drop_pulls(build.home, ended)
            say(f"Stopped pulling {' and '.join(pull.title for pull in ended)}.")
            return
        if cluster is not None:
            found = filter(None, map(Partition.in_folder, catalog.unlisted_folders(build.home)))
            known = [*catalog.of(name), *(p for p in found if p.source == name)]
            wanted = {p.name for p in get_source(name).partitions_of(known, cluster, export)}
        held = [p for p in catalog.of(name) if not wanted or p.name in wanted]
        unpublished = [f for f in catalog.unlisted_folders(build.home) if f.parent.parent.name == name]
        unpublished = [folder for folder in unpublished if not wanted or folder.parent.name in wanted]
        if unknown := wanted - {p.name for p in held} - {folder.parent.name for folder in unpublished}:
            raise UsageError(f"{name} has no partition {min(unknown)}. See source_partition in audit.loads.")
        if not held and not unpublished:
            get_source(name)
            raise UsageError(f"{build.home.root} holds no {name}. `gputrace status` lists what it holds.")
        kept = [p for p in catalog.of(name) if p not in held]
        for later in (p for p in kept if wanted.intersection(p.facts.get("extends", []))):
            raise UsageError(f"{later.name} stores only what it adds to {what}. Give --partition for it too.")
        # A source whose package is no longer installed can be removed too.
        if name not in source_names() or not get_source(name).has_publisher:
            confirmer(yes)(f"The lake may be the only copy of your data. Delete {what}?")
        elif sys.stdin and sys.stdin.isatty():
            size = sum(disk_use(build.home.root / p.folder) for p in held)
            confirmer(yes)(f"Delete {what} ({size_text(size)} in the lake)?")
        _delete(unpublished)
        drop_pulls(build.home, ended)
        if held:
            set_removed_names(build.home, name, removed_names(build.home, name) | wanted if kept else [])
            build.drop(held)
            run_planned(build, {})
            delete_site(build.home)  # it shows that data too, and can be written again
        say(f"Removed {what}.")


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
    """Delete downloads, dbt's copy and unpublished loads that can be loaded again. The warehouse and its lake stay."""
    with Build.open(locate(home), Settings()) as build:
        spare, kept = unpublished_loads(build.home, build.catalog())
        freed = _delete([*build.home.downloaded_files(), *spare, *filter(Path.exists, [build.home.dbt])])
    for folder in kept:
        command = f"gputrace remove {folder.parent.parent.name} --partition {folder.parent.name}{home_flag(build.home)}"
        is_live = folder.parts[-3:-1] in build.catalog().partitions
        cure = "Delete the folder" if is_live else f"Run `{command}`"
        warn(f"{folder} is kept. It was never published, but it may be the only copy. {cure} if it is not wanted.")
    say(f"Freed {size_text(freed)}.")


def _delete(paths: list[Path]) -> int:
    """Returns the bytes freed."""
    freed = sum(map(disk_use, paths))
    for path in paths:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    return freed
