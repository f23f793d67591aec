"""Whatever happened to a home, its marts equal those of a full refresh and those of plain dbt.

Twenty seeded sites share one home, so that one build takes a step of each. No two share a day or a group of job ids,
so one site's step never rebuilds a slice that another's should have.
"""

import shutil
from collections import namedtuple
from datetime import UTC, datetime, timedelta
from random import Random

import pytest

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.home.layout import Home
from gputrace.sources.slurm.id_groups import IDS_IN_A_ROW
from support.homes import cli, finish, ingest, marts, rows
from support.prometheus import dcgm, write_reply
from support.sacct import record, write_export

pytestmark = pytest.mark.slow
SITES, DAYS, DAY = 20, 5, timedelta(days=1)
STEPS = ("load", "late_export", "pull", "remove", "edit")
Attempt = namedtuple("Attempt", "job node start end state")


class Site:
    """Its jobs start and end near midnight, and Prometheus has the half hour around each midnight."""

    def __init__(self, seed, folder):
        self.random, self.cluster, self.folder = Random(seed), f"site{seed}", folder / f"site{seed}"
        self.first, self.attempts = datetime(2025, 1, 1) + 10 * seed * DAY, []
        for number in range(9):
            job, start = (3 * seed + number % 3) * IDS_IN_A_ROW + number + 1, self.random.randrange(DAYS)
            for state in self.random.choice([["COMPLETED"], ["FAILED"], ["REQUEUED", "COMPLETED"]]):
                end = start + self.random.choice([0, 1, 2])
                times = self.midnight(start, -10, -6), self.midnight(end, 2, 12)
                self.attempts.append(Attempt(job, f"n{number}", *times, state))
                start = end + 1
        self.late, self.unpulled = self.random.randrange(DAYS - 2), self.random.randrange(DAYS)
        self.steps = self.random.sample(STEPS, len(STEPS))

    def midnight(self, day, earliest=0, latest=0):
        return self.first + day * DAY + timedelta(minutes=self.random.randint(earliest, latest))

    def begin(self, opened):
        for day in set(range(DAYS - 1)) - {self.late}:
            self.export(opened, day)
        self.fetch(opened, set(range(DAYS)) - {self.unpulled})

    def load(self, opened):
        self.export(opened, DAYS - 1)

    def late_export(self, opened):
        self.export(opened, self.late)

    def pull(self, opened):
        self.fetch(opened, [self.unpulled])

    def remove(self, opened):
        own = [partition for partition in opened.catalog().of("slurm") if partition.options["cluster"] == self.cluster]
        opened.drop([self.random.choice(sorted(own, key=lambda p: (p.facts["revision"], p.name))).key])

    def edit(self, opened):
        """A job turns out to have run a day longer, and the export that had its end is overwritten."""
        last = [at for at, attempt in enumerate(self.attempts) if attempt.state != "REQUEUED"]
        at = self.random.choice(last)
        self.attempts[at] = self.attempts[at]._replace(end=self.attempts[at].end + DAY)
        self.export(opened, (self.attempts[at].end - self.first).days - 1, printed_after=3)

    def export(self, opened, day, printed_after=1):
        since, now, records = self.first + day * DAY, self.first + (day + printed_after) * DAY, []
        for job, node, start, end, state in (one for one in self.attempts if one.start < now and one.end >= since):
            ending = (state, start, start, end) if end <= now else ("RUNNING", start, start, "Unknown")
            elapsed = int((min(end, now) - start).total_seconds())
            texts = (f"{value:%FT%T}" if isinstance(value, datetime) else value for value in ending)
            records.append(record(job, *texts, NodeList=node, ElapsedRaw=elapsed, AllocTRES="gres/gpu=2"))
        ingest(opened, "slurm", write_export(self.folder / f"{day}.txt", *records), cluster=self.cluster)

    def fetch(self, opened, days):
        starts = [self.first + day * DAY + timedelta(minutes=minute) for day in days for minute in (0, 1425)]
        series = [
            dcgm(
                f"n{node}",
                gpu,
                self.random.choices([0, 0, 40], k=15),
                start=start.replace(tzinfo=UTC).timestamp(),
                step=60,
            )
            for start in starts
            for node in range(9)
            for gpu in (0, 1)
        ]
        reply = write_reply(self.folder / f"reply-{len(days)}.json", *series)
        ingest(opened, "slurm", cluster=self.cluster, prometheus=str(reply))


def test_twenty_seeded_sequences_equal_a_full_refresh_and_plain_dbt(tmp_path, own_project, monkeypatch):
    # The suites change no row, and checking hundreds of tiny slices would take most of the time.
    monkeypatch.setattr("gputrace.checks.gx.run_suite", lambda *arguments, **place: [])
    home, sites = tmp_path / "home", [Site(seed, tmp_path) for seed in range(SITES)]
    with Build.open(Home(home), Settings()) as opened:
        for site in sites:
            site.begin(opened)
        finish(opened)
    for step in range(len(STEPS)):
        with Build.open(Home(home), Settings()) as opened:
            for site in sites:
                getattr(site, site.steps[step])(opened)
            rebuilt = finish(opened)
        assert 0 < len(rebuilt["int_slurm__host_spans"]) < SITES * (DAYS - 1)
        refreshed = shutil.copytree(home, tmp_path / f"refreshed-{step}")
        with Build.open(Home(refreshed), Settings(full_refresh=True)) as opened:
            finish(opened)
        assert marts(home) == marts(refreshed)
    assert rows(home, "select count(distinct cluster) from marts.idle_runs") == [(SITES,)]

    model = own_project / "models" / "marts" / "hourly_pod_usage.sql"
    model.write_text(model.read_text().replace("select * replace (", "select * replace ('edited' as priority, "))
    with Build.open(Home(home), Settings()) as opened:
        finish(opened)
    assert rows(home, "select distinct priority from marts.hourly_pod_usage") == [("edited",)]
    selected = [f"+{name}" for name in marts(home)]
    cli("dbt", "--home", home, "run", "--vars", "{sources: [slurm]}", "--select", *selected, "--exclude", "tag:study")
    shutil.copy(Home(home).dbt / "warehouse.duckdb", refreshed)
    assert marts(home) == marts(refreshed)
