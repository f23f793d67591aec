"""A job as sentences and tables of text, for a terminal or a page."""

from dataclasses import dataclass
from datetime import timedelta

from duckdb import DuckDBPyConnection

from gputrace.findings.charts import Row
from gputrace.findings.wording import duration, number, percent
from gputrace.progress import count_text
from gputrace.reports.cluster import zone_label
from gputrace.reports.document import NOT_MEASURED, Cell, Document, Table, TableRow, table_of, text
from gputrace.sources import get_source, source_names
from gputrace.warehouse.connection import records
from gputrace.window import EPOCH
from gputrace.zones import local_text

SHOWN_RUNS, SHOWN_MACHINES = 10, 8
POSITIONS = {
    "start": "before any work",
    "middle": "between work",
    "end": "after the last work",
    "whole": "no work seen",
}
SPANS = """
    select * from marts.job_spans left join (
        select span_number, list(machine_id order by machine_id) as machines from marts.placements
        where job_key = $1 group by all
    ) using (span_number) where job_key = $1 order by span_number
"""
MEASURED = """
    select sum(observed_gpu_hours) as observed, sum(idle_gpu_hours) as idle, sum(gpu_kwh) as kwh,
        sum(idle_gpu_kwh) as idle_kwh, sum(gpu_util_pct * observed_gpu_minutes) / sum(observed_gpu_minutes) as util,
        (select sum(shared_idle_gpu_hours) from marts.hourly_pod_usage where job_key = $1) as shared,
        (select sum(gpu_hours) from marts.hourly_pod_usage where job_key = $1) as held
    from marts.idle_fractions where job_key = $1
"""
RUNS = "from marts.idle_runs where job_key = $1 order by idle_minutes desc, start_offset_s, machine_id"


@dataclass(frozen=True)
class Clock:
    zone: str
    has_dates: bool

    @classmethod
    def of(cls, job: Row, zone: str) -> "Clock":
        return cls(zone, bool(job["submitted_at"] or job["started_at"]))

    def __call__(self, offset_s: float) -> str:
        time = EPOCH + timedelta(seconds=int(offset_s))
        return local_text(time, self.zone) if self.has_dates else f"day {(time - EPOCH).days} {time:%H:%M}"


def read_spans(connection: DuckDBPyConnection, job: Row) -> list[Row]:
    return records(connection, SPANS, job["job_key"])


def document(connection: DuckDBPyConnection, job: Row, spans: list[Row], clock: Clock, cautions: list[str]) -> Document:
    [measured] = records(connection, MEASURED, job["job_key"])
    tables = [_facts(job, measured, clock)]
    if spans:
        tables.append(_attempts(spans, clock))
    if runs := records(connection, RUNS, job["job_key"]):
        tables.append(_idle_stretches(runs, clock))
    if any(span["is_runaway"] for span in spans):
        cautions = [*cautions, "Slurm missed this job's end, so it is counted up to its time limit."]
    elif job["censored"]:
        cautions = [*cautions, "The job reaches beyond what is loaded, so its time here is only a part."]
    if job["source"] in source_names() and (caveat := get_source(job["source"]).caveat):
        cautions = [*cautions, caveat]
    place = f"{job['cluster']} ({job['source']})" if job["cluster"] not in (None, job["source"]) else job["source"]
    times = f"Times are in {zone_label(job['source'], clock.zone)}." if clock.has_dates else "The trace has no dates."
    [(built_at,)] = connection.execute("select max(built_at) from audit.builds").fetchall()
    return Document(f"Job {job['job_id']} on {place}", times, _verdict(job, measured), cautions, tables, built_at)


def _verdict(job: Row, measured: Row) -> str:
    if measured["observed"]:
        share = percent(100 * measured["idle"] / measured["observed"])
        return (
            f"Its GPUs were idle for {share} of their measured time, and {percent(measured['util'])} used on average."
        )
    if measured["shared"] is not None:
        return f"It shared its GPUs with other jobs, and they were all idle for {number(measured['shared'])} GPU-hours."
    if job["span_count"] == 0:
        return "It has not started." if job["status"] == "unfinished" else "It never started."
    if job["gpus"] == 0 and not job["gpu_sharing"]:
        return "It held no GPU."
    return "There are no readings of its GPUs, so its idle time is unknown."


def _facts(job: Row, measured: Row, clock: Clock) -> Table:
    state = job["status"]
    if job["source_status"] and job["source_status"].lower() != state:
        state = f"{state} ({job['source_status']})"
    facts = {"User": job["user_id"], "Account": job["account"], "Partition": job["virtual_cluster"], "QOS": job["qos"]}
    facts |= {"Array": job["array_job_id"], "Workload": job["workload_id"], "Status": state}
    facts |= {"GPU model": job["gpu_model"], "GPU sharing": job["gpu_sharing"]}
    if job["submit_offset_s"] is not None:
        facts["Submitted"] = clock(job["submit_offset_s"])
    times = {"Waited": "wait_s", "Ran": "run_s", "Time limit": "time_limit_s"}
    if job["eligible_wait_s"] != job["wait_s"]:
        times = {"Waited": "wait_s", "Waited once eligible": "eligible_wait_s"} | times
    facts |= {name: duration(job[key]) for name, key in times.items() if job[key] is not None}
    held = measured["held"] if job["gpu_seconds"] is None else job["gpu_seconds"] / 3600
    hours = {
        "held": held,
        "measured": measured["observed"],
        "idle": measured["idle"],
        "shared idle": measured["shared"],
    }
    facts["GPU-hours"] = ", ".join(f"{number(value)} {name}" for name, value in hours.items() if value is not None)
    if measured["kwh"] is not None:
        facts["Energy"] = f"{number(measured['kwh'])} kWh measured, of which {number(measured['idle_kwh'])} while idle"
    elif measured["observed"]:
        facts["Energy"] = "not measured"
    return Table(
        "The job", [], [TableRow([name, str(value)]) for name, value in facts.items() if value], text_columns=2
    )


def _attempts(spans: list[Row], clock: Clock) -> Table:
    rows = []
    for span in spans:
        gpus = NOT_MEASURED if span["gpus"] is None else f"{span['gpus']:g}"
        cells = [f"{span['span_number']}. {_outcome(span)}", duration(span["wait_s"]), duration(span["run_s"]), gpus]
        rows.append(TableRow(cells, note=_when_and_where(span, clock)))
    return Table("Attempts", ["Attempt", "Waited", "Ran", "GPUs"], rows)


def _outcome(span: Row) -> str:
    parts = [span["status"]]
    if span["exit_code"]:
        parts.append(f"exit {span['exit_code']}")
    if span["exit_signal"]:
        parts.append(f"signal {span['exit_signal']}")
    if span["defect"]:
        parts.append(span["defect"].replace("_", " "))
    return ", ".join(parts)


def _when_and_where(span: Row, clock: Clock) -> str:
    edges = {"from": span["start_offset_s"], "to": span["end_offset_s"]}
    parts = [f"{word} {clock(offset_s)}" for word, offset_s in edges.items() if offset_s is not None]
    if machines := span["machines"]:
        parts.append(f"on {', '.join(machines[:SHOWN_MACHINES])}")
        if len(machines) > SHOWN_MACHINES:
            parts.append(f"and {len(machines) - SHOWN_MACHINES:,} more")
    return " ".join(parts)


def _idle_stretches(runs: list[Row], clock: Clock) -> Table:
    cells: dict[str, Cell] = {"From": lambda run: clock(run["start_offset_s"])}
    if any(run["machine_id"] for run in runs):
        cells["Machine"] = text("machine_id")
    cells |= {
        "When": lambda run: POSITIONS[run["position"]],
        "Idle for": lambda run: duration(60 * run["idle_minutes"]),
    }
    notes = ["In an idle stretch, all the job's GPUs on a machine read 0%."]
    if len(runs) > SHOWN_RUNS:
        notes.append(f"These are the longest of {count_text(len(runs), 'idle run')} in marts.idle_runs.")
    shown = sorted(runs[:SHOWN_RUNS], key=lambda run: run["start_offset_s"])
    return table_of("Idle stretches", cells, shown, notes, text_columns=len(cells) - 1)
