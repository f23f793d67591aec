"""A site's own cluster: a long history, and what each night adds to it."""

import shutil
import sys
import timeit
from collections.abc import Iterator
from datetime import date, timedelta
from functools import partial
from pathlib import Path

import psutil

import busy_site
import sacct_history
from bench import Bench, Result
from gputrace.home.catalog import Catalog, Partition, TableCounts
from gputrace.home.layout import Home
from gputrace.sources.slurm.id_groups import GROUPS, IDS_IN_A_ROW
from gputrace.warehouse.graph import load_graph
from gputrace.warehouse.planner import plan_build
from gputrace.warehouse.project import Project
from measure import Cost, measure


def slurm(bench: Bench) -> Iterator[Result]:
    """A thousand days of 10,000 jobs in one file, and then what a site adds each night."""
    days, flags = round(1000 * bench.scale), ("--cluster", "campus")
    history = bench.input("slurm", lambda path: sacct_history.write_days(path / "all.txt", range(days))) / "all.txt"
    folder = bench.fresh("slurm")
    day, next_day = (sacct_history.write_days(folder / f"{n}.txt", range(n, n + 1)) for n in (days, days + 1))
    small = bench.small_build("slurm", sacct_history.write_days(folder / "small.txt", range(1), 15), *flags)
    yield Result("A small Slurm build (15 jobs)", small)
    history = Path(shutil.copy(history, folder))
    yield Result(f"Slurm, {days * sacct_history.JOBS_A_DAY / 1e6:g} M jobs", bench.build("slurm", history, *flags))
    yield Result(
        "One more day's export, against the small build", bench.build("slurm", day, *flags, keep_home=True), small
    )

    jobs = (
        dict(zip(sacct_history.HEADER.split("|"), line.split("|"), strict=True))
        for line in day.read_text().splitlines()
    )
    job = next(
        job for job in jobs if job["Partition"] == "gpu" and job["NNodes"] == "1" and int(job["ElapsedRaw"]) > 60
    )
    (log := folder / f"{job['JobID']}-{job['NodeList']}.csv").write_text(
        f"timestamp, index, utilization.gpu\n{job['Start']}, 0, 0\n"
    )
    yield Result("One more GPU log", bench.build("slurm", day, *flags, "--gpu-logs", str(log), keep_home=True), small)

    with history.open("a") as file:
        file.write(next_day.read_text().partition("\n")[2])
    yield Result("A day appended to the large file", bench.build("slurm", history, *flags, keep_home=True), small)


def prometheus(bench: Bench) -> Iterator[Result]:
    """Each build loads the period's sacct export and pulls its utilisation, memory and power."""
    gpus, folder = round(1000 * bench.scale), bench.fresh("prometheus")
    with busy_site.prometheus(gpus) as url:

        def pull(days: range) -> Cost:
            export = busy_site.write_export(folder / f"{days.start}.txt", gpus, days)
            return bench.build("slurm", export, *_pull_flags(url, days), keep_home=days.start > 0)

        yield Result(f"Prometheus, one day of {gpus:,} GPUs at 30 s", pull(range(1)))
        yield Result("The second day", second := pull(range(1, 2)))
        yield Result("The next 27 days in one pull", pull(range(2, 29)))
        yield Result("The thirtieth day, against the second", pull(range(29, 30)), second)


def year_of_nights(bench: Bench) -> Iterator[Result]:
    """Each night adds an export and a day from Prometheus. The untimed nights are loaded as ranges."""
    gpus, home, costs = round(100 * bench.scale), bench.folder / "home", list[Cost]()
    with busy_site.prometheus(gpus) as url:

        def load_history(folder: Path, days: range) -> None:
            for day in days:
                busy_site.write_export(folder / "exports" / f"{day}.txt", gpus, range(day, day + 1))
            bench.build("slurm", folder / "exports", *_pull_flags(url, days))
            home.rename(folder / "home")

        for night in (30, 365):
            history = bench.input(f"before-night-{night}", partial(load_history, days=range(night - 1)))
            # The history is kept between runs, and the models may have changed since.
            measure(sys.executable, "-m", "gputrace", "build", "--home", history / "home")
            shutil.copytree(history / "home", bench.fresh("home"))
            days = range(night - 1, night)
            export = busy_site.write_export(bench.fresh("night") / "export.txt", gpus, days)
            costs.append(bench.build("slurm", export, *_pull_flags(url, days), keep_home=True))
    yield Result(f"Night 30 of {gpus} GPUs", costs[0])
    yield Result("Night 365, against night 30", costs[1], costs[0])
    query, job_id = bench.run("query", "select 1"), busy_site.job_ids(gpus, 180)[-1]
    yield Result("`job` on that year, against `query 'select 1'`", bench.run("job", job_id), query)
    yield Result("Its page", bench.run("job", job_id, "--out", bench.folder / "job.html"), query)
    month = ("--cluster", "campus", "--month", "2025-07", "--timezone", "Asia/Kolkata")
    yield Result("A month's statement, with edges inside an hour", bench.run("statement", *month), query)


def planning(bench: Bench) -> Iterator[Result]:
    """Only the planner, on a made-up catalogue with an export and a pulled day for each night."""
    project = Project(Home(bench.folder))
    graph = load_graph(project)

    def plan_night(night: int) -> tuple[Cost, int]:
        built = plan_build(graph, _catalog(night - 1), project.suites, {}).fingerprints
        plan = partial(plan_build, graph, _catalog(night), project.suites, built)
        seconds = min(timeit.repeat(plan, number=1, repeat=5))
        return Cost(seconds, seconds, psutil.Process().memory_info().rss), len(plan().read)

    (year, read_in_year), (three_years, read_later) = plan_night(365), plan_night(1095)
    yield Result(f"Planning night 365, which reads {read_in_year} partitions", year)
    yield Result(f"Planning night 1,095, which reads {read_later}, against night 365", three_years, year)


def _catalog(nights: int) -> Catalog:
    """The site of busy_site.py, with 100 GPUs."""
    partitions = []
    for night in range(nights):
        first, day = (str(date(2025, 1, 1) + timedelta(number)) for number in (night - 2, night))
        groups = sorted({job // IDS_IN_A_ROW % GROUPS for job in busy_site.job_ids(100, night)})
        for name, table, facts in (
            (f"campus.sacct-{night}", "sacct", {"groups": groups, "days": [first, day]}),
            (f"day-{day}.campus-0123abcd", "gpu_samples", {"day": day}),
        ):
            counts = {table: TableCounts(stored=1000)}
            partitions.append(Partition("slurm", name, name, "v1-", None, {"cluster": "campus"}, 1, "", counts, facts))
    return Catalog({partition.key: partition for partition in partitions})


def _pull_flags(url: str, days: range) -> tuple[str, ...]:
    since, until = (busy_site.stamp(busy_site.FIRST_S + day * busy_site.DAY_S) for day in (days.start, days.stop))
    return "--cluster", "campus", "--prometheus", url, "--since", since, "--until", until


CASES = (slurm, prometheus, year_of_nights, planning)
