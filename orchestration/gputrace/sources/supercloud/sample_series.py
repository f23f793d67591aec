"""Synthetic GPU and CPU series. GPU lines are drawn from a pool and only their times are new, which is quick."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import datetime
from pathlib import Path
from zoneinfo import ZoneInfo

import numpy as np

from gputrace.sources import sampling

NEW_YORK = ZoneInfo("America/New_York")
GPU_HEADER = (
    "timestamp,gpu_index,utilization_gpu_pct,utilization_memory_pct,memory_free_MiB,memory_used_MiB,"
    "temperature_gpu,temperature_memory,power_draw_W,pcie_link_width_current"
)
CLOCK_HEADER = ",clocks_current_sm_MHz,clocks_current_memory_MHz,clocks_current_video_MHz,power_limit_W"
CPU_HEADER = (
    "Step,Node,Series,ElapsedTime,EpochTime,CPUFrequency,CPUTime,CPUUtilization,RSS,VMSize,Pages,ReadMB,WriteMB"
)
SUMMARY_HEADER = "Step,Node,Series,ElapsedTime,Sum_CPUTime,Avg_CPUUtilization,Max_CPUUtilization,Max_RSS"
POOL_TICKS = 17
CPU_PERIOD_S = 60


@dataclass(frozen=True)
class Job:
    job_id: str
    submit: int
    start: int
    end: int
    nodes: list[str]
    gpus: int  # on each node
    level: int  # the usual utilisation while it is busy
    memory_gib: int
    model: str | None  # its label, if it has one


class SeriesWriter:
    """A tick is the lines that share a whole second: ten samples at the real rate, else one."""

    def __init__(self, random: np.random.Generator, period_s: float) -> None:
        self.random = random
        self.tick_s, self.tick_samples = max(1, round(period_s)), max(1, round(1 / period_s))
        self.pools: dict[tuple[int, int, int, bool], list[list[bytes]]] = {}

    def write_gpu(self, folder: Path, job: Job, *, has_clocks: bool = False, size: int | None = None) -> None:
        """With `size`, each file goes on or stops so as to be that large."""
        folder.mkdir(parents=True, exist_ok=True)
        end = job.end + (40 if size is None else (job.end - job.start) // 4 + 1)
        busy = sampling.busy_minutes(self.random, end // 60 - job.start // 60 + 1).tolist()
        for node in job.nodes:
            with (folder / f"{job.job_id}-{node}.csv").open("wb") as file:
                written = file.write(f"{GPU_HEADER}{CLOCK_HEADER * has_clocks}\n".encode())
                for tick in self._ticks(job, end, busy, has_clocks):
                    written += file.write(tick)
                    if size is not None and written >= size:
                        break

    def write_cpu(self, folder: Path, job: Job) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        elapsed = range(0, job.end - job.start, CPU_PERIOD_S)
        series, summary = [CPU_HEADER], [SUMMARY_HEADER]
        for step, cores, peak_kib in (("-1", 0, 900), ("batch", self.random.uniform(1, 12), job.memory_gib * 2**21)):
            used = np.round(cores * self.random.uniform(70, 110, len(elapsed)), 1).tolist()
            rss = [peak_kib * min(second + 60, 600) // 600 for second in elapsed]
            series += [
                f"{step},{job.nodes[0]},0,{second},{job.start + second},2500,{pct * CPU_PERIOD_S / 100:.2f},{pct},"
                f"{kib},{2 * kib},0,{pct / 50:.3f},{pct / 400:.3f}"
                for second, pct, kib in zip(elapsed, used, rss, strict=True)
            ]
            totals = f"{sum(used) * CPU_PERIOD_S / 100:.2f},{sum(used) / len(used):.3f},{max(used)},{max(rss)}"
            summary.append(f"{step},{job.nodes[0]},0,{elapsed[-1]},{totals}")
        (folder / f"{job.job_id}-timeseries.csv").write_text("\n".join(series) + "\n")
        (folder / f"{job.job_id}-summary.csv").write_text("\n".join(summary) + "\n")

    def _ticks(self, job: Job, end: int, busy: list[bool], has_clocks: bool) -> Iterator[bytes]:
        pools = [self._pool(job.gpus, level, job.memory_gib, has_clocks) for level in (0, job.level // 8 * 8 + 4)]
        hour = offset = 0
        for count, second in enumerate(range(job.start, end, self.tick_s)):
            if second // 3600 != hour:
                hour, ahead = second // 3600, datetime.fromtimestamp(second, NEW_YORK).utcoffset()
                offset = int(ahead.total_seconds()) if ahead else 0
            yield (b"%d" % (second + offset)).join(pools[busy[second // 60 - job.start // 60]][count % POOL_TICKS])

    def _pool(self, gpus: int, level: int, memory_gib: int, has_clocks: bool) -> list[list[bytes]]:
        """Ticks as the parts between which the second is written."""
        key = gpus, level, memory_gib, has_clocks
        if key not in self.pools:
            shape, used = (POOL_TICKS, self.tick_samples * gpus), memory_gib * 1000 + 37
            utilisation = np.clip(level + self.random.integers(-12, 13, shape), 1, 100) * (level > 0)
            power = 26 + utilisation * 2.1 + self.random.uniform(0, 9, shape)
            self.pools[key] = [
                [b""]
                + [
                    f".{line // gpus}{line % gpus + 3},{line % gpus},{pct},{pct // 2},{32510 - used},{used},"
                    f"{31 + pct // 3},{29 + pct // 3},{watts:.2f},16{',1380,877,1237,250.0' * has_clocks}\n".encode()
                    for line, (pct, watts) in enumerate(zip(*tick, strict=True))
                ]
                for tick in zip(utilisation.tolist(), power.tolist(), strict=True)
            ]
        return self.pools[key]
