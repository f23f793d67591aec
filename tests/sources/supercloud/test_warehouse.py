import csv
from collections import defaultdict
from datetime import datetime, timedelta
from zoneinfo import ZoneInfo

import pytest

from gputrace.build.plan import plan_load
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.ingest.source import Request
from gputrace.sources.supercloud import SOURCE, files
from support.homes import build, cli, rows
from support.supercloud import CPU, GPU, LOG, job, lines, minutely, seconds, three_shards, write

NOON = "2021-07-01 12:00"


def cpu_rows(step, node, pct, rss_gib):
    start = seconds("2021-07-01 16:00")
    return [f"{step},{node},0,{s},{start + s},2500,1,{pct},{rss_gib * 2**20},0,0,1,2" for s in (0, 30, 60, 90)]


def gpu_file(*parts):
    return lines(GPU, *(row for part in parts for row in part))


ODD_RELEASE = {
    "slurm-log.csv": lines(
        LOG,
        job(1, minutes=3.5, nodes=("n1", "n2"), tres="1=8,2=16384,3=18446744073709551614,1002=4"),
        job(2, "2021-03-14 06:58", 4),
        job(3, "2021-11-07 05:58", 4),
        job(4, "2021-11-07 06:20", 2),
        job(5, "2021-11-07 05:20", 2),
        job(6, minutes=2),
        job(7, minutes=2),
        job(8, minutes=2),
        job(8, "2021-07-01 17:00", 2),
        job(9, minutes=2),
        job(10, None, nodes=(), tres="", state=1024),
        job(11, tres="1=1002,11002=5", state=11),
        job(12, tres="1=4,1001=2", state=9 + 256),
    ),
    "labelled_jobids.csv": lines("id_job,model", "1,vgg16", "6,vgg19", "12,vgg11", "2,brand-new"),
    "node-data.csv": lines(
        "Node,Time,UserPIDCount,LoadAvg,MemoryFreeInactiveKB",
        "n1,1625155200,7:40|8:1|,1,1048576",
        "n1,1625155200,7:40|8:1|,3,1048576",
        "n1,1625155500,7:40|,8,3145728",
    ),
    "gpu/0000/1-n1.csv": gpu_file(
        minutely(NOON, [0, 0, 60, 0], power=120),
        minutely("2021-07-01 12:04", [100], memory=30_000),
        minutely("2021-07-01 12:01", [0, 20, 0], gpu=1, memory=4096, power=240),
    ),
    "gpu/0000/1-elsewhere.csv": gpu_file(minutely(NOON, [0, 0])),
    "gpu/0000/2-n1.csv": gpu_file(minutely("2021-03-14 01:58", [9, 0]), minutely("2021-03-14 03:00", [0, 9])),
    "gpu/0000/3-n1.csv": gpu_file(minutely("2021-11-07 01:58", [9, 9]), minutely("2021-11-07 01:00", [0, 9])),
    "gpu/0000/4-n1.csv": gpu_file(minutely("2021-11-07 01:20", [0, 9])),
    "gpu/0000/5-n1.csv": gpu_file(minutely("2021-11-07 01:20", [0, 9])),
    "gpu/0000/6-n1.csv": gpu_file(minutely(NOON, [0, 10])),
    "gpu/0000/6-n1.txt": gpu_file(minutely(NOON, [0, 30])),
    "gpu/0000/7-n1.csv": gpu_file(minutely(NOON, [0])),
    "gpu/0001/7-n1.csv": gpu_file(minutely(NOON, [0, 10])),
    "gpu/0001/8-n1.csv": gpu_file(minutely(NOON, [0, 0]), minutely("2021-07-01 13:00", [5, 0])),
    "gpu/0001/9-n1.csv": gpu_file(minutely("2021-07-01 16:00", [0, 0])),
    "gpu/0001/99-n1.csv": gpu_file(minutely(NOON, [0])),
    "cpu/0000/1-timeseries.csv": lines(
        CPU, *cpu_rows(-1, "n1", 0, 1), *cpu_rows("batch", "n1", 150, 2), *cpu_rows(0, "n2", 50, 3)
    ),
}


@pytest.fixture(scope="module")
def home(built_once):
    def make(folder):
        build(folder / "home", "supercloud", write(folder / "in", ODD_RELEASE))

    return built_once("supercloud-odd", make) / "home"


def test_states_and_gpus_come_from_bits_and_whole_ids(home):
    query = "select job_id, status, source_status, gpus, run_s from marts.jobs where job_id::int >= 10 order by 1"
    assert rows(home, query) == [
        ("10", "unfinished", "1024", 0, None),
        ("11", "out_of_memory", "11", 0, 600),
        ("12", "node_failed", "265", 2, 600),
    ]
    query = "select distinct requested_mib_per_cpu, requested_mib_per_node from staging.stg_supercloud__slurm_log"
    assert rows(home, query) == [(8500, None)]


def test_the_new_york_clock_through_both_changes(home):
    query = """
        select job_id, strftime(started_at, '%m-%d %H:%M'), idle_minutes, position, observed_machine_minutes
        from marts.idle_runs join marts.idle_fractions using (job_id) where job_id::int between 2 and 5 order by 1
    """
    assert rows(home, query) == [
        ("2", "03-14 06:59", 2, "middle", 4),
        ("3", "11-07 06:00", 1, "middle", 4),
        ("4", "11-07 06:20", 1, "start", 2),
        ("5", "11-07 05:20", 1, "start", 2),
    ]


def test_a_jobs_use_covers_its_own_minutes_and_nodes(home):
    query = """
        select observed_machine_minutes, idle_machine_minutes, gpu_util_pct, peak_gpu_util_pct, peak_gpu_memory_gib,
            gpu_energy_kwh, observed_gpu_hours, mean_cpu_cores_used, cpu_util_pct, peak_rss_gib, written_mb
        from marts.supercloud_jobs where job_id = '1'
    """
    # The first minute lacks GPU 1, so it is not idle. The last one weighs half.
    energy_kwh = (120 * 3.5 + 240 * 2.5) / 60 / 1000
    assert rows(home, query)[0] == pytest.approx((4, 2, 80 / 7, 60, 4, energy_kwh, 6 / 60, 2, 25, 5, 16))


def test_repeated_files_count_once_and_repeated_ids_are_two_jobs(home):
    query = """
        select job_id, observed_machine_minutes, idle_machine_minutes, gpu_util_pct, round(gpu_energy_kwh * 600, 9),
            repeated_files
        from marts.supercloud_jobs where job_id in ('6', '7', '8') order by all
    """
    assert rows(home, query) == [
        ("6", 2, 1, 10, 2, 1),
        ("7", 2, 1, 5, 2, 1),
        ("8", 2, 1, 2.5, 2, 0),
        ("8", 2, 2, 0, 2, 0),
    ]
    assert rows(home, "select count(*) from marts.idle_runs where job_id = '7'") == [(1,)]


def test_families_and_nodes(home):
    query = "select model_family, jobs, observed_jobs, idle_fraction, gpu_util_pct from marts.supercloud_model_families"
    assert sorted(rows(home, query)) == [("Other", 1, 1, 0.5, 4.5), ("VGG", 3, 2, 0.5, pytest.approx(100 / 9))]
    query = "select hour_start, readings, load_avg, free_memory_gib, peak_users from marts.supercloud_node_hours"
    assert rows(home, query) == [(datetime(2021, 7, 1, 16), 2, 5, 2, 2)]


def test_oddities_are_warnings(home):
    warned = dict(rows(home, "select check_name, observed from audit.check_results where status = 'warn'"))
    assert warned.keys() == {
        "gpu_files_start_near_their_jobs",
        "gpu_files_name_a_job_in_the_log",
        "gpu_files_name_a_node_of_their_job",
        "job_ids_are_not_repeated",
        "labels_have_a_known_family",
        "no_job_and_node_has_two_files",
    }
    assert warned["gpu_files_start_near_their_jobs"].endswith("start_gap_minutes 240.")


def test_verify_agrees_on_every_oddity(home):
    assert "9 of 9" in cli("verify", "--home", home).out


@pytest.mark.slow
def test_shards_add_up_and_only_new_ones_are_transformed(tmp_path, monkeypatch, capsys):
    def telemetry():
        return [status for (status,) in rows(home, "select gpu_telemetry from marts.supercloud_jobs order by job_id")]

    def coverage():
        return rows(home, "select loaded, published, detail from audit.coverage where table_name = 'gpu'")[0]

    def planned(origin, **options):
        held = Catalog.load(Home(home))
        return [task.name for task in plan_load(Home(home), held, SOURCE, Request(str(origin), options), set())]

    home, folder = tmp_path / "home", write(tmp_path / "in", three_shards())
    build(home, "supercloud", folder, labelled=True)
    assert telemetry() == ["loaded", "not_loaded", "loaded", "not_loaded", "not_loaded"]
    assert coverage()[:2] == (2, 5)
    assert "2 of 100 shards are loaded, 1 of them partial" in coverage()[2]

    monkeypatch.setattr(files, "PUBLISHED_GPU_FILES", 4)
    changes = build(home, "supercloud", folder, shards="0")
    assert changes["int_telemetry_hours"] == [("supercloud", "shard-0")]
    assert "jobs" not in changes
    assert telemetry() == ["loaded", "loaded", "loaded", "not_loaded", "not_published"]
    assert coverage()[:2] == (3, 4)
    assert "1 are not loaded and 1 are not published. 2 of 100 shards are loaded, 0 of" in coverage()[2]

    assert planned(folder, labelled=True) == []
    assert planned(folder / "gpu" / "0002") == ["shard-2.gpu"]
    other_half = write(tmp_path / "other", {f"gpu/0000/{n}-n1.csv": lines(GPU) for n in (2, 4, 5)})
    assert planned(other_half) == []
    assert "keeping the lake's copy of shard-0.gpu" in capsys.readouterr().err

    # Kept samples carry their label, and are added without reading the shard again.
    changes = build(home, "supercloud", folder, shards="0", keep_samples=61)
    assert "supercloud_gpu_samples" in changes and "int_telemetry_hours" not in changes
    kept = "select job_id, model, elapsed_s, strftime(sampled_at, '%H:%M:%S'), temperature_gpu"
    assert rows(home, f"{kept} from marts.supercloud_gpu_samples order by all") == [
        ("1", "vgg16", 0, "16:00:01", 32),
        ("1", "vgg16", 60, "16:01:01", 32),
        ("2", None, 0, "16:00:01", 32),
        ("2", None, 60, "16:01:01", 32),
    ]


def test_the_demo_matches_a_count_from_its_text_files(demo_home):
    release = demo_home / "samples" / "synthetic-supercloud" / "202201"
    log = {row["id_job"]: row for row in csv.DictReader((release / "slurm-log.csv").read_text().splitlines())}
    totals = defaultdict(lambda: defaultdict(float))
    for file in release.glob("gpu/*/*"):
        job_id, _, node = file.stem.partition("-")
        for time, _, util, *_ in (row for row in csv.reader(file.read_text().splitlines()[1:]) if len(row) >= 10):
            wall_clock = datetime(1970, 1, 1) + timedelta(minutes=float(time) // 60)
            minute = wall_clock.replace(tzinfo=ZoneInfo("America/New_York")).timestamp()
            if int(log[job_id]["time_start"]) <= minute < int(log[job_id]["time_end"]):
                totals[job_id][node, minute] += float(util)
    expected = {job_id: (len(minutes), list(minutes.values()).count(0)) for job_id, minutes in totals.items()}
    query = "select job_id, observed_machine_minutes, idle_machine_minutes from marts.idle_fractions where source = ?"
    assert {job_id: tuple(counts) for job_id, *counts in rows(demo_home, query, "supercloud")} == expected
    assert len(expected) > 200
