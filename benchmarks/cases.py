"""Each benchmark: its generated input, its baseline and the build that is set beside it."""

import os
import shutil
import sys
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path

import busy_site
from gputrace.sources.alibaba import sample as alibaba_sample
from gputrace.sources.helios import sample as helios_sample
from gputrace.sources.pai import sample as pai_sample
from gputrace.sources.philly import sample as philly_sample
from gputrace.sources.slurm import sample_history as slurm_sample
from gputrace.sources.supercloud import sample as supercloud_sample
from measure import Cost, measure, median_of

PODS = "asi_opensource_pod_hourly"


@dataclass(frozen=True)
class Result:
    work: str
    ours: Cost
    baseline: Cost | None = None
    target: float | None = None


@dataclass(frozen=True)
class Bench:
    folder: Path
    scale: float

    def input(self, name: str, generate: Callable[[Path], object]) -> Path:
        """Generated once and kept, since generating can take longer than building."""
        path, done = (self.folder / "inputs" / f"{self.scale:g}" / part for part in (name, f"{name}.done"))
        if not done.exists():
            print(f"Generating {name} (synthetic)", file=sys.stderr)
            path.parent.mkdir(parents=True, exist_ok=True)
            generate(path)
            done.touch()
        return path

    def fresh(self, name: str) -> Path:
        shutil.rmtree(self.folder / name, ignore_errors=True)
        os.sync()  # so that one run does not pay for another's writes
        return self.folder / name

    def baseline(self, name: str, origin: Path) -> Cost:
        cost = measure(sys.executable, Path(__file__).with_name("baselines.py"), name, origin, self.fresh("baseline"))
        self.fresh("baseline")
        return cost

    def build(self, source: str, origin: Path, *flags: str, keep_home: bool = False) -> Cost:
        home = self.folder / "home" if keep_home else self.fresh("home")
        return measure(sys.executable, "-m", "gputrace", "build", source, "--from", origin, "--home", home, *flags)


def small(bench: Bench) -> Iterator[Result]:
    archive = bench.input("helios-small.zip", lambda path: helios_sample.write_archive(path, 0.1, 0))
    yield Result("A small build (1,200 Helios jobs)", bench.build("helios", archive))
    refresh = median_of(9, sys.executable, "-m", "gputrace", "build", "--home", bench.folder / "home")
    yield Result("A rebuild with nothing changed", refresh, median_of(9, sys.executable, "-c", "import duckdb"), 5)


def helios(bench: Bench) -> Iterator[Result]:
    scale = helios_sample.FULL_SCALE * bench.scale
    archive = bench.input("helios.zip", lambda path: helios_sample.write_archive(path, scale, 0))
    baseline = bench.baseline("helios", archive)
    yield Result("Helios, 3.4 M jobs", bench.build("helios", archive), baseline, 6)
    yield Result("The same with `--memory 1500MB`", bench.build("helios", archive, "--memory", "1500MB"), baseline)


def philly(bench: Bench) -> Iterator[Result]:
    scale = philly_sample.FULL_SCALE * bench.scale
    archive = bench.input("philly.tar.gz", lambda path: philly_sample.write_archive(path, scale, 0))
    yield Result("Philly, 3 files of 45 M rows", bench.build("philly", archive), bench.baseline("philly", archive), 1)


def alibaba(bench: Bench) -> Iterator[Result]:
    folder = _alibaba_days(bench, 1)
    yield Result("Alibaba, three 36 M row days", bench.build("alibaba", folder, "--days", "109-111"))
    fourth = bench.build("alibaba", folder, "--days", "112", keep_home=True)
    baseline = bench.baseline("alibaba", folder / PODS / "day=112")
    yield Result("Alibaba, a 36 M row day onto three", fourth, baseline, 3)


def alibaba_scaling(bench: Bench) -> Iterator[Result]:
    folder = _alibaba_days(bench, 0.2)
    one = bench.build("alibaba", folder, "--days", "109")
    yield Result("Alibaba, ten 7 M row days against one", bench.build("alibaba", folder), one, 10)
    yield Result("The same with `--memory 1500MB`", bench.build("alibaba", folder, "--memory", "1500MB"), one)


def alibaba_summary(bench: Bench) -> Iterator[Result]:
    rows = int(alibaba_sample.REAL_SUMMARY_ROWS * bench.scale)
    folder = bench.input("alibaba-summary", lambda path: alibaba_sample.write_summary(path, rows))
    yield Result("Alibaba, the 40 M row summary", bench.build("alibaba", folder))


def supercloud(bench: Bench) -> Iterator[Result]:
    def generate(name: str, shards: int, files: int, size: float) -> Path:
        return bench.input(name, lambda path: supercloud_sample.write_full_rate(path, shards, files, int(size)))

    tiny = generate("supercloud-tiny", 1, 4, 1e6)
    # The quickest of three, since a slow start-up would flatter the times that it is taken from.
    start_up = min((bench.build("supercloud", tiny) for _ in range(3)), key=lambda cost: cost.seconds)
    yield Result("Supercloud's start-up (1 MB)", start_up)
    for shape, files in (("4 files", 4), ("4,000 files", 4000)):
        folder = generate(f"supercloud-{files}", 1, files, 2.1e9 * bench.scale)
        ours = bench.build("supercloud", folder).less(start_up)
        yield Result(f"Supercloud, 2.1 GB in {shape}, less start-up", ours, bench.baseline("supercloud", folder), 1.3)
    folder = generate("supercloud-shards", 10, 20, 2e9 * bench.scale)
    one = bench.build("supercloud", folder, "--shards", "0")
    yield Result("Supercloud, ten 200 MB shards against one", bench.build("supercloud", folder), one, 10)


def supercloud_minutes(bench: Bench) -> Iterator[Result]:
    """With one sample a minute, 400 MB give the models the work of ten real shards."""
    size = int(4e8 * bench.scale)
    folder = bench.input(
        "supercloud-minutes", lambda path: supercloud_sample.write_full_rate(path, 10, 1100, size, period_s=60)
    )
    yield Result("Supercloud, ten shards at one sample a minute", bench.build("supercloud", folder))


def pai(bench: Bench) -> Iterator[Result]:
    folder = bench.input("pai", lambda path: pai_sample.write_trace(path, pai_sample.FULL_SCALE * bench.scale, 0))
    yield Result("PAI, 7.5 M instances", bench.build("pai", folder))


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
        "One more day's export, against the small build", bench.build("slurm", day, *flags, keep_home=True), small, 2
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
    yield Result(
        "One more GPU log", bench.build("slurm", day, *flags, "--gpu-logs", str(log), keep_home=True), small, 2
    )

    with history.open("a") as file:
        file.write(next_day.read_text().partition("\n")[2])
    yield Result("A day appended to the large file", bench.build("slurm", history, *flags, keep_home=True), small, 2)


def prometheus(bench: Bench) -> Iterator[Result]:
    """Each build loads the period's sacct export and pulls its utilisation, memory and power."""
    gpus, folder = round(1000 * bench.scale), bench.fresh("prometheus")
    with busy_site.prometheus(gpus) as url:

        def pull(days: range) -> Cost:
            export = busy_site.write_export(folder / f"{days.start}.txt", gpus, days)
            since, until = (busy_site.stamp(busy_site.FIRST_S + n * busy_site.DAY_S) for n in (days.start, days.stop))
            flags = ("--cluster", "campus", "--prometheus", url, "--since", since, "--until", until)
            return bench.build("slurm", export, *flags, keep_home=days.start > 0)

        yield Result(f"Prometheus, one day of {gpus:,} GPUs at 30 s", pull(range(1)))
        yield Result("The second day", second := pull(range(1, 2)))
        yield Result("The next 27 days in one pull", pull(range(2, 29)))
        yield Result("The thirtieth day, against the second", pull(range(29, 30)), second, 1.2)


def studies(bench: Bench) -> Iterator[Result]:
    """Helios has 1.6 M GPU jobs. On eight nodes none is left out, and most of a cluster's jobs wait at once."""
    scale = helios_sample.FULL_SCALE * bench.scale
    bench.build("helios", bench.input("helios.zip", lambda path: helios_sample.write_archive(path, scale, 0)))

    def run(*words: str) -> Cost:
        return measure(sys.executable, "-m", "gputrace", *words, "--home", bench.folder / "home")

    nodes = bench.input("nodes.csv", lambda path: path.write_text("virtual_cluster,nodes,gpus_per_node\n*,8,8\n"))
    fifo, crowded = ("simulate", "--policy", "fifo"), ("--nodes", str(nodes))
    yield Result("`fifo` on the trace's own queues", usual := run(*fifo))
    yield Result("`srtf` on those, against `fifo`", run("simulate", "--policy", "srtf"), usual)
    quarter = run(*fifo, *crowded, "--until", "2020-05-16")
    yield Result("`fifo` on eight nodes, all the jobs against a quarter", run(*fifo, *crowded), quarter, 4)
    yield Result("`predict` with `trees`", run("predict", "--predictor", "trees"))


def _alibaba_days(bench: Bench, share: float) -> Path:
    """Ten days that are hard links to one: each costs as much to load, and they take the disk of one."""

    def generate(folder: Path) -> None:
        rows = int(alibaba_sample.REAL_POD_ROWS_A_DAY * bench.scale * share)
        alibaba_sample.write_days(folder, [109], rows, zipped=False)
        for first in list(folder.glob("*/day=109")):
            for day in range(110, 119):
                shutil.copytree(first, first.with_name(f"day={day}"), copy_function=os.link)

    return bench.input(f"alibaba-{share:g}", generate)


CASES = {
    case.__name__: case
    for case in (
        small,
        helios,
        philly,
        alibaba,
        alibaba_scaling,
        alibaba_summary,
        supercloud,
        supercloud_minutes,
        pai,
        slurm,
        prometheus,
        studies,
    )
}
