"""The pods' spans and readings from the lake, for `verify`."""

from collections import defaultdict
from datetime import datetime, timedelta
from pathlib import Path
from random import Random

from gputrace.ingest.recount import Counts, Reading, SpanRef, count_minutes, drawn, is_one_of, lake_rows
from gputrace.sources.genai import ZERO_S

TABLE = "pod_gpu_duty_cycle"
GAP_S = 600


def sample_spans(lake: dict[str, list[Path]], size: int, random: Random) -> list[SpanRef]:
    pods = drawn((row["container_ip"] for row in lake_rows(lake[TABLE], columns=["container_ip"])), size, random)
    return drawn(_spans(lake, pods), size, random)


def recount(lake: dict[str, list[Path]], spans: list[SpanRef]) -> dict[SpanRef, list[Counts]]:
    return {
        span: [count_minutes(readings[0].minute, readings[-1].minute + timedelta(minutes=1), {"": {0}}, readings)]
        for span, readings in _spans(lake, [span.job_id for span in spans]).items()
    }


def _spans(lake: dict[str, list[Path]], pods: list[str]) -> dict[SpanRef, list[Reading]]:
    spans: dict[SpanRef, list[Reading]] = defaultdict(list)
    latest: dict[str, tuple[int, float]] = {}
    for row in sorted(lake_rows(lake[TABLE], is_one_of("container_ip", pods)), key=lambda row: row["timestamp_anon"]):
        pod, second = row["container_ip"], row["timestamp_anon"] - ZERO_S
        number, before = latest.get(pod, (1, second))
        latest[pod] = number + (second - before > GAP_S), second
        minute = datetime.min + timedelta(minutes=second // 60)
        spans[SpanRef("genai", pod, latest[pod][0])].append(Reading("", 0, minute, row["value"]))
    return spans
