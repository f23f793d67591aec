"""Tiny Helios and Philly inputs whose right answers can be worked out on paper."""

import io
import json
import tarfile
import zipfile

HELIOS_HEADER = "job_id,user,vc,gpu_num,cpu_num,node_num,state,submit_time,start_time,end_time,duration,queue\n"
HELIOS_LOG = HELIOS_HEADER + (
    "1,ann,vcA,2,8,1,COMPLETED,2020-04-01 00:20:00,2020-04-01 00:50:00,2020-04-01 02:10:00,4800,1800\n"
    "1,bob,vcB,1,4,1,NODE_FAIL,2020-04-01 23:00:00,2020-04-01 23:00:00,2020-04-02 01:00:00,7200,0\n"
    "2,bob,vcB,0,4,1,SUSPENDED,2020-04-01 05:00:00,2020-04-01 05:00:00,2020-04-01 05:00:10,10,0\n"
)
HELIOS_CAPACITY = "date,vcA,total\n2020-04-01,8,8\n"


def write_files(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def helios_folder(folder, log=HELIOS_LOG):
    files = {"Venus/cluster_log.csv": log, "Venus/cluster_gpu_number.csv": HELIOS_CAPACITY}
    return write_files(folder, files | {"Earth/cluster_gpu_number.csv": HELIOS_CAPACITY})


def attempt(start, end, *held):
    """Times are on 2017-10-10 in UTC, when telemetry is printed seven hours earlier."""
    start, end = (time and ("None" if time == "None" else f"2017-10-10 {time}") for time in (start, end))
    detail = [{"ip": machine, "gpus": [f"gpu{gpu}" for gpu in gpus]} for machine, gpus in held]
    return {"start_time": start, "end_time": end, "detail": detail}


def job(name, *attempts, status="Pass"):
    submitted = "2017-10-10 16:00:00"
    return {
        "status": status,
        "vc": "6214e9",
        "jobid": name,
        "attempts": attempts,
        "submitted_time": submitted,
        "user": "007",
    }


PHILLY_FILES = {
    "cluster_job_log": json.dumps(
        [
            job(
                "retried",
                attempt("16:30:00", "None", ("m1", [0])),
                attempt("16:57:30", "17:04:30", ("m1", [0]), ("m1", [0, 1])),
            ),
            job("unseen", attempt("12:00:00", "13:00:00", ("m2", [3])), status="Killed"),
            job("never", status="Failed"),
        ],
        indent=1,
    ),
    "cluster_gpu_util": (
        "time,machineId,gpu0_util,gpu1_util,gpu2_util,gpu3_util\n"
        "2017-10-10 09:57:00 PDT,m1,90,90,\n"  # before the span's first whole minute
        "2017-10-10 09:58:00 PDT,m1,0.0,0.0,\n"
        "2017-10-10 09:59:00 PDT,m1,0.0,20,\n"
        "2017-10-10 09:59:00 PDT,m1,0.0,60,\n"  # a repeat: the mean is 40
        "2017-10-10 10:00:00 PDT,m1,0.0,0.0,\n"
        "2017-10-10 10:01:00 PDT,m1,NA,NA,\n"  # unobserved: does not break the run
        "2017-10-10 10:02:00 PDT,m1,0.0,0.0,\n"
        "2017-10-10 10:03:00 PDT,m1,0.0,NA,\n"  # observed, and not idle
        "2017-10-10 10:04:00 PDT,m1,0.0,0.0,\n"  # weighs half a minute
        "2017-10-10 12:30:00 PDT,m2,5,5,5,0.0,\n"  # inside "unseen" only as printed
        "2017-11-05 01:10:00 PDT,m1,0.0,0.0,0.0,0.0,\n"
    ),
    "cluster_cpu_util": (
        "time,machine_id,cpu_util\n"
        "2017-11-06 00:00:00 PST,m1,10\n2017-11-06 00:00:00 PST,m1,30\n2017-11-06 00:01:00 PST,m1,50\n"
        "2017-11-06 00:02:00 PST,m1,NA\n"
    ),
    "cluster_mem_util": "time,machine_id,mem_total,mem_free\n2017-11-06 00:00:00 PST,m1,4194304.0,1048576.0\n",
    "cluster_machine_list": "machineId, number of GPUs, single GPU mem\nm1,8, 24GB\nm2,2, 12GB\n",
}


def tar_bytes(files, folder="trace-data", mode="w:gz"):
    packed = io.BytesIO()
    with tarfile.open(fileobj=packed, mode=mode) as archive:
        for name, content in files.items():
            entry = tarfile.TarInfo(f"{folder}/{name}")
            entry.size = len(content.encode())
            archive.addfile(entry, io.BytesIO(content.encode()))
    return packed.getvalue()


def zip_bytes(files):
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, content)
    return packed.getvalue()
