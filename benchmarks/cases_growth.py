"""Homes of many days and shards: what one more costs, and whether reading them stays within memory."""

import shutil
from collections.abc import Iterator
from pathlib import Path

import pyarrow.compute as pc
import pyarrow.parquet as pq

from bench import Bench, Result
from gputrace.progress import count_text
from gputrace.sources.alibaba import sample as alibaba_sample
from gputrace.sources.alibaba.sample_fleet import Fleet
from gputrace.sources.supercloud import sample as supercloud_sample
from measure import Cost, total_of

REDUCED_ROWS_A_DAY = 2_000_000
INPUT_ROWS_AT_ONCE = 400_000_000  # about 4 GB of input
QUERY = """
    select job_type, count(distinct job_key) as pods, sum(idle_gpu_hours) / sum(observed_gpu_hours) as idle_share
    from marts.hourly_pod_usage group by all"""


def alibaba_all_days(bench: Bench) -> Iterator[Result]:
    """The summary shrinks with the days, since it describes the same pods."""
    rows = int(REDUCED_ROWS_A_DAY * bench.scale)
    spans = alibaba_sample.REAL_SUMMARY_ROWS * rows // alibaba_sample.REAL_POD_ROWS_A_DAY
    folder = alibaba_sample.write_summary(bench.fresh("summary"), spans, rows)
    yield Result(f"Alibaba, a summary of {spans / 1e6:.2g} M rows", bench.build("alibaba", folder))
    shutil.rmtree(folder)
    yield from _days(bench, 185, rows)


def alibaba_real_days(bench: Bench) -> Iterator[Result]:
    bench.fresh("home")
    yield from _days(bench, 20, int(alibaba_sample.REAL_POD_ROWS_A_DAY * bench.scale))


def supercloud_shards(bench: Bench) -> Iterator[Result]:
    """With one sample a minute, 40 MB give the models the work of a real shard."""
    size = int(4e9 * bench.scale)
    folder = bench.input(
        "supercloud-shards", lambda path: supercloud_sample.write_full_rate(path, 100, 1100, size, period_s=60)
    )

    def load(shards: str) -> Cost:
        return bench.build("supercloud", folder, "--shards", shards, keep_home=shards != "0")

    yield Result("Supercloud, the first shard", load("0"))
    yield Result("The second shard", second := load("1"))
    yield Result("The next 97 shards", load("2-98"))
    yield Result("The hundredth shard, against the second", load("99"), second)


def _days(bench: Bench, count: int, rows: int) -> Iterator[Result]:
    def load(days: range) -> Cost:
        folder = write_days(bench.fresh("days"), days, rows)
        cost = bench.build("alibaba", folder, keep_home=True)
        shutil.rmtree(folder)
        return cost

    yield Result(f"Alibaba, the first day of {rows / 1e6:g} M rows", load(range(1)))
    yield Result("The second day", second := load(range(1, 2)))
    middle, step = range(2, count - 1), INPUT_ROWS_AT_ONCE // rows
    loads = [load(middle[first : first + step]) for first in range(0, len(middle), step)]
    yield Result(f"The next {len(middle)} days, in {count_text(len(loads), 'build')}", total_of(loads))
    yield Result(f"Day {count}, against the second", load(range(count - 1, count)), second)
    yield Result("A query of every pod-hour", bench.run("query", QUERY))
    yield Result("`report`", bench.run("report"))
    for name in ("alibaba-figures", "parquet"):
        yield Result(f"`export {name}`", bench.run("export", name, "--out", bench.fresh("export")))
    bench.fresh("export")


def write_days(folder: Path, days: range, rows: int) -> Path:
    """Each day has its own GPU pods. Nine rows in ten have no GPU, and every hour links to one file of those."""
    share = alibaba_sample.REAL_GPU_SHARE
    alibaba_sample.write_days(folder, days, rows // 10, gpu_share=10 * share, zipped=False)
    pods = Fleet(rows // 24, share, seed=0).pods(0, 0)
    first, *others = folder.glob("*pod_hourly/day=*/hour=*")
    cpu_only = pods.filter(pc.field("gpu_request") == 0).slice(0, rows // 24 - rows // 240)
    pq.write_table(cpu_only, first / "part-001.parquet", store_schema=False)
    for hour in others:
        (hour / "part-001.parquet").hardlink_to(first / "part-001.parquet")
    return folder


CASES = (alibaba_all_days, alibaba_real_days, supercloud_shards)
