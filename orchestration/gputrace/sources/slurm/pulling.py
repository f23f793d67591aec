"""Runs sacct for one period after another, from where the last pull ended. Each output is then an export.

Each pull also asks for the nodes, and for the scheduler's settings and shares.
"""

import math
import os
import tempfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime, timedelta
from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.files.checksums import find_damage
from gputrace.files.hashes import sha256_of
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.home.pulls import Pull, load_pulls, now, save_pull
from gputrace.home.removals import load_removals
from gputrace.ingest.clusters import cluster_name
from gputrace.ingest.prometheus.periods import period_of
from gputrace.ingest.recount import lake_rows
from gputrace.ingest.source import Request, Task
from gputrace.ingest.text.decoding import MARK_BAD_BYTES
from gputrace.progress import count_text, say, warn
from gputrace.sources.slurm.clients import Clients, PeriodTooWide
from gputrace.sources.slurm.exports import Export
from gputrace.sources.slurm.facts import Facts, facts_of
from gputrace.sources.slurm.planning import Planner
from gputrace.sources.slurm.scheduler.pulling import pull_settings
from gputrace.sources.slurm.stored import SACCT, name_given_to
from gputrace.window import EPOCH

COLUMNS = (
    "JobID,JobIDRaw,User,Account,QOS,Partition,State,ExitCode,Submit,Eligible,Start,End,ElapsedRaw,TimelimitRaw,"
    "NCPUS,NNodes,NodeList,ReqTRES,AllocTRES,Cluster"
)
FLAGS = ("--local", "--allusers", "--allocations", "--duplicates", "--parsable2", "--noconvert", f"--format={COLUMNS}")
SCONTROL = "scontrol"
PERIOD = timedelta(days=7)  # a longer query could strain the accounting database
OVERLAP = timedelta(days=1)  # Slurm may write a record to its database late
SHORTEST_PERIOD, IDS_IN_A_QUERY = timedelta(minutes=1), 1000


def set_up_sacct(request: Request, home: Home, stored: list[Partition]) -> list[Task]:
    """Pull what the user asks for. If that works, save the settings for later refreshes."""
    given = request.options
    since, until = period_of(given)
    cluster = cluster_name(given["cluster"], stored) if "cluster" in given else None
    clients = Clients.of_this_shell()  # a site with several clusters tells them apart by SLURM_CONF
    options = {"program": clients.sacct, "slurm_conf": clients.slurm_conf}
    alike = [
        p for p in load_pulls(home, "slurm") if p.kind == SACCT and p.options["slurm_conf"] == options["slurm_conf"]
    ]
    cluster = cluster or next((pull.cluster for pull in alike), None)
    last_month = (now().replace(day=1) - timedelta(1)).replace(day=1, hour=0, minute=0, second=0)
    options["hash_users"] = given.get("hash_users")
    first = since or min((pull.since for pull in alike if not pull.until), default=last_month)
    pull = Pull("slurm", SACCT, cluster, str(first), str(until) if until else None, options)
    tasks = list(pull_sacct(pull, home, stored, goes_on=since is None))
    save_pull(home, replace(pull, cluster=tasks[0].request.options["cluster"]) if tasks else pull)
    return tasks


def pull_sacct(pull: Pull, home: Home, stored: list[Partition], *, goes_on: bool = True) -> Iterator[Task]:
    """Yield a task for each period. If one fails, the tasks before it are yielded and then the error is raised."""
    earlier = pull.partitions(stored)
    reached = _watermark(pull, earlier) if goes_on else None
    since = reached - OVERLAP if reached else datetime.fromisoformat(pull.since)
    since = max(since, load_removals(home, pull.source, pull.cluster).before or since)
    until = min(now(), datetime.fromisoformat(pull.until or "9999-01-01"))
    starts = [since + number * PERIOD for number in range(math.ceil((until - since) / PERIOD))]
    say(f"Pulling {pull.title}: {count_text(len(starts), 'period')} from {since:%Y-%m-%d %H:%M} UTC")
    home.scratch.mkdir(exist_ok=True)
    folder = Path(tempfile.mkdtemp(dir=home.scratch))
    stated = {facts.stated_cluster for facts in map(facts_of, earlier) if facts.stated_cluster}
    said = sorted({kind for partition in earlier for kind in facts_of(partition).sharing})
    exports: list[Export] = []
    failure = None
    try:
        for start in starts:
            end, path = min(start + PERIOD, until), folder / f"sacct-{start:%Y-%m-%d}"
            _run(pull, path, start, end)
            ids, clusters, first_submit = _summary(path)
            if len(stated := stated | clusters) > 1:
                raise GputraceError(f"sacct answers for {' and '.join(sorted(stated))}. Give each its own --cluster.")
            if start == since and reached:
                _add_unfinished(pull, path, home, earlier, ids, until)
            # Hours before the first job do not count as covered: Slurm may not have kept accounts then.
            is_known, last = bool(exports or reached), end - timedelta(seconds=1)
            if is_known or first_submit:
                known_from = reached or (start if exports else first_submit)
                hours = [_hour(max(start, min(known_from or start, last))), _hour(last)]
                facts = Facts(path=SACCT, digest=sha256_of(path), pulled=SACCT, goes_on=is_known, sharing=said)
                facts.since, facts.reaches, facts.periods = str(start), str(end), [hours]
                exports.append(Export(path, facts))
    except GputraceError as error:
        failure = error
    if exports:
        cluster = pull.cluster or name_given_to(min(stated), stored)
        options = {"cluster": cluster, "timezone": "UTC", "hash_users": pull.options["hash_users"]}
        planner = Planner(Request(SACCT, options), home, stored)
        yield from planner.tasks(exports)
        yield from _pull_inventory(pull, planner, folder / SCONTROL)
        yield from pull_settings(Clients.of_pull(pull), planner, folder)
    elif not failure:
        warn(f"sacct has no jobs from {since:%Y-%m-%d} to {until:%Y-%m-%d}, so nothing is loaded yet.")
    if failure:
        raise failure


def _pull_inventory(pull: Pull, planner: Planner, path: Path) -> list[Task]:
    """The jobs are worth loading without it, so a controller that is down gives only a warning."""
    try:
        with path.open("wb") as file:
            Clients.of_pull(pull).run(SCONTROL, ["show", "nodes", "--oneliner", "--all"], file)
        return planner.inventory(path, SCONTROL, Facts(path=SCONTROL, pulled=SCONTROL, taken_on=str(now().date())))
    except GputraceError as error:
        warn(f"{planner.cluster}: the nodes were not read, so the inventory may be missing or out of date. {error}")
        return []


def _watermark(pull: Pull, earlier: list[Partition]) -> datetime | None:
    """Return where the pulled periods first have a gap or end. The next pull starts there, and so fills any gap."""
    periods = [(datetime.fromisoformat(f.since), datetime.fromisoformat(f.reaches)) for f in map(facts_of, earlier)]
    reached = None
    for start, end in sorted(periods):
        if end > datetime.fromisoformat(pull.since) and start <= (reached or start):
            reached = max(reached or end, end)
    return reached


def _run(pull: Pull, path: Path, start: datetime, end: datetime, *more: str) -> None:
    """Append sacct's output to the file. A period that is over the site's MaxQueryTimeRange is asked for in halves."""
    clients = Clients.of_pull(pull)
    if not clients.find("sacct"):
        raise GputraceError("There is no sacct on the PATH. Run this on a login node, or load an export with --from.")
    period = ["-S", f"{start:%Y-%m-%dT%H:%M:%S}", "-E", f"{end:%Y-%m-%dT%H:%M:%S}"]
    size_before = path.stat().st_size if path.exists() else 0
    try:
        with path.open("ab") as file:
            clients.run("sacct", [*FLAGS, *period, *more], file)
    except PeriodTooWide:
        if end - start <= SHORTEST_PERIOD:
            raise
        os.truncate(path, size_before)
        middle = (start + (end - start) / 2).replace(microsecond=0)
        _run(pull, path, start, middle, *more)
        _run(pull, path, middle, end, *dict.fromkeys(["--noheader", *more]))


def _summary(path: Path) -> tuple[set[str], set[str], datetime | None]:
    """Return the file's job ids, clusters and first submit time. No column is free text, so a plain split is safe."""
    names = COLUMNS.split(",")
    ids, clusters, first = set(), set(), ""
    with path.open(encoding="utf-8", errors=MARK_BAD_BYTES) as file:
        for fields in (line.rstrip("\n").split("|") for line in file):
            if len(fields) == len(names) and (submit := fields[names.index("Submit")])[:4].isdigit():
                ids.add(fields[names.index("JobIDRaw")])
                clusters.add(fields[-1])
                first = min(first or submit, submit)
    return ids, clusters, datetime.fromisoformat(first) if first else None


def _add_unfinished(
    pull: Pull, path: Path, home: Home, earlier: list[Partition], seen: set[str], until: datetime
) -> None:
    """Ask by id for jobs that were unfinished and are not in the new period: their end was recorded late."""
    last = max(earlier, key=lambda partition: (facts_of(partition).reaches, facts_of(partition).revision))
    # A pull of format version 2 left out the rows that the pulls named in `extends` had.
    recent = [p for p in earlier if p.name in (last.name, *last.extends)]
    if find_damage(home, recent):
        return
    waiting: dict[str, datetime] = {}
    for partition in sorted(recent, key=lambda p: facts_of(p).revision):
        for row in lake_rows([home.root / partition.file(SACCT)], columns=["job_id_raw", "submit_utc", "end_utc"]):
            if row["submit_utc"] and not row["end_utc"]:
                waiting[row["job_id_raw"]] = row["submit_utc"]
            else:
                waiting.pop(row["job_id_raw"], None)
    missing = sorted(job for job in waiting if job not in seen and job.isdigit())
    for at in range(0, len(missing), IDS_IN_A_QUERY):
        jobs = missing[at : at + IDS_IN_A_QUERY]
        _run(pull, path, min(waiting[job] for job in jobs), until, "--noheader", f"--jobs={','.join(jobs)}")


def _hour(time: datetime) -> int:
    return (time - EPOCH) // timedelta(hours=1)
