"""A site's own cluster: a long history, and what each night adds to it."""

import shutil
import sys
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import busy_site
from bench import Bench, Result
from gputrace.sources.slurm import sample_history as slurm_sample
from measure import Cost, measure


def slurm(bench: Bench) -> Iterator[Result]:
    """A thousand days of 10,000 jobs in one file, and then what a site adds each night."""
    days, flags = round(1000 * bench.scale), ("--cluster", "campus")
    history = bench.input("slurm", lambda path: slurm_sample.write_days(path / "all.txt", range(days))) / "all.txt"
    folder = bench.fresh("slurm")
    day, next_day = (slurm_sample.write_days(folder / f"{n}.txt", range(n, n + 1)) for n in (days, days + 1))
    small = bench.build("slurm", slurm_sample.write_days(folder / "small.txt", range(1), 15), *flags)
    yield Result("A small Slurm build (15 jobs)", small)
    history = Path(shutil.copy(history, folder))
    yield Result(f"Slurm, {days * slurm_sample.JOBS_A_DAY / 1e6:g} M jobs", bench.build("slurm", history, *flags))
    yield Result(
        "One more day's export, against the small build", bench.build("slurm", day, *flags, keep_home=True), small
    )

    jobs = (
        dict(zip(slurm_sample.HEADER.split("|"), line.split("|"), strict=True)) for line in day.read_text().splitlines()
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


def _pull_flags(url: str, days: range) -> tuple[str, ...]:
    since, until = (busy_site.stamp(busy_site.FIRST_S + day * busy_site.DAY_S) for day in (days.start, days.stop))
    return "--cluster", "campus", "--prometheus", url, "--since", since, "--until", until


CASES = (slurm, prometheus, year_of_nights)
