import gzip
import tempfile
from collections import defaultdict
from pathlib import Path
from unittest import mock

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from gputrace.errors import GputraceError
from gputrace.ingest.text import blocks
from gputrace.sources.supercloud import read_batches, read_minutes
from gputrace.sources.supercloud.sample import write_full_rate
from support.homes import read
from support.supercloud import CPU, GPU, LOG, job, lines, minutely, sample, seconds, write

NOON = seconds("2021-07-01 12:00")
CLOCKS = ",clocks_current_sm_MHz,clocks_current_memory_MHz,clocks_current_video_MHz,power_limit_W"


def read_shard(folder, files, kind="gpu", **options):
    named = {f"{kind}/0000/{name}": content for name, content in files.items()}
    return read(folder, "supercloud", write(folder / "in", {"slurm-log.csv": lines(LOG, job(1))} | named), **options)


def columns(rows, *names):
    return [tuple(row[name] for name in names) for row in rows]


SAMPLES = st.tuples(st.integers(0, 240), st.integers(0, 2), st.sampled_from([0, 0, 7, 100, None]))


@settings(max_examples=25)
@given(st.lists(st.lists(SAMPLES, max_size=25), min_size=1, max_size=4), st.integers(250, 900), st.integers(1, 2000))
def test_minutes_are_exact_wherever_blocks_and_batches_end(files, block_bytes, batch_bytes):
    groups = defaultdict(list)
    for number, samples in enumerate(files):
        for second, gpu, util in samples:
            groups[str(number), gpu, NOON // 60 + second // 60].append(util)
    expected = []
    for key, utils in sorted(groups.items()):
        known = [util for util in utils if util is not None]
        mean = sum(known) / len(known) if known else None
        expected.append((*key, len(utils), known.count(0), mean, max(known, default=None)))
    texts = {
        f"{number}-n1.csv": lines(GPU, *(sample(NOON + s, "" if u is None else u, gpu) for s, gpu, u in samples))
        for number, samples in enumerate(files)
    }
    with (
        tempfile.TemporaryDirectory() as folder,
        mock.patch.object(blocks, "BLOCK_BYTES", block_bytes),
        mock.patch.object(read_batches, "BATCH_BYTES", batch_bytes),
        mock.patch.object(read_minutes, "MERGE_ROWS", 5),
    ):
        minutes = read_shard(Path(folder), texts).tables["gpu_minutes"]
    statistics = [f"utilization_gpu_pct_{name}" for name in ("zeros", "mean", "peak")]
    assert columns(minutes, "id_job", "gpu_index", "minute", "samples", *statistics) == expected


def test_both_headers_gzip_and_a_resaved_file_give_the_same_minute(tmp_path):
    rows = [sample(NOON, 10, memory=100, power=50.5), sample(NOON + 0.1, 30, memory=300, power=70.5)]
    resaved = ["GPU log", *(";".join(reversed(row.split(","))).replace(".", ",") for row in [GPU.upper(), *rows]), ""]
    found = read_shard(
        tmp_path,
        {
            "1-R1-n1.csv": lines(GPU, *rows),
            "2-R1-n1.csv": lines(GPU + CLOCKS, *(f"{row},135,877,555,250.0" for row in rows)),
            "3-R1-n1.csv.gz": gzip.compress(lines(GPU, *rows).encode()),
            "4-R1-n1.csv": "\r\n".join(resaved).encode("utf-8-sig"),
            "5-R1-n1.csv": lines(GPU, *rows).rstrip(),
        },
    )
    names = ("node", "utilization_gpu_pct_mean", "memory_used_mib_peak", "power_draw_w_mean")
    assert columns(found.tables["gpu_minutes"], *names) == [("R1-n1", 20, 300, 60.5)] * 5
    assert not found.rejects


def test_a_point_beside_decimal_commas_marks_thousands(tmp_path):
    text = lines(GPU.replace(",", ";"), f"{NOON},25;0;10;5;30.510;2.000;32;30;26,7;16")
    minutes = read_shard(tmp_path, {"1-n1.csv": text}).tables["gpu_minutes"]
    assert columns(minutes, "memory_used_mib_peak", "power_draw_w_mean") == [(2000, 26.7)]


@pytest.mark.parametrize("ending", ["", "\n"])
def test_a_last_line_cut_short_is_a_known_defect(tmp_path, ending):
    found = read_shard(tmp_path, {"1-n1.csv": lines(GPU, sample(NOON, 40)) + f"{NOON}.10,0,4{ending}"})
    assert columns(found.rejects, "file", "line", "is_known_defect") == [("in/gpu/0000/1-n1.csv", 3, True)]
    assert columns(found.tables["gpu_minutes"], "samples", "utilization_gpu_pct_mean") == [(1, 40)]
    counts = found.counts["shard-0.gpu", "gpu"]
    assert (counts.read, counts.summarised, counts.rejected) == (2, 1, 1)


def test_files_without_rows_are_recorded(tmp_path):
    files = {"1-n1.csv": "", "2-n1.csv": GPU[:30], "3-n1.csv": lines(GPU), "4-n1.csv.gz": gzip.compress(b"")}
    found = read_shard(tmp_path, files)
    assert found.tables["gpu_minutes"] == []
    assert len(found.tables["gpu_files"]) == 4
    assert found.warnings == ["no rows in 3 empty files, such as in/gpu/0000/1-n1.csv."]


def test_bad_rows_in_a_shared_batch_name_their_own_file_and_line(tmp_path):
    good = sample(NOON, 1)
    files = {
        "1-n1.csv": lines(GPU, good),
        "2-n1.csv": lines(GPU, good, sample(NOON * 1000, 1), sample(NOON, 1, gpu=-1), good),
        "3-n1.csv": lines(GPU, sample(NOON, "busy"), good[:15], good),
    }
    found = read_shard(tmp_path, files, max_rejects=100)
    assert [(row["file"][-8:], row["line"], row["reason"]) for row in found.rejects] == [
        ("2-n1.csv", 3, "timestamp is not a time in epoch seconds"),
        ("2-n1.csv", 4, "gpu_index is not from 0 to 61"),
        ("3-n1.csv", 2, "utilization_gpu_pct 'busy' is not a number"),
        ("3-n1.csv", 3, "the row has 2 fields where the header has 10"),
    ]
    assert columns(found.tables["gpu_minutes"], "id_job", "samples") == [("1", 1), ("2", 2), ("3", 1)]
    with pytest.raises(GputraceError, match="4 of 8 rows of gpu"):
        read_shard(tmp_path, files)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (lines(GPU.replace("gpu_index", "slot"), sample(NOON, 1)), "missing the column gpu_index"),
        (lines(sample(NOON, 1)), "has no header line"),
        (gzip.compress(lines(GPU, sample(NOON, 1)).encode())[:-12], "cut short or damaged"),
    ],
)
def test_a_broken_file_is_named(tmp_path, content, message):
    with pytest.raises(GputraceError, match=f"gpu/0000/1-n1.csv.*{message}"):
        read_shard(tmp_path, {"1-n1.csv": content})


def test_each_gpu_has_its_own_passes_through_the_repeated_hour(tmp_path):
    rows = [
        row
        for gpu in (0, 1)
        for row in minutely("2021-11-07 00:59", [1] * 61, gpu=gpu) + minutely("2021-11-07 01:00", [2] * 61, gpu=gpu)
    ]
    minutes = read_shard(tmp_path, {"1-n1.csv": lines(GPU, *rows)}).tables["gpu_minutes"]
    found = columns(minutes, "clock_pass", "utilization_gpu_pct_mean")
    assert {key: found.count(key) for key in found} == {(None, 1): 2, (1, 1): 120, (2, 2): 120, (None, 2): 2}


def test_cpu_steps_stay_apart_and_summaries_are_kept(tmp_path):
    rows = [
        f"{step},n1,0,{second},{NOON + second},2500,{pct / 10},{pct},{rss},9,0,0.5,0"
        for second, used in ((0, 100), (10, 300), (60, 50))
        for step, pct, rss in (("-1", 0, 8), ("batch", used, used * 2))
    ]
    summary = lines("Step,Node,Avg_CPUUtilization,Max_RSS", "batch,n1,150,600")
    found = read_shard(tmp_path, {"1-timeseries.csv": lines(CPU, *rows), "1-summary.csv": summary}, "cpu")
    names = ("step", "samples", "cpu_utilization_mean", "cpu_time_sum", "rss_peak", "read_mb_sum")
    assert columns(found.tables["cpu_minutes"], *names) == [
        ("-1", 2, 0, 0, 8, 1),
        ("-1", 1, 0, 0, 8, 0.5),
        ("batch", 2, 200, 40, 600, 1),
        ("batch", 1, 50, 5, 100, 0.5),
    ]
    assert columns(found.tables["cpu_summary"], "id_job", "avg_cpu_utilization", "max_rss") == [("1", 150, 600)]


def test_the_full_rate_generator_writes_the_size_asked_for(tmp_path):
    folder = write_full_rate(tmp_path / "in", shards=2, files_per_shard=3, gpu_bytes=1_200_000)
    files = list(folder.glob("*/gpu/000[01]/*.csv"))
    assert len(files) == 6
    assert sum(file.stat().st_size for file in files) == pytest.approx(1_200_000, rel=0.01)
    samples = [minute["samples"] for minute in read(tmp_path, "supercloud", folder).tables["gpu_minutes"]]
    assert max(samples) == 600
    assert sum(samples) == sum(file.read_bytes().count(b"\n") - 1 for file in files)


def test_the_first_seconds_of_each_file_are_kept_with_all_their_columns(tmp_path):
    samples = [sample(NOON + 0.45 + tenth / 10, tenth) + ",1530,877,1372,250" for tenth in range(30)]
    files = {"1-n1.csv": lines(GPU + CLOCKS, *samples), "2-n1.csv": lines(GPU, sample(NOON + 600, 7)), "3-n1.csv": ""}
    kept = read_shard(tmp_path, files, keep_samples=2).tables["gpu_samples"]
    assert columns(kept, "id_job", "elapsed_s") == [*(("1", tenth / 10) for tenth in range(20)), ("2", 0)]
    assert columns(kept[-2:], "temperature_gpu", "power_limit_w") == [(32, 250), (32, None)]
