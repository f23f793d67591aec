"""Writing and reading small sacct exports and nvidia-smi logs."""

from collections import defaultdict

from gputrace.build.load import Settings
from gputrace.build.steps import Build
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.ingest.recount import lake_rows
from gputrace.sources.slurm.recount_records import spans_of
from support.homes import finish, ingest, read

COLUMNS = "JobID|JobIDRaw|User|Account|Partition|State|Submit|Start|End|ElapsedRaw|NodeList|AllocTRES|JobName"
LOG_HEADER = "timestamp, index, utilization.gpu [%], memory.used [MiB], power.draw [W]"


def record(number, state="COMPLETED", submit="10:00", start="10:00", end="11:00", day="2026-01-05", **fields):
    times = {"Submit": submit, "Start": start, "End": end}
    times = {name: f"{day}T{time}:00" if len(time) == 5 else time for name, time in times.items()}
    usual = {"User": "ada", "Account": "physics", "Partition": "gpu", "ElapsedRaw": 3600, "NodeList": "gpu01"}
    usual |= {"AllocTRES": "cpu=8,gres/gpu=1,mem=48G", "JobName": "train"}
    return {"JobID": number, "JobIDRaw": number, "State": state, **times, **usual, **fields}


def waiting(number, state="PENDING", **fields):
    unstarted = {"start": "Unknown", "end": "Unknown", "ElapsedRaw": 0, "NodeList": "None assigned", "AllocTRES": ""}
    return record(number, state, **unstarted | fields)


def write_export(path, *records, columns=COLUMNS, line_end="\n"):
    """A record that is text is written as it is."""
    lines = [r if isinstance(r, str) else "|".join(str(r.get(n, "")) for n in columns.split("|")) for r in records]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + line_end for line in [columns, *lines]))
    return path


def write_log(path, *samples, day="2026/01/05"):
    """Samples are (time, GPU, utilisation)."""
    lines = [f"{day} {time}.123, {gpu}, {used}, 100 MiB, 70.10 W" for time, gpu, used in samples]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(line + "\n" for line in [LOG_HEADER, *lines]))
    return path


def read_export(folder, *records, columns=COLUMNS, line_end="\n", **options):
    export = write_export(folder / "sacct.txt", *records, columns=columns, line_end=line_end)
    return read(folder, "slurm", export, max_rejects=100, cluster="ours", **options)


def values(result, *names, table="sacct"):
    return [tuple(row[name] for name in names) for row in result.tables[table]]


def load_all(home, *requests):
    """Several loads with one transformation. Returns the slices that were rebuilt, by model."""
    with Build.open(Home(home), Settings()) as opened:
        for origin, options in requests:
            ingest(opened, "slurm", origin, **options)
        return finish(opened)


def recounted_spans(home):
    """Cluster, job id, number, start and end of each span that the recount finds in the lake."""
    by_id = defaultdict(list)
    for row in lake_rows([home / p.file("sacct") for p in Catalog.load(Home(home)).of("slurm") if "sacct" in p.tables]):
        by_id[row["cluster"], row["job_id_raw"]].append(row)
    return [(*job, number, *times) for job, own in by_id.items() for number, _, *times in spans_of(own)]
