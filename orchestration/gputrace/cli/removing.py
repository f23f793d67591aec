"""The command that takes data out of a home."""

import sys
from dataclasses import replace
from typing import Annotated

import typer

from gputrace.build.load import Settings
from gputrace.cli import erasing
from gputrace.cli.building import opened_build, run_planned
from gputrace.cli.options import HomeOption, YesOption, confirmer, locate
from gputrace.errors import UsageError
from gputrace.files.checksums import find_gaps
from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import Home, delete, disk_use
from gputrace.home.ledger import Ledger
from gputrace.home.ownership import require_home
from gputrace.home.pulls import Pull, drop_pulls, load_pulls
from gputrace.home.removals import load_removals, save_removals
from gputrace.progress import count_text, say, size_text, warn
from gputrace.reports.site import delete_site
from gputrace.sources import get_source, source_names


def remove(
    source: Annotated[str, typer.Argument(help="The source to remove.")],
    partition: Annotated[
        list[str] | None,
        typer.Option(metavar="NAME", help="Only this partition, as `status` or audit.loads names it. Repeat for more."),
    ] = None,
    cluster: Annotated[str | None, typer.Option(help="Only this one of your own clusters.")] = None,
    export: Annotated[str | None, typer.Option(metavar="FILE_NAME", help="Only this export of that cluster.")] = None,
    before: Annotated[
        str | None, typer.Option(metavar="TIME", help="Only the data before this date or time, in the cluster's zone.")
    ] = None,
    user: Annotated[
        str | None, typer.Option(metavar="NAME", help="Only erase this name. The jobs and hours stay.")
    ] = None,
    pulls: Annotated[bool, typer.Option("--pulls", help="Only stop the nightly pulls. The data stays.")] = False,
    yes: YesOption = False,
    home: HomeOption = None,
) -> None:
    """Delete a source, a cluster, an export, old data or a user's name from the lake and the warehouse."""
    name, wanted = source.lower(), set(partition or [])
    if (export is not None and cluster is None) or (cluster is not None and wanted):
        raise UsageError("--export needs --cluster, and neither goes with --partition.")
    narrowings = [bool(wanted), pulls, *(value is not None for value in (export, before, user))]
    if (before is not None or user is not None) and sum(narrowings) > 1:
        raise UsageError("--before and --user each go only with --cluster.")
    what = " of ".join(filter(None, [export, cluster, ", ".join(sorted(wanted)), name]))
    require_home(located := locate(home), f"holds no {name}")
    with opened_build(located, Settings()) as build:
        if before is not None:
            erasing.remove_old_data(build, name, cluster, before, confirmer(yes))
            return
        if user is not None:
            erasing.remove_user(build, name, cluster, user, confirmer(yes))
            return
        published = Catalog.load(located)
        ended = [] if wanted else _pulls_of(located, name, cluster, export)
        if pulls:
            if not ended:
                raise UsageError(f"No pull is set up for {what}. `gputrace status` lists the pulls.")
            drop_pulls(located, ended)
            say(f"Stopped pulling {' and '.join(pull.title for pull in ended)}.")
            return
        unpublished = [folder for folder in published.unlisted_folders(located) if folder.parts[-3] == name]
        known = published.in_lake(located, name)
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
        ledgers = [] if partition or export else _ledgers(located, [p for p in known if p.name in wanted])
        if closed := sum(len(ledger.closed_months()) for ledger in ledgers):
            what += f", with {count_text(closed, 'closed month')}"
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
        for ledger in ledgers:
            delete([ledger.folder])
            removals = load_removals(located, name, ledger.cluster)
            save_removals(located, name, ledger.cluster, replace(removals, before=None))  # erased names stay erased
        say(f"Removed {what}.")
        _warn_of_what_is_lacking([p for p in known if p.name not in wanted], wanted)


def _ledgers(home: Home, partitions: list[Partition]) -> list[Ledger]:
    own = {(p.source, p.options["cluster"]) for p in partitions if "cluster" in p.options}
    return [Ledger(home, *pair) for pair in sorted(own)]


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
