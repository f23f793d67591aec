"""Wall time, processor time and peak memory of a command and everything that it starts."""

import os
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from dataclasses import dataclass

import psutil

POLL_S, LIST_S = 0.05, 1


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
        root, listed_at = psutil.Process(process.pid), started
        members = [root]
        while process.returncode is None:
            # Listing the children at each poll would take a tenth of a core from the command.
            if time.perf_counter() - listed_at > LIST_S:
                with suppress(psutil.Error):
                    members, listed_at = [root, *root.children(recursive=True)], time.perf_counter()
            peak = max(peak, sum(map(_memory, members)))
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


def _memory(process: psutil.Process) -> int:
    try:
        return process.memory_info().rss
    except psutil.Error:  # it has ended
        return 0


def _core_seconds() -> float:
    times = os.times()
    return times.children_user + times.children_system
