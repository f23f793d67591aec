"""A job's timelines as lines of block characters for a terminal, and as SVG paths for a page."""

import math
from itertools import groupby
from typing import NamedTuple

from gputrace.findings.wording import duration, number, percent
from gputrace.reports.job.layout import Clock
from gputrace.reports.job.readings import Gpu, Timeline
from gputrace.safe_text import printable

TERMINAL_STEPS, PAGE_STEPS = 60, 300
BLOCKS, IDLE, UNMEASURED = "▁▂▃▄▅▆▇█", "·", " "
LEGEND = f"A full block is 100%, or the most memory of any GPU. {IDLE} is exactly 0, and a gap has no reading."


class Panel(NamedTuple):
    """One GPU on a page. A path is `steps` wide and 100 high."""

    name: str
    summary: str
    steps: int
    util_path: str
    idle_path: str
    measured_path: str
    memory_path: str  # empty where memory is unmeasured
    memory_measured_path: str


class Section(NamedTuple):
    title: str
    step: str
    start: str
    end: str
    memory_top: str
    panels: list[Panel]


def terminal_lines(timeline: Timeline, clock: Clock) -> list[str]:
    start, end = _edges(timeline, clock)
    top = timeline.peak_memory_gib or 1
    lines = [_title(timeline), f"From {start} to {end}, in steps of {duration(60 * timeline.step_minutes)}."]
    for gpu in timeline.gpus:
        lines += [printable(f"{_name(gpu)}: {_summary(gpu)}"), f"  utilisation |{_blocks(gpu.util_pct, 100)}|"]
        if gpu.totals["peak_memory_gib"] is not None:
            lines.append(f"  memory      |{_blocks(gpu.memory_gib, top)}|")
    return lines


def page_section(timeline: Timeline, clock: Clock) -> Section:
    top = timeline.peak_memory_gib or 1
    panels = [
        Panel(
            _name(gpu),
            _summary(gpu),
            len(gpu.util_pct),
            _area(gpu.util_pct, 100),
            _area([1 if value == 0 else None for value in gpu.util_pct], 1),
            _measured(gpu.util_pct),
            _area(gpu.memory_gib, top),
            _measured(gpu.memory_gib),
        )
        for gpu in timeline.gpus
    ]
    return Section(
        _title(timeline), duration(60 * timeline.step_minutes), *_edges(timeline, clock), number(top), panels
    )


def _title(timeline: Timeline) -> str:
    return "GPUs over time" if timeline.span_number is None else f"GPUs over time, in attempt {timeline.span_number}"


def _edges(timeline: Timeline, clock: Clock) -> tuple[str, str]:
    return clock(60 * timeline.first_minute), clock(60 * timeline.stop_minute)


def _name(gpu: Gpu) -> str:
    index = gpu.totals["gpu_index"]
    return f"{gpu.totals['machine_id'] or ''} {'all GPUs' if index is None else f'GPU {index}'}".strip()


def _summary(gpu: Gpu) -> str:
    totals = gpu.totals
    idle, measured, longest = (
        duration(60 * totals[f"{name}_minutes"]) for name in ("idle", "measured", "longest_idle")
    )
    parts = [f"{percent(totals['gpu_util_pct'])} used"]
    parts.append(
        f"idle {idle} of {measured} (longest {longest})" if totals["idle_minutes"] else f"never idle in {measured}"
    )
    if totals["peak_memory_gib"] is not None:
        parts.append(f"up to {number(totals['peak_memory_gib'])} GiB")
    if totals["gpu_kwh"] is not None:
        parts.append(f"{number(totals['gpu_kwh'])} kWh")
    return ", ".join(parts)


def _blocks(values: list[float | None], top: float) -> str:
    def block(value: float | None) -> str:
        if value is None:
            return UNMEASURED
        if value <= 0:
            return IDLE
        return BLOCKS[min(math.ceil(len(BLOCKS) * value / top), len(BLOCKS)) - 1]

    return "".join(map(block, values))


def _measured(values: list[float | None]) -> str:
    return _area([None if value is None else 1 for value in values], 1)


def _area(values: list[float | None], top: float) -> str:
    """Return a rectangle for each run of equal values."""
    parts, left = [], 0
    for value, run in groupby(values):
        width = len(list(run))
        if value is not None:
            parts.append(f"M{left} 100V{100 - min(100 * value / top, 100):.3g}h{width}V100z")
        left += width
    return "".join(parts)
