"""Wall time, processor time and peak memory of a command and everything that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

POLL_S = 0.05


@dataclass(frozen=True)
class Cost:
    seconds: float
    core_seconds: float
    peak_bytes: int

    def less(self, fixed: "Cost") -> "Cost":
        return Cost(self.seconds - fixed.seconds, self.core_seconds - fixed.core_seconds, self.peak_bytes)


def measure(*command: object) -> Cost:
    started, used, peak = time.perf_counter(), _core_seconds(), 0
    with tempfile.TemporaryFile() as output:
        process = subprocess.Popen([str(part) for part in command], stdout=output, stderr=output)
        while process.returncode is None:
            with suppress(psutil.Error):
                root = psutil.Process(process.pid)
                peak = max(peak, sum(member.memory_info().rss for member in [root, *root.children(recursive=True)]))
            with suppress(subprocess.TimeoutExpired):
                # A wait with a timeout sleeps in steps, which would show in the time of a short command.
                process.wait(POLL_S if time.perf_counter() - started > 2 else 0.003)
        seconds = time.perf_counter() - started
        if process.returncode:
            output.seek(0)
            sys.exit(f"{command} failed:\n{output.read().decode(errors='replace')[-3000:]}")
    return Cost(seconds, _core_seconds() - used, peak)


def median_of(runs: int, *command: object) -> Cost:
    return sorted((measure(*command) for _ in range(runs)), key=lambda cost: cost.seconds)[runs // 2]


def total_of(costs: list[Cost]) -> Cost:
    seconds, core_seconds = sum(cost.seconds for cost in costs), sum(cost.core_seconds for cost in costs)
    return Cost(seconds, core_seconds, max(cost.peak_bytes for cost in costs))


def _core_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
