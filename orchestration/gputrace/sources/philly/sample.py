"""A synthetic `trace-data.tar.gz`: two clocks, the repeated hour, ragged rows, broken attempts and a wrong list."""

import json
import tarfile
import tempfile
from contextlib import ExitStack
from datetime import UTC, datetime
from pathlib import Path
from typing import IO, Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from isal import igzip

from gputrace.sources import sampling

FULL_SCALE = 327
CLOCKS_GO_BACK = int(datetime(2017, 11, 5, 9, tzinfo=UTC).timestamp()) // 60
WIDTHS = (8, 8, 2, 8, 8, 2, 4, 2, 8, 8, 2, 8)
STATUSES = {"Pass": 72, "Failed": 16, "Killed": 12}
VIRTUAL_CLUSTERS = ("6214e9", "103959", "a1f3c0", "0e4a5b", "77d2ee")
# Readings are means of 60 whole percentages. The last entry is an offline minute.
READINGS = pa.array([*(str(round(total / 60, 9)) for total in range(6001)), "NA"])
OFFLINE = 6001
HEADERS = {
    "cluster_gpu_util": "time,machineId," + ",".join(f"gpu{number}_util" for number in range(8)),
    "cluster_cpu_util": "time,machine_id,cpu_util",
    "cluster_mem_util": "time,machine_id,mem_total,mem_free",
    "cluster_machine_list": "machineId, number of GPUs, single GPU mem",
}


def write_archive(path: Path, scale: float, seed: int) -> Path:
    machines = int(np.clip(24 * scale**0.55, 3, 552))
    days = max(1, round(96 * scale / machines))
    cluster = _Cluster(np.random.default_rng(seed), CLOCKS_GO_BACK - days * 720, days * 1440)
    path.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=path.parent) as work:
        with ExitStack() as stack:
            files: dict[str, IO[bytes]] = {name: stack.enter_context(Path(work, name).open("wb")) for name in HEADERS}
            for name, header in HEADERS.items():
                files[name].write(f"{header}\n".encode())
            for group in _groups(machines):
                cluster.write_machines(group, files)
        Path(work, "cluster_job_log").write_text(json.dumps(cluster.jobs, indent=4))
        Path(work, sampling.NOTE_NAME).write_bytes(sampling.NOTE)
        with (
            igzip.IGzipFile(path, "wb", compresslevel=2, mtime=0) as packed,
            tarfile.open(None, "w|", packed) as archive,
        ):
            for file in sorted(Path(work).iterdir()):
                entry = tarfile.TarInfo(f"trace-data/{file.name}")
                entry.size = file.stat().st_size
                with file.open("rb") as content:
                    archive.addfile(entry, content)
    return path


def _groups(machines: int) -> list[list[int]]:
    """Machines that run jobs together: the first two of each dozen, and the rest alone."""
    return [[n, n + 1] if n % 12 == 0 and n + 1 < machines else [n] for n in range(machines) if n % 12 != 1]


class _Cluster:
    def __init__(self, random: np.random.Generator, first_minute: int, minutes: int) -> None:
        self.random, self.first_minute, self.minutes = random, first_minute, minutes
        self.jobs: list[dict[str, Any]] = []
        utc = first_minute + np.arange(minutes)
        local = (utc - np.where(utc < CLOCKS_GO_BACK, 420, 480)).astype("datetime64[m]").astype("datetime64[s]")
        labels = np.where(utc < CLOCKS_GO_BACK + 60, "PDT", "PST")
        self.times = pc.binary_join_element_wise(pa.array(local).cast(pa.string()), pa.array(labels), " ")
        self.order = np.arange(minutes).reshape(-1, 1440)[random.permutation(minutes // 1440)].ravel()
        self.second_pass = (utc >= CLOCKS_GO_BACK) & (utc < CLOCKS_GO_BACK + 60)

    def write_machines(self, group: list[int], files: dict[str, IO[bytes]]) -> None:
        width = WIDTHS[group[0] % 12]
        usage = np.zeros((len(group), width, self.minutes), int)
        size = width if len(group) > 1 else int(self.random.choice([s for s in (1, 1, 2, 4, 8, 8) if s <= width]))
        for first_gpu in range(0, width, size):
            self._fill_with_jobs(group, range(first_gpu, first_gpu + size), usage)
        for machine, readings in zip(group, usage, strict=True):
            offline = self.random.random(self.minutes) < 0.02
            cpu = np.minimum(readings.mean(axis=0) * 0.4 + self.random.integers(30, 400, self.minutes), 6000)
            readings[:, offline] = OFFLINE
            readings[0, self.random.random(self.minutes) < 0.002] = OFFLINE
            values = _join(*(READINGS.take(gpu) for gpu in readings), "")
            # GPU rows of the repeated hour come once, at double width.
            doubled = pc.if_else(np.roll(self.second_pass, -60), pc.binary_repeat(values, 2), values)
            self._write(files["cluster_gpu_util"], machine, doubled, self.order[~self.second_pass[self.order]])
            cpu_values = READINGS.take(np.where(offline, OFFLINE, cpu.astype(int)))
            self._write(files["cluster_cpu_util"], machine, cpu_values, self.order)
            free = pa.array(np.round(5e8 - cpu * 7e4 + self.random.integers(0, 3000, self.minutes) / 3, 4))
            memory = pc.if_else(offline, "NA,NA", _join("528272672.0", free.cast(pa.string())))
            self._write(files["cluster_mem_util"], machine, memory, self.order)
            files["cluster_machine_list"].write(f"m{machine},{'8, 24GB' if width == 2 else '2, 12GB'}\n".encode())

    def _write(self, file: IO[bytes], machine: int, values: pa.Array, order: np.ndarray) -> None:
        lines = pc.binary_join_element_wise(_join(self.times, f"m{machine}", values), "\n", "").take(order)
        file.write(lines.buffers()[2][: pc.sum(pc.binary_length(lines)).as_py()])

    def _fill_with_jobs(self, group: list[int], gpus: range, usage: np.ndarray) -> None:
        random, now_s = self.random, 0
        detail = [{"ip": f"m{machine}", "gpus": [f"gpu{gpu}" for gpu in gpus]} for machine in group]
        while (now_s := now_s + int(random.exponential(16_000))) < self.minutes * 60:
            submitted_s, attempts = now_s - int(random.lognormal(4, 2) % 200_000), []
            for _ in range(random.geometric(0.76)):
                start_s = now_s + int(random.integers(5, 120))
                now_s = start_s + int(min(random.lognormal(7.5, 2.5), self.minutes * 40))
                self._use_gpus(usage[:, gpus.start : gpus.stop, -(-start_s // 60) : -(-now_s // 60)])
                attempts.append(self._attempt(start_s, now_s, detail))
            user = int(sampling.skewed_choice(random, 60, 1)[0])
            job = {
                "status": str(sampling.weighted_choice(random, STATUSES)),
                "vc": VIRTUAL_CLUSTERS[user % len(VIRTUAL_CLUSTERS)],
                "jobid": f"application_1500000000000_{len(self.jobs) + 1:04}",
                "attempts": attempts if random.random() > 0.02 else [],
                "submitted_time": self._time(submitted_s),
                "user": f"{user * 104729 + 0xA00000:06x}",
            }
            self.jobs.append(job)

    def _use_gpus(self, usage: np.ndarray) -> None:
        level = self.random.uniform(1200, 5800)
        usage[:] = np.clip(level + self.random.integers(-400, 400, usage.shape), 1, 6000)
        usage *= sampling.busy_minutes(self.random, usage.shape[2])
        if self.random.random() < 0.15:
            usage[:, 1:] = usage[1:] = 0

    def _attempt(self, start_s: int, end_s: int, detail: list[dict[str, Any]]) -> dict[str, Any]:
        attempt: dict[str, Any] = {"start_time": self._time(start_s), "end_time": self._time(end_s), "detail": detail}
        oddities: list[dict[str, Any]] = [
            {"end_time": None},
            {"end_time": "None"},
            {"start_time": ""},
            {"end_time": self._time(start_s - 9)},
            {"detail": []},
            {"detail": detail + detail[:1]},
        ]
        oddity = self.random.integers(0, 90)
        return attempt | oddities[oddity] if oddity < len(oddities) else attempt

    def _time(self, seconds: int) -> str:
        return f"{datetime.fromtimestamp(self.first_minute * 60 + seconds, UTC):%Y-%m-%d %H:%M:%S}"


def _join(*fields: pa.Array | str) -> pa.Array:
    return pc.binary_join_element_wise(*fields, ",")
