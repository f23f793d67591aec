"""A site whose one export file is overwritten each night."""

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.home.layout import Home
from support.homes import ingest, rows
from support.sacct import record, write_export

SLURM_JOBS = "select job_id from marts.jobs where source = 'slurm' order by 1"


def jobs(home):
    return [int(job_id) for (job_id,) in rows(home, SLURM_JOBS)]


def export_night(home, number, **fields):
    return write_export(home.with_name("nightly.txt"), record(number, day=f"2026-01-{number + 5:02}", **fields))


def read_only(home, origin, **options):
    """As a build that is killed once it has read its input. Returns the partition."""
    with Build.open(Home(home), Settings()) as opened:
        return ingest(opened, "slurm", origin, cluster="ours", **options)[0]


def flip(path, offset, bit=0):
    data = bytearray(path.read_bytes())
    data[offset] ^= 1 << bit
    path.write_bytes(data)


def contents(folder):
    """Every file's bytes, and every folder."""
    return {path: path.is_file() and path.read_bytes() for path in folder.rglob("*")}
