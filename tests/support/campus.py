"""One Slurm cluster for the statement, job and waste commands, with readings on 5 January 2026."""

from support.prometheus import TEN, dcgm, write_reply
from support.sacct import COLUMNS, load_all, record, waiting, write_export, write_log

A100, V100 = "gres/gpu:a100=2,gres/gpu=2", "gres/gpu:v100=1,gres/gpu=1"
MARKUP, ODD_USER = "=<b>x</b>", "../x Bcc: eve@example.org"
EXPORT_COLUMNS = f"{COLUMNS}|Eligible|QOS"
JOBS = [
    record(1, "COMPLETED", "22:00", "22:00", "2026-01-01T00:30:00", "2025-12-31", Account="gone", AllocTRES=V100),
    record(2, "COMPLETED", "23:00", "23:00", "2026-02-01T02:00:00", "2026-01-31", AllocTRES=A100),
    record(3, "FAILED", "06:00", day="2026-02-02", Eligible="2026-02-02T09:50:00", AllocTRES=V100, QOS="high"),
    record(4, "RUNNING", end="Unknown", day="2026-02-03", Account=MARKUP, AllocTRES=V100),
    waiting(5, day="2026-02-03"),
    # A week with no event would not be covered.
    *(record(10 + day, day=f"2026-01-{day:02}", AllocTRES="cpu=1") for day in (6, 11, 16, 21, 26)),
    # Idle for its first hour, and then one of its GPUs works.
    record(40, end="12:00", User="bo", Account="optics", NodeList="gpu02", AllocTRES=A100, JobID="39_1"),
    # These two share a node whose samples name no job.
    record(41, end="12:00", User="cy", Account="speech", NodeList="gpu03", AllocTRES=V100),
    record(42, end="12:00", User=ODD_USER, Account="speech", NodeList="gpu03", AllocTRES=V100),
    record(43, "NODE_FAIL", end="10:30", User="bo", Account="optics", NodeList="gpu04", AllocTRES=V100),
    record(
        43, submit="10:30", start="10:45", end="12:00", User="bo", Account="optics", NodeList="gpu04", AllocTRES=V100
    ),
    record(41, day="2026-01-20", AllocTRES="cpu=1"),
]
MINUTES = {"start": TEN, "step": 60}
SERIES = [
    dcgm("gpu02", 0, [0] * 60 + [80] * 60, hpc_job=40, **MINUTES),
    dcgm("gpu02", 0, [1024] * 60 + [8192] * 60, "DCGM_FI_DEV_FB_USED", hpc_job=40, **MINUTES),
    dcgm("gpu02", 0, [50] * 60 + [250] * 60, "DCGM_FI_DEV_POWER_USAGE", hpc_job=40, **MINUTES),
    dcgm("gpu02", 1, [0] * 90 + [None] * 30, hpc_job=40, **MINUTES),
    *(dcgm("gpu03", gpu, [70] * 20 + [0] * 100, **MINUTES) for gpu in (0, 1)),
    dcgm("gpu04", 0, [4] * 120, hpc_job=43, **MINUTES),
]


def build_campus(folder):
    samples = ((f"00:{minute:02}:00", gpu, minute // 15) for minute in range(30) for gpu in (0, 1))
    logs = write_log(folder / "logs/2-gpu01.csv", *samples, day="2026/02/01").parent
    export = write_export(folder / "sacct.txt", *JOBS, columns=EXPORT_COLUMNS)
    reply = write_reply(folder / "reply.json", *SERIES)
    load_all(folder / "home", (export, {"cluster": "ours", "gpu_logs": logs, "prometheus": str(reply)}))
