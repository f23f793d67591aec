"""`remove --before` and `remove --user`."""

import re
import sys
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from gputrace.build import erasing
from gputrace.build.steps import Build
from gputrace.cli.building import run_planned
from gputrace.cli.output import printable
from gputrace.errors import UsageError
from gputrace.home.catalog import Catalog, Partition
from gputrace.home.layout import delete
from gputrace.home.ledger import Ledger
from gputrace.home.pulls import now
from gputrace.home.removals import ALIAS, Removals, load_removals, save_removals
from gputrace.home.site_file import Site, read_site
from gputrace.ingest.clusters import partitions_of_cluster
from gputrace.ingest.source import Request
from gputrace.progress import count_text, say
from gputrace.reports.site import delete_site
from gputrace.sources import get_source
from gputrace.window import parse_time

Confirm = Callable[[str], None]
INBOX_BYTES_AT_ONCE = 1 << 20


def remove_old_data(build: Build, source: str, cluster: str | None, before: str, confirm: Confirm) -> None:
    home, site = build.home, read_site(build.home)
    clusters, removals, limits = _clusters(build, source, cluster), {}, []
    for name in clusters:
        zone, earlier = site.of(name).timezone or "UTC", load_removals(home, source, name)
        if (time := parse_time(before, "--before", zone)) > now():
            raise UsageError("--before must not lie in the future, since it also keeps older data out of later loads.")
        removals[name] = replace(earlier, before=max(time, earlier.before or time))
        limits.append(f"{name} from before {time:%Y-%m-%d %H:%M} UTC")
    confirm(f"The lake may be the only copy of your data. Delete the data of {' and '.join(limits)}, for good?")
    erasures = [erasing.prepare_erasure(build, own, removals[name]) for name, own in clusters.items()]
    _apply(build, source, removals, erasures)
    rows = count_text(sum(erasure.dropped_rows for erasure in erasures), "raw row")
    say(f"Removed {rows} of {' and '.join(limits)}. Later loads leave that time out too.")


def remove_user(build: Build, source: str, cluster: str | None, user: str, confirm: Confirm) -> None:
    """No message names the user while the build runs, since its log is part of the home."""
    from gputrace.defs.history import forget_name
    from gputrace.reports.statement.closing import erase_names, has_names

    home, site, user = build.home, read_site(build.home), user.strip()
    if not user or re.fullmatch(ALIAS, user, re.IGNORECASE):
        raise UsageError("--user takes the name to erase.")
    removals, erasures = {}, []
    for name, own in _clusters(build, source, cluster).items():
        earlier = load_removals(home, source, name)
        wanted = earlier.with_name(list({user, get_source(source).name_as_stored(user, home, own)}))
        erasure = erasing.prepare_erasure(build, own, wanted)
        if has_names(Ledger(home, source, name), wanted) or erasure.with_names or wanted == earlier:
            removals[name] = wanted
            erasures.append(erasure)
    if not removals:
        raise UsageError(f"{cluster or source} has no user {user!r}. marts.jobs has the names, in user_id.")
    files = erasing.inbox_files(home, [partition for erasure in erasures for partition in erasure.with_names])
    inbox = f", and delete {count_text(len(files), 'loaded export')} with that name from the inbox" if files else ""
    confirm(f"Erase the name {user!r} from {' and '.join(removals)} for good{inbox}? The hours stay.")
    _apply(build, source, removals, erasures)
    erasing.delete_inbox_files(home, files)
    for name, own_removals in removals.items():
        erase_names(Ledger(home, source, name), own_removals)
        erasing.forget_messages(build, source, own_removals)
    forget_name(home, source, user)
    for name, own_removals in removals.items():
        say(f"Erased the name from {name}, where its jobs now belong to {own_removals.whole(user)}.")
    _warn_of_other_places(build, site, user)


def _clusters(build: Build, source: str, cluster: str | None) -> dict[str, list[Partition]]:
    """Return the partitions of the named cluster, or of each."""
    stored = Catalog.load(build.home).in_lake(build.home, source)
    if not get_source(source).erasable(stored):
        raise UsageError(f"--before and --user are for your own clusters. {source} can only be removed whole.")
    if not stored:
        raise UsageError(f"{build.home.root} holds no {source}. `gputrace status` lists what it holds.")
    clusters: dict[str, list[Partition]] = {}
    for partition in stored if cluster is None else partitions_of_cluster(stored, cluster):
        clusters.setdefault(partition.options["cluster"], []).append(partition)
    return clusters


def _apply(build: Build, source: str, removals: dict[str, Removals], erasures: list[erasing.Erasure]) -> None:
    for name, own in removals.items():
        save_removals(build.home, source, name, own)
    for erasure in erasures:
        erasure.commit()
    run_planned(build, {})
    for erasure in erasures:
        erasure.check_is_published()
    delete_site(build.home)  # it shows that data too, and can be written again
    if any(Request(stored.origin).is_remote for erasure in erasures for stored, _, _ in erasure.edits):
        delete(build.home.downloaded_files())  # one of them has that data too, and their names do not say which


def _warn_of_other_places(build: Build, site: Site, user: str) -> None:
    from gputrace.warehouse.connection import open_published

    home = build.home
    word = re.compile(rf"(?<![^\W_]){re.escape(user)}(?![^\W_])", re.IGNORECASE)
    places = set()
    if home.warehouse.exists():
        with open_published(home) as connection:
            names = "unnest([*columns('^(user_id|account|qos|virtual_cluster)$')])"
            sql = f"select distinct source, cluster, {names} from marts.jobs"
            for source, cluster, name in connection.execute(sql).fetchall():
                if name and name.lower() == user.lower():
                    places.add(f"the jobs of {cluster} ({source}), as a user, account, QOS or partition")
                elif name and word.search(name):
                    places.add(f"the longer name {name} in {cluster}")
    origins = {str(partition.origin) for partition in build.known().partitions.values()}
    places |= {f"the path {origin}" for origin in origins if word.search(origin)}
    prices = (choices.prices for choices in site.clusters.values() if choices.prices)
    for file in filter(Path.is_file, [*home.inbox.rglob("*"), home.site_file, *prices]):
        with file.open(encoding="utf-8", errors="replace") as stream:
            if any(map(word.search, iter(lambda: stream.readline(INBOX_BYTES_AT_ONCE), ""))):
                places.add(f"the file {file}")
    if places:
        # `warn` would write the name into the home's log.
        print(printable(f"warning: The name is still in {'; '.join(sorted(places)[:20])}."), file=sys.stderr)
