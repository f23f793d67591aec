"""Small job tables, maps and PBS records."""

from support.homes import read
from support.traces import write_files

MARCH_2 = 1772409600  # 2026-03-02 00:00 UTC
HOUR = 3600
MAP = """\
clock: UTC
jobs:
  job_id: name
  submitted: submit
  started: start
  ended: end
  gpus: cards
  status: state
"""
TABLE = """\
name,submit,start,end,cards,state
007,2026-03-02 00:00:00,2026-03-02 01:00:00,2026-03-02 03:00:00,2,COMPLETED
8,2026-03-13 00:00:00,2026-03-13 00:00:00,2026-03-13 00:30:00,0.5,CANCELLED by 12
"""


def arrivals_map(**fields):
    fields = {"job_id": "name", "submitted": "submit", "run_s": "ran", "gpus": "cards"} | fields
    clock = fields.pop("clock", "relative")
    return f"clock: {clock}\njobs:\n" + "".join(f"  {k}: >-\n    {v}\n" for k, v in fields.items() if v is not None)


def read_table(folder, content, job_map=MAP, name="jobs.csv", max_rejects=100):
    write_files(folder, {f"in/{name}": content, "map.yml": job_map})
    given = job_map if "\n" not in job_map else str(folder / "map.yml")
    return read(folder, "table", folder / "in" / name, max_rejects, map=given, cluster="ours")


def pbs(kind, job_id, start_h, end_h, status=0, **more):
    values = {"user": "ada", "queue": "gpu", "ctime": MARCH_2, "etime": MARCH_2, "exec_host": "n1/0*4"}
    values |= {"start": MARCH_2 + start_h * HOUR, "end": MARCH_2 + end_h * HOUR, "Exit_status": status}
    values |= {"Resource_List.ngpus": 2} | {key.replace("__", "."): value for key, value in more.items()}
    pairs = " ".join(f"{key}={value}" for key, value in values.items() if value is not None)
    return f"03/02/2026 12:00:00;{kind};{job_id}.head.example.org;{pairs}\n"


def swf(number, submit, wait, run, processors, status=1):
    return f"{number} {submit} {wait} {run} {processors} -1 -1 4 600 -1 {status} 3 -1 -1 -1 2 -1 -1\n"


def values(result, *columns):
    return [tuple(row[column] for column in columns) for row in result.tables["jobs"]]
