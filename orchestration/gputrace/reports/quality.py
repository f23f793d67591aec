"""What the quality page says, as plain data. It must work when the build that it describes has failed."""

import calendar
from collections import Counter
from datetime import date
from typing import Any

import duckdb

from gputrace.errors import GputraceError, explain
from gputrace.findings.charts import Row
from gputrace.home.last_build import last_build
from gputrace.home.layout import Home
from gputrace.progress import count_text
from gputrace.reports.partial import partial_sources
from gputrace.sources import get_source, source_names
from gputrace.warehouse.connection import open_published, records
from gputrace.warehouse.credits import credit_of

WORST_FIRST = ("error", "fail", "warn", "pass")
STAGES = ("raw", "staging", "marts")
EXAMPLES = 5
QUERIES = {
    "checks": """
        select * exclude (details) from audit.check_results
        order by stage, source, table_name, check_name, source_partition""",
    "rows": """
        with loads as (
            select source, table_name, sum(rows_loaded) as rows_loaded, sum(rows_summarised) as rows_summarised,
                sum(rows_rejected) as rows_rejected, sum(rows_known_defect) as rows_known_defect
            from audit.loads group by all
        )
        select * from audit.coverage left join loads using (source, table_name) order by source, table_name""",
    "rejects": f"""
        select source, table_name, is_known_defect, example.*
        from (
            select source, table_name, is_known_defect, unnest(arg_min(
                {{'file': file, 'line': line, 'reason': reason, 'raw_text': left(raw_text, 200)}},
                coalesce(line, 0), {EXAMPLES}
            )) as example
            from audit.rejects group by source, table_name, is_known_defect
        )
        order by is_known_defect, source, table_name, example.file, example.line""",
    "published_figures": "select * from audit.published_figures order by source, figure",
    "builds": """
        select * from audit.builds qualify dense_rank() over (order by build_number desc) <= 2
        order by build_number desc, source""",
}
# Each of the user's own clusters has a calendar, and a public trace has one for all of its clusters.
DAYS = """
    select source, if(list_contains(?, source), cluster, null) as cluster, floor(trace_hour / 24)::bigint as day_number,
        min(hour_start)::date as date, count(distinct trace_hour) filter (is_covered) as covered_hours,
        case when count(observed_gpu_hours) filter (is_covered) > 0 then 'readings'
            when count(*) filter (is_covered and (held_gpu_hours > 0 or jobs_submitted > 0)) > 0 then 'jobs'
            when covered_hours > 0 then 'quiet'
            when count(held_gpu_hours) + count(observed_gpu_hours) > 0 then 'uncovered' else 'capacity' end as has
    from marts.hourly_cluster_usage group by 1, 2, 3 order by 1, 2, 3
"""


def describe_quality(home: Home, synthetic: bool) -> dict[str, Any]:
    last = last_build(home)
    failed_checks = _merge_partitions(last.pop("checks", []))
    found: dict[str, list[Row]] = {name: [] for name in (*QUERIES, "days")}
    unreadable, partial, credits = None, {}, {}
    if home.warehouse.exists():
        try:
            with open_published(home) as connection:
                found = {name: records(connection, sql) for name, sql in QUERIES.items()}
                found["days"] = _days(connection)
                partial = partial_sources(connection)
                credits = {row["source"]: _credit(connection, row["source"]) for row in found["builds"]}
        except (GputraceError, duckdb.Error) as error:
            unreadable = f"The warehouse cannot be read: {explain(error)}"
    checks, builds = _merge_partitions(found.pop("checks")), found.pop("builds")
    latest = [row for row in builds if row["build_number"] == builds[0]["build_number"]]
    named = {row["source"] for row in [*found["rows"], *failed_checks]}
    return {
        **_verdict(last, checks, home.warehouse.exists(), unreadable),
        "synthetic": synthetic,
        "partial": partial,
        "last_build": last,
        "built_at": latest[0]["built_at"] if latest else None,
        "sources": [row | credits.get(row["source"], {}) for row in latest],
        "failed_build_checks": failed_checks,
        "checks": checks,
        "changes": _changes(latest, builds[len(latest) :]),
        "known_defects": {
            source: get_source(source).schema.known_defects for source in source_names() if source in named
        },
        **found,
    }


def count_statuses(checks: list[Row]) -> dict[str, int]:
    counts: Counter[str] = Counter()
    for check in checks:
        counts.update(check["results"])
    return {status: counts[status] for status in WORST_FIRST if counts[status]}


def calendar_rows(days: list[Row]) -> dict[str, list[tuple[str, str, int]]]:
    """Each month's (day, what it has, its covered hours). A trace without dates gets rows of 30 days."""
    rows: dict[str, list[tuple[str, str, int]]] = {}
    for day in days:
        if isinstance(when := day["date"], date):
            label, place = f"{when:%Y-%m}", when.day - 1
            names = [f"{label}-{n + 1:02}" for n in range(calendar.monthrange(when.year, when.month)[1])]
        else:
            place = day["day_number"] % 30
            first = day["day_number"] - place
            label, names = f"day {first}", [f"day {first + n}" for n in range(30)]
        cells = rows.setdefault(label, [(name, "nothing", 0) for name in names])
        cells[place] = (names[place], day["has"], day["covered_hours"])
    return rows


def _days(connection: duckdb.DuckDBPyConnection) -> list[Row]:
    own = [name for name in source_names() if not get_source(name).has_publisher]
    try:
        return [day | {"series": f"{day['source']} {day['cluster']}"} for day in records(connection, DAYS, own)]
    except duckdb.BinderException:  # the first release did not record the covered hours
        return []


def _verdict(last: Row, checks: list[Row], has_warehouse: bool, unreadable: str | None) -> dict[str, str]:
    counts = count_statuses(checks)
    passed = f"{counts.get('pass', 0):,} of {count_text(sum(counts.values()), 'check')} passed"
    if last.get("status") == "failed":
        kept = "The published warehouse is unchanged." if has_warehouse else "Nothing was published."
        return {"verdict": "fail", "summary": f"The last build failed. {unreadable or kept}"}
    if unreadable or not has_warehouse:
        return {"verdict": "fail", "summary": unreadable or "There is no warehouse yet."}
    if "warn" in counts:
        warnings = count_text(counts["warn"], "warning")
        return {"verdict": "warn", "summary": f"Published with {warnings}: {passed}, and none failed."}
    return {"verdict": "pass", "summary": f"Published with no warnings: {passed}."}


def _merge_partitions(results: list[Row]) -> list[Row]:
    """One row for a check that ran on many days or shards: the worst result, and examples of what it saw."""
    merged: dict[tuple[str, ...], Row] = {}
    key_columns = ("source", "stage", "table_name", "check_name")
    for result in sorted(results, key=lambda row: WORST_FIRST.index(row["status"])):
        first = {column: result[column] for column in (*key_columns, "status", "expected", "engine")}
        check = merged.setdefault(tuple(map(result.get, key_columns)), first | {"results": Counter(), "seen": []})  # type: ignore[arg-type]
        check["results"][result["status"]] += 1
        if result["status"] == check["status"] and len(check["seen"]) < (1 if check["status"] == "pass" else EXAMPLES):
            seen = {column: result.get(column) for column in ("expected", "observed", "query", "defined_in")}
            check["seen"].append({"partition": result["source_partition"], **seen})
    return sorted(merged.values(), key=lambda row: (row["source"], STAGES.index(row["stage"]), row["table_name"]))


def _changes(latest: list[Row], previous: list[Row]) -> list[Row]:
    """Each source's measures in the last two builds. Empty after a first build."""
    now, before = ({row["source"]: row for row in rows} for rows in (latest, previous))
    changes = []
    for source in sorted(now | before) if previous else []:
        measures = {
            measure: {"before": before.get(source, {}).get(measure), "now": now.get(source, {}).get(measure)}
            for measure in ("rows_read", "rows_rejected", "jobs", "held_gpu_hours", "warnings")
        }
        differs = any(abs((pair["now"] or 0) - (pair["before"] or 0)) > 1e-3 for pair in measures.values())
        if source not in before or source not in now:
            state = "added" if source in now else "removed"
        else:
            state = "changed" if differs else "reloaded" if now[source]["partitions_loaded"] else "unchanged"
        changes.append({"source": source, "state": state, **measures})
    return changes


def _credit(connection: duckdb.DuckDBPyConnection, name: str) -> dict[str, str]:
    if name not in source_names():
        return {
            "title": name,
            "licence": "not known, because its package is not installed",
            "citation": "",
            "caveat": "",
        }
    return credit_of(connection, name)._asdict() | {"caveat": get_source(name).caveat}
