"""Files as people and spreadsheets save them again give the clean result, or a message that names the cause."""

import json
import re
from datetime import datetime, timedelta

import pytest

from gputrace.errors import GputraceError
from support.homes import build, read, rows
from support.sacct import COLUMNS, record, write_export, write_log

JOB = {"jobid": "a", "status": "Pass", "vc": "v", "user": "u", "submitted_time": "2017-10-03 00:00:00", "attempts": []}
TIME = "2017-10-03 00:08:00 PDT"
HELIOS_LOG = (
    "job_id,user,vc,gpu_num,cpu_num,node_num,state,submit_time,start_time,end_time,duration,queue\n"
    "1,u,vcAb1,8,4,1,COMPLETED,2020-04-01 00:00:00,2020-04-01 00:00:00,2020-04-01 03:00:00,10800,0\n"
)


def read_philly(folder, table, text, job=JOB):
    (trace := folder / "trace").mkdir()
    (trace / "cluster_job_log").write_text(json.dumps([job]))
    (trace / table).write_text(text)
    return read(folder, "philly", trace, max_rejects=100)


@pytest.mark.parametrize(
    "text",
    [
        f"time,machineId,gpu0_util,gpu1_util,\n{TIME},m1,1,2,,\n{TIME},m2,3,,\n",
        f"gpu1_util,gpu0_util,machineId,time\n2,1,m1,{TIME}\n,3,m2,{TIME}\n",
        f"time,machineId,gpu0_util,gpu1_util,Remarks\n{TIME},m1,1,2,7\n{TIME},m2,3,,7\n",
        f",time,machineId,gpu0_util\n0,{TIME},m1,1,2,\n1,{TIME},m2,3,\n",
        f"time,machineId,gpu0_util,gpu1_util\n{TIME},m1,1,2,\n{TIME},m2,3,\n".replace(" ", "\xa0"),
    ],
    ids=["added separator", "reordered", "extra column", "index column", "no-break spaces"],
)
def test_phillys_gpu_rows_keep_their_values_and_widths(tmp_path, text):
    found = read_philly(tmp_path, "cluster_gpu_util", text).tables["cluster_gpu_util"]
    time = datetime(2017, 10, 3, 0, 8)
    assert [(row["time"], row["machine_id"], row["gpu_util"]) for row in found] == [
        (time, "m1", [1, 2]),
        (time, "m2", [3]),
    ]


def test_a_ragged_gpu_row_under_reordered_columns_is_rejected(tmp_path):
    text = f"time,machineId,gpu1_util,gpu0_util\n{TIME},m1,1,2,3,4,\n"
    assert "GPUs are the last columns" in read_philly(tmp_path, "cluster_gpu_util", text).rejects[0]["reason"]


def test_a_gap_in_the_gpu_columns_is_refused(tmp_path):
    with pytest.raises(GputraceError, match="none left out"):
        read_philly(tmp_path, "cluster_gpu_util", f"time,machineId,gpu0_util,gpu2_util\n{TIME},m1,1,2\n")


def test_a_row_of_totals_is_no_machine(tmp_path):
    result = read_philly(
        tmp_path, "cluster_machine_list", "machineId,number of GPUs,single GPU mem\nm1,8,12GB\nTotal,8,\n"
    )
    assert [row["machine_id"] for row in result.tables["cluster_machine_list"]] == ["m1"]
    assert [reject["line"] for reject in result.rejects] == [3]


def test_accents_in_json_have_one_spelling(tmp_path):
    result = read_philly(tmp_path, "notes", "", JOB | {"user": "Noe\u0308"})
    assert result.tables["cluster_job_log"][0]["user"] == "No\xeb"


@pytest.mark.parametrize("gpus", ["1\xa0024", "1 024", "1'024"])
def test_spaces_between_thousands_are_read(tmp_path, gpus):
    (capacity := tmp_path / "capacity.csv").write_text(f"Date;GPUs\n31.01.2026;{gpus}\n")
    result = read(tmp_path, "slurm", write_export(tmp_path / "sacct", record(1)), cluster="c", capacity=capacity)
    assert [(str(row["date"]), row["gpus"]) for row in result.tables["capacity"]] == [("2026-01-31", 1024)]


def test_rows_of_bare_separators_are_passed_over_where_all_columns_are_text(tmp_path):
    export = write_export(tmp_path / "sacct", record(1), "|" * COLUMNS.count("|"))
    log = write_log(tmp_path / "logs/1-gpu01.csv", ("10:00:00", 0, 5))
    log.write_text(log.read_text() + ",,,,\n")
    result = read(tmp_path, "slurm", export, cluster="c", gpu_logs=log.parent)
    assert [counts.read for counts in result.counts.values()] == [1, 1]


def test_helios_quotas_meet_their_jobs_whatever_the_headings_case(tmp_path):
    (venus := tmp_path / "Venus").mkdir()
    (venus / "cluster_log.csv").write_text(HELIOS_LOG)
    (venus / "cluster_gpu_number.csv").write_text("DATE,VC AB1,TOTAL\n2020-04-01,8,8\n")
    build(tmp_path / "home", "helios", venus)
    sql = "select virtual_cluster, capacity_gpus, held_gpu_hours from marts.helios_vc_daily"
    assert rows(tmp_path / "home", sql) == [("vcAb1", 8, 24)]


def test_a_stated_offset_outranks_the_timezone_option(tmp_path):
    export = write_export(tmp_path / "sacct", record(1), record(2))
    header, first, second = export.read_text().splitlines()
    export.write_text("\n".join([header, first, re.sub(r"(T[\d:]{8})", r"\1-05:00", second), ""]))
    local, stated = read(tmp_path, "slurm", export, cluster="c", timezone="Asia/Tokyo").tables["sacct"]
    for name in ("submit_utc", "start_utc", "end_utc"):
        assert stated[name] - local[name] == timedelta(hours=14)
