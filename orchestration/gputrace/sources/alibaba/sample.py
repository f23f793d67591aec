"""Synthetic copies of the Alibaba trace in the publisher's layout, from the demo's size to the real one."""

import zipfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import IO

import pyarrow as pa
import pyarrow.parquet as pq

from gputrace.home.budget import Budget
from gputrace.parallel import ordered_map
from gputrace.sources.alibaba.listing import PODS, SUMMARY
from gputrace.sources.alibaba.plan import NETWORK_DAYS
from gputrace.sources.alibaba.sample_fleet import Fleet
from gputrace.sources.sampling import NOTE, NOTE_NAME

REAL_POD_ROWS_A_DAY = 36_000_000
REAL_GPU_SHARE = 0.08
REAL_SUMMARY_ROWS = 40_522_321
SUMMARY_GROUP_ROWS = 1_000_000


def write_demo(folder: Path, scale: float = 1, seed: int = 0) -> Path:
    """Three days and a summary. More of the pods have GPUs than in the real trace, so that charts have data."""
    pod_rows = max(2400, int(60_000 * scale))
    write_days(folder, (5, 109, 110), pod_rows, gpu_share=0.5, seed=seed)
    return write_summary(folder, max(200, int(20_000 * scale)), pod_rows, gpu_share=0.5, seed=seed)


def write_days(
    folder: Path,
    days: Iterable[int],
    pod_rows_a_day: int = REAL_POD_ROWS_A_DAY,
    *,
    gpu_share: float = REAL_GPU_SHARE,
    hours: Iterable[int] = range(24),
    zipped: bool = True,
    seed: int = 0,
) -> Path:
    """The three hourly tables, as stored ZIP archives or unpacked. A day's rows do not depend on the other days."""
    fleet = Fleet(pod_rows_a_day // 24, gpu_share, seed)
    hours = list(hours)
    places = [(day, hour) for day in sorted(days, key=str) for hour in hours]
    for table, make in ((PODS, fleet.pods), ("server_hourly", fleet.servers), ("network_hourly", fleet.network)):
        own = [(day, hour) for day, hour in places if table != "network_hourly" or day in NETWORK_DAYS]
        if not own:
            continue
        with _table_files(folder, table, zipped) as create:
            contents = ordered_map(partial(_parquet_bytes, make), own, Budget().threads)
            for (day, hour), content in zip(own, contents, strict=True):
                with create(f"day={day}/hour={hour:02}/part-000.parquet") as file:
                    file.write(content)
    return folder


def write_summary(
    folder: Path,
    rows: int = REAL_SUMMARY_ROWS,
    pod_rows_a_day: int = REAL_POD_ROWS_A_DAY,
    *,
    gpu_share: float = REAL_GPU_SHARE,
    zipped: bool = True,
    seed: int = 0,
) -> Path:
    """The execution summary of the fleet that `write_days` makes from the same arguments."""
    fleet = Fleet(pod_rows_a_day // 24, gpu_share, seed)
    with (
        _table_files(folder, SUMMARY, zipped) as create,
        create("part-000.parquet") as file,
        pq.ParquetWriter(file, fleet.spans(0, 1).schema, compression="zstd", store_schema=False) as writer,
    ):
        for first in range(0, rows, SUMMARY_GROUP_ROWS):
            writer.write_table(fleet.spans(first, min(SUMMARY_GROUP_ROWS, rows - first)))
    return folder


def _parquet_bytes(make: Callable[[int, int], pa.Table], place: tuple[int, int]) -> pa.Buffer:
    sink = pa.BufferOutputStream()
    # Without the Arrow schema, dictionary columns are read back as the plain text that the publisher has.
    pq.write_table(make(*place), sink, store_schema=False)
    return sink.getvalue()


@contextmanager
def _table_files(folder: Path, table: str, zipped: bool) -> Iterator[Callable[[str], IO[bytes]]]:
    root = f"asi_opensource_{table}"
    folder.mkdir(parents=True, exist_ok=True)

    def create_plain(name: str) -> IO[bytes]:
        (folder / root / name).parent.mkdir(parents=True, exist_ok=True)
        return (folder / root / name).open("wb")

    if not zipped:
        with create_plain(NOTE_NAME) as note:
            note.write(NOTE)
        yield create_plain
        return
    with zipfile.ZipFile(folder / f"{root}.zip", "w") as archive:
        archive.writestr(zipfile.ZipInfo(f"{root}/{NOTE_NAME}"), NOTE)
        yield lambda name: archive.open(zipfile.ZipInfo(f"{root}/{name}"), "w", force_zip64=True)
