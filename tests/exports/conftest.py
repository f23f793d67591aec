import json

import pytest

from support.homes import build_all

HELIOS = """job_id,user,vc,gpu_num,cpu_num,node_num,state,submit_time,start_time,end_time,duration,queue
10,=cmd(),vcA,16,64,2,COMPLETED,2020-04-01 00:01:00,2020-04-01 00:02:00,2020-04-01 01:02:00,3600,60
9,-2+3,vcB,0,4,1,NODE_FAIL,2020-04-01 00:00:00,2020-04-01 00:00:00,2020-04-01 00:00:30,30,0
11,"a,b",vcA,1,4,1,CANCELLED,2020-04-02 00:00:00,2020-04-02 00:00:05,2020-04-02 00:01:45,100,5
"""


def attempt(start, end, gpus):
    times = {"start_time": start and f"2017-10-03 {start}:00", "end_time": end and f"2017-10-03 {end}:00"}
    return times | {"detail": [{"ip": "m1", "gpus": [f"gpu{number}" for number in range(gpus)]}]}


def job(name, status, submitted, *attempts):
    fields = {"jobid": name, "status": status, "vc": "v1", "user": f"user-{name}"}
    return fields | {"submitted_time": f"2017-10-03 {submitted}:00", "attempts": attempts}


PHILLY = [
    job("late", "Killed", "10:20", attempt("10:25", "10:35", 4)),
    job("retry", "Pass", "10:00", attempt("10:01", "10:30", 2), attempt("10:40", "11:00", 2), attempt(None, None, 2)),
    job("queued", "Killed", "10:00"),
    job("endless", "Failed", "10:00", attempt("10:05", None, 1)),
]


@pytest.fixture(scope="session")
def small_home(built_once):
    """Three Helios jobs with a capacity file, and four Philly jobs."""

    def make(folder):
        (folder / "Venus").mkdir()
        (folder / "Venus/cluster_log.csv").write_text(HELIOS)
        (folder / "Venus/cluster_gpu_number.csv").write_text("date,vcA,total\n2020-04-01,24,24\n2020-05-01,99,99\n")
        (folder / "cluster_job_log").write_text(json.dumps(PHILLY))
        build_all(folder / "home", helios=folder / "Venus", philly=folder / "cluster_job_log")

    return built_once("exports", make) / "home"
