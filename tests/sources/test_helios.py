import hashlib
import zipfile
from datetime import date, datetime
from pathlib import Path

import pytest

from gputrace.errors import GputraceError
from gputrace.sources import get_source
from support.homes import read, rows
from support.traces import HELIOS_HEADER, HELIOS_LOG, helios_folder, write_files


def test_a_repeated_id_is_two_jobs_with_fixed_keys(tiny_home):
    found = rows(tiny_home, "select user_id, status, wait_s, gpu_seconds, job_key from marts.jobs where job_id = '1'")
    keys = [int.from_bytes(hashlib.md5(f"helios/Venus/1/{n}".encode()).digest()[8:], "little") for n in (1, 2)]
    assert sorted(found) == [("ann", "completed", 1800, 9600, keys[0]), ("bob", "node_failed", 0, 7200, keys[1])]


def test_hours_are_split_exactly_and_no_telemetry_is_null(tiny_home):
    sql = """select gpu_hours, idle_gpu_hours, machine_id from marts.hourly_pod_usage
             where source = 'helios' and cpu_cores = 8 order by trace_hour"""
    assert rows(tiny_home, sql) == [(pytest.approx(hours), None, None) for hours in (1 / 3, 2, 1 / 3)]


def test_cluster_hours_tell_quiet_from_unlogged(tiny_home):
    sql = """select capacity_gpu_hours, held_gpu_hours, queued_gpu_hours, jobs_submitted
             from marts.hourly_cluster_usage where cluster = ? and hour_start = ?"""
    assert rows(tiny_home, sql, "Venus", datetime(2020, 4, 1)) == [(8, pytest.approx(1 / 3), 1, 1)]
    assert rows(tiny_home, sql, "Venus", datetime(2020, 4, 1, 9)) == [(8, 0, 0, 0)]
    assert rows(tiny_home, sql, "Venus", datetime(2020, 4, 2)) == [(None, 1, 0, 0)]
    assert rows(tiny_home, sql, "Earth", datetime(2020, 4, 1)) == [(8, None, None, None)]


def test_virtual_clusters(tiny_home):
    sql = """select virtual_cluster, day, capacity_gpus, held_gpu_hours, mean_wait_s
             from marts.helios_vc_daily where cluster = 'Venus' order by all"""
    assert rows(tiny_home, sql) == [
        ("vcA", date(2020, 4, 1), 8, pytest.approx(8 / 3), 1800),
        ("vcB", date(2020, 4, 1), None, 1, 0),
        ("vcB", date(2020, 4, 2), None, 1, None),
    ]


def test_an_excerpt_is_not_compared_with_the_paper(tiny_home):
    assert rows(tiny_home, "select distinct status, ours from audit.published_figures") == [("not_checked", None)]


def test_every_way_of_giving_the_input_reads_the_same(tmp_path):
    folder = helios_folder(tmp_path / "above" / "data")
    with zipfile.ZipFile(tmp_path / "renamed.bin", "w") as archive:
        archive.writestr("__MACOSX/data/Venus/._cluster_log.csv", b"\0\5")
        archive.writestr("../../venus/CLUSTER_LOG.CSV", HELIOS_LOG)
    lone = write_files(tmp_path, {"jobs.txt": HELIOS_LOG}) / "jobs.txt"
    expected = read(tmp_path, "helios", folder).tables["cluster_log"]
    assert [job["cluster"] for job in expected] == ["Venus"] * 3
    for origin in (folder.parent, folder / "Venus" / "cluster_log.csv", tmp_path / "renamed.bin"):
        assert read(tmp_path, "helios", origin).tables["cluster_log"] == expected
    assert read(tmp_path, "helios", lone, cluster="Venus").tables["cluster_log"] == expected


def test_a_missing_file_is_a_warning(tmp_path):
    assert read(tmp_path, "helios", helios_folder(tmp_path / "in")).warnings == ["Earth has no cluster_log file."]


BAD_LOGS = {
    "is empty": "",
    "no rows": HELIOS_HEADER,
    "line 1: the header is missing the column gpu_num": HELIOS_LOG.replace("gpu_num", "gpus"),
    "line 2: gpu_num 'two' is not a number": HELIOS_LOG.replace(",2,8,", ",two,8,"),
    "ambiguous": HELIOS_LOG.replace("2020-04-01", "01/04/2020").replace("2020-04-02", "02/04/2020"),
}


@pytest.mark.parametrize("message", BAD_LOGS)
def test_bad_logs_name_the_cause(tmp_path, message):
    with pytest.raises(GputraceError, match=message):
        read(tmp_path, "helios", helios_folder(tmp_path / "in", BAD_LOGS[message]))


@pytest.mark.parametrize("source", ["helios", "philly"])
def test_the_generator_is_seeded(tmp_path, source):
    def sample(folder, seed):
        (request,) = get_source(source).write_sample(tmp_path / folder, 0.02, seed)
        return Path(request.origin).read_bytes()

    assert sample("a", 1) == sample("b", 1) != sample("c", 2)
