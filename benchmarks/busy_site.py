"""A site whose GPUs are all held, as sacct exports and as a stand-in for its Prometheus.

A real server cannot be filled with a month of this in reasonable time. The stand-in works each reply out when asked.
"""

import gzip
import json
import re
import threading
from collections.abc import Iterator
from contextlib import contextmanager
from datetime import UTC, datetime
from functools import lru_cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path
from urllib.parse import parse_qs

import numpy as np

from gputrace.sources import sampling

FIRST_S, DAY_S, PERIOD_S, GPUS_ON_A_NODE = 1_735_689_600, 86400, 30, 8  # from 2025-01-01
RUN_S = (1900, 7300, 11_100, 29_000, 100_000)  # each GPU runs jobs of one of these lengths, back to back
LEVELS = {"DCGM_FI_DEV_GPU_UTIL": 1, "DCGM_FI_DEV_FB_USED": 800, "DCGM_FI_DEV_POWER_USAGE": 3.917}
PATTERNS = 40  # GPUs share this many patterns of use, so that a reply is quick to make


def stamp(seconds: int) -> str:
    return f"{datetime.fromtimestamp(seconds, UTC):%Y-%m-%dT%H:%M:%S}"


def write_export(path: Path, gpus: int, days: range) -> Path:
    """As sacct would print those days at their end."""
    since, until = FIRST_S + days.start * DAY_S, FIRST_S + days.stop * DAY_S
    lines = ["JobIDRaw|User|Account|State|Submit|Start|End|ElapsedRaw|NodeList|AllocTRES"]
    for gpu in range(gpus):
        for job, start, end in _jobs(gpu, gpus, since, until):
            state, ended = ("COMPLETED", stamp(end)) if end <= until else ("RUNNING", "Unknown")
            times = f"{stamp(start)}|{stamp(start)}|{ended}|{min(end, until) - start}"
            lines.append(f"{job}|user{job % 90}|lab{job % 9}|{state}|{times}|n{gpu // GPUS_ON_A_NODE}|gres/gpu=1")
    return sampling.write_folder(path.parent, {path.name: "\n".join([*lines, ""]).encode()}) / path.name


def job_ids(gpus: int, day: int) -> list[int]:
    since = FIRST_S + day * DAY_S
    return [job for gpu in range(gpus) for job, _, _ in _jobs(gpu, gpus, since, since + DAY_S)]


@contextmanager
def prometheus(gpus: int) -> Iterator[str]:
    class Handler(BaseHTTPRequestHandler):
        def do_POST(self) -> None:
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            metric, window = re.findall(r"(\w+)\{.*\[(\d+)s\]", form["query"][0])[0]
            until = round(float(form["time"][0]))
            series = _series(metric, gpus, max(FIRST_S, until - int(window)), until) if metric in LEVELS else []
            body = gzip.compress(f'{{"status":"success","data":{{"result":[{",".join(series)}]}}}}'.encode(), 1)
            self.send_response(200)
            self.send_header("Content-Encoding", "gzip")
            self.end_headers()
            self.wfile.write(body)

        def log_message(self, *_: object) -> None:
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        try:
            yield f"http://127.0.0.1:{server.server_port}"
        finally:
            server.shutdown()


def _jobs(gpu: int, gpus: int, since: int, until: int) -> Iterator[tuple[int, int, int]]:
    """Id, start and end. Ids rise with time, as Slurm's do."""
    run_s = RUN_S[gpu % len(RUN_S)]
    for start in range(since - (since - FIRST_S) % run_s, until, run_s):
        yield (start - FIRST_S) // min(RUN_S) * gpus + gpu + 1, start, start + run_s


def _series(metric: str, gpus: int, since: int, until: int) -> Iterator[str]:
    for gpu in range(gpus):
        for job, start, end in _jobs(gpu, gpus, since, until):
            if values := _values(metric, gpu % PATTERNS, max(start, since), min(end, until)):
                labels = {"__name__": metric, "gpu": str(gpu % GPUS_ON_A_NODE), "UUID": f"GPU-{gpu:032}"}
                labels |= {"Hostname": f"n{gpu // GPUS_ON_A_NODE}.example", "hpc_job": str(job)}
                yield f'{{"metric":{json.dumps(labels)},"values":[{values}]}}'


@lru_cache(maxsize=1000)
def _values(metric: str, pattern: int, since: int, until: int) -> str:
    times = np.arange(since + (7 - since) % PERIOD_S, until, PERIOD_S)
    used = (times // PERIOD_S * (pattern + 37) ** 2 % 101) * ((times // 420 + pattern) % 5 > 0)
    return ",".join(f'[{t}.123,"{v:g}"]' for t, v in zip(times.tolist(), used * LEVELS[metric], strict=True))
