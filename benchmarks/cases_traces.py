"""The public traces at their real size, each beside a plain script."""

import sys
from collections.abc import Iterator
from pathlib import Path

import deep_queue
import gputrace
from bench import Bench, Result
from gputrace.sources.alibaba import sample as alibaba_sample
from gputrace.sources.helios import sample as helios_sample
from gputrace.sources.pai import sample as pai_sample
from gputrace.sources.philly import sample as philly_sample
from gputrace.sources.supercloud import sample as supercloud_sample
from measure import median_of

IMPORTS = "import dagster, dagster_dbt, dbt.cli.main, great_expectations"
HELIOS_MAP = """
clock: UTC
jobs: {job_id: job_id, user_id: user, virtual_cluster: vc, gpus: gpu_num, cpu_cores: cpu_num, nodes: node_num,
       status: state, submitted: submit_time, started: start_time, ended: end_time}
"""


def small(bench: Bench) -> Iterator[Result]:
    imports = median_of(3, sys.executable, "-c", IMPORTS)
    ours = bench.small_build("helios", _helios(bench, "helios-small.zip", 0.1))
    yield Result("A small build, against importing Dagster, dagster-dbt, dbt and GX", ours, imports)
    refresh = median_of(9, sys.executable, "-m", "gputrace", "build", "--home", bench.folder / "home")
    imports = median_of(9, sys.executable, "-c", "import duckdb")
    yield Result("A rebuild with nothing changed, against `import duckdb`", refresh, imports)
    bench.fresh("home")
    yield Result("The default demo, against a small build", bench.run("demo"), ours)
    yield Result(
        "Its floor: plain dbt on the demo's rows",
        bench.run("dbt", "build", "--exclude-resource-type", "unit_test"),
        ours,
    )


def helios(bench: Bench) -> Iterator[Result]:
    archive = _helios(bench, "helios.zip", helios_sample.FULL_SCALE * bench.scale)
    start_up = bench.small_build("helios", _helios(bench, "helios-small.zip", 0.1))
    ours, baseline = bench.build("helios", archive).less(start_up), bench.baseline("helios", archive)
    yield Result("Helios, 3.4 M jobs, less a small build", ours, baseline)
    yield Result("Its floor", bench.floor("helios", archive), baseline)


def table(bench: Bench) -> Iterator[Result]:
    """The same rows go through a map and through Helios's own reader and models."""
    small_archive = _helios(bench, "helios-small.zip", 0.1)
    archive = _helios(bench, "helios-tripled.zip", 3 * helios_sample.FULL_SCALE * bench.scale)
    flags = "--cluster", "ours", "--map", str(bench.input("helios.yml", lambda path: path.write_text(HELIOS_MAP)))
    ours = bench.build("table", archive, *flags).less(bench.small_build("table", small_archive, *flags))
    baseline = bench.build("helios", archive).less(bench.small_build("helios", small_archive))
    yield Result("10 M jobs through a map, against `build helios` on the same rows, less a small build", ours, baseline)


def philly(bench: Bench) -> Iterator[Result]:
    scale = philly_sample.FULL_SCALE * bench.scale
    archive = bench.input("philly.tar.gz", lambda path: philly_sample.write_archive(path, scale, 0))
    ours, baseline = bench.build("philly", archive), bench.baseline("philly", archive)
    yield Result("Philly, 3 files of 45 M rows", ours, baseline)
    yield Result("Its floor", bench.floor("philly", archive), baseline)


def alibaba(bench: Bench) -> Iterator[Result]:
    def generate(name: str, rows: float) -> Path:
        return bench.input(name, lambda path: alibaba_sample.write_days(path, [109], int(rows), zipped=False))

    folder = generate("alibaba-day", alibaba_sample.REAL_POD_ROWS_A_DAY * bench.scale)
    start_up = bench.small_build("alibaba", generate("alibaba-small", 2400))
    ours = bench.build("alibaba", folder).less(start_up)
    baseline = bench.baseline("alibaba", folder / "asi_opensource_pod_hourly" / "day=109")
    yield Result("Alibaba, a 36 M row day, less a small build", ours, baseline)
    yield Result("Its floor", bench.floor("alibaba", folder), baseline)


def alibaba_summary(bench: Bench) -> Iterator[Result]:
    rows = int(alibaba_sample.REAL_SUMMARY_ROWS * bench.scale)
    folder = bench.input("alibaba-summary", lambda path: alibaba_sample.write_summary(path, rows, zipped=False))
    ours = bench.build("alibaba", folder)
    yield Result("Alibaba, the 40 M row summary", ours, bench.baseline("alibaba_summary", folder))


def supercloud(bench: Bench) -> Iterator[Result]:
    def generate(name: str, files: int, size: float) -> Path:
        return bench.input(name, lambda path: supercloud_sample.write_full_rate(path, 1, files, int(size)))

    start_up = bench.small_build("supercloud", generate("supercloud-small", 4, 1e6))
    for files in (4, 4000):
        folder = generate(f"supercloud-{files}", files, 2.1e9 * bench.scale)
        ours, baseline = bench.build("supercloud", folder).less(start_up), bench.baseline("supercloud", folder)
        yield Result(f"Supercloud, 2.1 GB in {files:,} files, less a small build", ours, baseline)


def pai(bench: Bench) -> Iterator[Result]:
    folder = bench.input("pai", lambda path: pai_sample.write_trace(path, pai_sample.FULL_SCALE * bench.scale, 0))
    yield Result("PAI, 7.5 M instances", bench.build("pai", folder))


def studies(bench: Bench) -> Iterator[Result]:
    """Helios has 1.6 M GPU jobs. On eight nodes none is left out, and most of a cluster's jobs wait at once.

    Those nodes are a what-if, so the trace's own queues are replayed too.
    """
    bench.build("helios", _helios(bench, "helios.zip", helios_sample.FULL_SCALE * bench.scale))
    nodes = bench.input("nodes.csv", lambda path: path.write_text("virtual_cluster,nodes,gpus_per_node\n*,8,8\n"))
    fifo, crowded = ("simulate", "--policy", "fifo"), ("--nodes", str(nodes))
    yield Result("`fifo` on the trace's own queues", usual := bench.run(*fifo))
    yield Result("`srtf` on those, against `fifo`", bench.run("simulate", "--policy", "srtf"), usual)
    quarter = bench.run(*fifo, *crowded, "--until", "2020-05-16", "--cold-start")
    yield Result("`fifo` on eight nodes, all the jobs against a quarter", bench.run(*fifo, *crowded), quarter)
    yield Result("`predict` with `trees`", bench.run("predict", "--predictor", "trees"))


def backfill(bench: Bench) -> Iterator[Result]:
    """Tens of thousands of jobs wait at once."""
    jobs = int(1_000_000 * bench.scale)
    folder = bench.input("deep-queue", lambda path: deep_queue.write_cluster(path, jobs))
    bench.build("slurm", folder / "sacct.txt", "--inventory", str(folder / "nodes.txt"))
    with gputrace.connect(bench.folder / "home") as connection:
        [(middle,)] = connection.execute("select median(submitted_at) from marts.jobs").fetchall()
    flags = ("simulate", "--policy", "backfill")
    whole, half = bench.run(*flags), bench.run(*flags, "--until", middle.isoformat(), "--cold-start")
    yield Result("`backfill`, 1 M jobs on 500 nodes, against the first half", whole, half)
    yield Result("The same against `fifo`", whole, bench.run("simulate", "--policy", "fifo"))


def _helios(bench: Bench, name: str, scale: float) -> Path:
    return bench.input(name, lambda path: helios_sample.write_archive(path, scale, 0))


CASES = (small, helios, table, philly, alibaba, alibaba_summary, supercloud, pai, studies, backfill)
