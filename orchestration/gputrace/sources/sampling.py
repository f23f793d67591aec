"""What the generators of synthetic traces share."""

import gzip
import io
import tarfile
from pathlib import Path

import numpy as np
import pyarrow as pa
import pyarrow.csv

NOTE_NAME = "SYNTHETIC.txt"
NOTE = b"Synthetic data made by gputrace. It has the publisher's format and none of the publisher's rows.\n"


def skewed_choice(random: np.random.Generator, choices: int, size: int, power: float = 1.1) -> np.ndarray:
    """Indices where the first few take most, as users and virtual clusters do."""
    weights = 1 / np.arange(1, choices + 1) ** power
    return random.choice(choices, size, p=weights / weights.sum())


def weighted_choice(random: np.random.Generator, weights: dict, size: int | None = None) -> np.ndarray:
    shares = np.array(list(weights.values()), float)
    return random.choice(np.array(list(weights)), size, p=shares / shares.sum())


def working_hours(random: np.random.Generator, days: int, size: int) -> np.ndarray:
    """Sorted seconds from the first midnight, thinner at night."""
    by_hour = 1.3 + np.sin((np.arange(24) - 9) / 24 * 2 * np.pi)
    hours = random.integers(0, days, size) * 24 + random.choice(24, size, p=by_hour / by_hour.sum())
    return np.sort(hours * 3600 + random.integers(0, 3600, size))


def busy_minutes(random: np.random.Generator, minutes: int) -> np.ndarray:
    """Which of a job's minutes use the GPU: a slow start, some pauses, sometimes an idle tail or no use at all."""
    busy = np.full(minutes, random.random() > 0.12)
    busy[: random.geometric(0.4)] = False
    for start in random.integers(0, max(minutes, 1), random.poisson(min(minutes / 150, 40))):
        busy[start : start + int(random.lognormal(1.8, 1.4)) + 1] = False
    if random.random() < 0.2:
        busy[int(minutes * random.uniform(0.4, 1)) :] = False
    return busy


def csv_bytes(table: pa.Table, *, header: bool = True) -> bytes:
    body = io.BytesIO()
    if header:
        body.write(f"{','.join(table.column_names)}\n".encode())
    pyarrow.csv.write_csv(table, body, pyarrow.csv.WriteOptions(include_header=False, quoting_style="none"))
    return body.getvalue()


def write_folder(folder: Path, files: dict[str, bytes]) -> Path:
    """The files and the note that they are synthetic. One named `.tar.gz` is packed as the CSV file of that name."""
    folder.mkdir(parents=True, exist_ok=True)
    for name, data in (files | {NOTE_NAME: NOTE}).items():
        if not name.endswith(".tar.gz"):
            (folder / name).write_bytes(data)
            continue
        entry = tarfile.TarInfo(name.replace(".tar.gz", ".csv"))
        entry.size = len(data)
        with gzip.GzipFile(folder / name, "wb", 1, mtime=0) as packed, tarfile.open(fileobj=packed, mode="w") as tar:
            tar.addfile(entry, io.BytesIO(data))
    return folder


def hex_ids(random: np.random.Generator, count: int, digits: int) -> pa.Array:
    text = pa.py_buffer(random.bytes(count * digits // 2).hex().encode())
    return pa.Array.from_buffers(pa.binary(digits), count, [None, text]).cast(pa.binary()).cast(pa.string())
