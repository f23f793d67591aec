"""What a report is about: the loaded sources and clusters, as the user's flags narrow them.

A finding's SQL reads `$jobs`, `$hours` and so on. Each stands for a mart with those flags applied, and with the column
`series`. A series is one public trace, or one of the user's own clusters.
"""

import re
from copy import copy
from datetime import datetime

import duckdb

from gputrace.errors import UsageError
from gputrace.findings.charts import Row
from gputrace.findings.colours import Style, cluster_style
from gputrace.findings.wording import PARTIAL, listed
from gputrace.reports.partial import excerpts, partial_sources
from gputrace.reports.selection import Selection
from gputrace.sources import all_sources, source_styles
from gputrace.sql import literal
from gputrace.warehouse.choice import held_sources

BY_JOB = {"spans": "job_spans", "idle": "idle_fractions", "runs": "idle_runs", "multi_gpu": "multi_gpu_spans"}
# These describe a cluster's whole history.
BY_CLUSTER = (
    "failure_rates",
    "machine_failures",
    "replay_summary",
    "prediction_scores",
    "job_predictions",
    "sleep_summary",
    "node_forecasts",
)
# A job that is still waiting holds no GPU yet. It counts if it asked for one or, where the log does not say, if its
# queue runs GPU jobs. One that is not eligible yet does not. Its wait so far runs to the cluster's last event.
# `waited_s` counts from when the job was eligible, and `queued_s` from its submission.
GPU_JOBS = """(
    select *, span_count = 0 as is_waiting,
        coalesce(eligible_wait_s, wait_s, if(is_waiting, last_s - coalesce(epoch(eligible_at), submit_offset_s), null))
            as waited_s,
        coalesce(wait_s, if(is_waiting, last_s - submit_offset_s, null)) as queued_s
    from $jobs as jobs
    left join (
        select source, cluster, max(greatest(submit_offset_s, start_offset_s, end_offset_s)) as last_s,
            list(distinct coalesce(virtual_cluster, '')) filter (gpus > 0) as gpu_queues,
            count(eligible_at) > 0 as has_eligibility
        from marts.jobs group by all
    ) using (source, cluster)
    where gpus > 0 or (span_count = 0 and status = 'unfinished'
        and (not has_eligibility or epoch(eligible_at) <= last_s)
        and coalesce(requested_gpus > 0, list_contains(gpu_queues, coalesce(virtual_cluster, ''))))
)"""


class Scope:
    focus: str | None = None  # the one own series that a page is about
    is_alone = False  # whether the public traces are left out beside it

    def __init__(self, connection: duckdb.DuckDBPyConnection, selection: Selection) -> None:
        loaded = held_sources(connection)
        if selection.source not in (None, *loaded):
            raise UsageError(f"The home holds no {selection.source}. It holds {listed(loaded)}.")
        sql = """select source, cluster from marts.jobs union select source, cluster from marts.hourly_cluster_usage"""
        clusters = connection.execute(f"from ({sql}) where cluster is not null order by all").fetchall()
        sources = [source for source in loaded if selection.source in (None, source)]
        if wanted := selection.cluster:
            known = [cluster for source, cluster in clusters if source in sources]
            sources = [
                source for source in sources if (source, wanted.lower()) in {(s, c.lower()) for s, c in clusters}
            ]
            if not sources:
                raise UsageError(
                    f"The home has no cluster {wanted!r}. Its clusters: {', '.join(known[:40]) or 'none'}."
                )
        self.sources, self.selection = sources, selection
        # The source and cluster of each own series, and how much is loaded of each partial source.
        self.own = {
            f"{source} {cluster}": (source, cluster) for source, cluster in clusters if source in _own_sources()
        }
        self.partial = {source: text for source, text in partial_sources(connection).items() if source in sources}
        self.excerpts = excerpts(connection)  # the sources of which a table lacks rows

    def name_of(self, source: str) -> str:
        """A public trace's series."""
        return source + PARTIAL if source in self.partial else source

    def about(self, series: str | None, *, is_alone: bool = False) -> "Scope":
        scope = copy(self)
        scope.focus, scope.is_alone = series, is_alone
        return scope

    @property
    def own_series(self) -> list[str]:
        """Those that the flags and the page leave in."""
        wanted = self.selection.cluster
        return [
            series
            for series, (source, cluster) in self.own.items()
            if source in self.sources
            and self.focus in (None, series)
            and (wanted or cluster).lower() == cluster.lower()
        ]

    @property
    def styles(self) -> dict[str, Style]:
        """By series. They hold for the whole report, whichever clusters a chart lacks."""
        styles = source_styles()
        styles |= {source + PARTIAL: style for source, style in styles.items()}
        for series, (source, _) in self.own.items():
            place = [name for name, (other, _) in self.own.items() if other == source].index(series)
            styles[series] = cluster_style(styles.get(source, Style()), place)
        return styles

    def can_narrow(self, sql: str) -> bool:
        """A query of whole-trace marts can be narrowed to a source only."""
        is_narrowed = self.selection.cluster or self.selection.has_period
        return not is_narrowed or bool(re.search(r"\$(?!price|series|is_whole)\w", sql))

    def reads_whole_history(self, sql: str) -> bool:
        return any(f"${mart}" in sql for mart in BY_CLUSTER)

    def filled(self, sql: str, price: float) -> str:
        """The query as it runs. All names are replaced in one pass, so a `$` in a cluster's name stays text."""
        submitted = self._period("submitted_at")
        by_job = submitted and [f"job_key in (select job_key from marts.jobs where {' and '.join(submitted)})"]
        no_dates = ["false"] * self.selection.has_period
        values = {
            "price": f"{price!r}::double",
            "series": self._series(),
            "is_whole": f"source not in ({_listed(self.excerpts)})" if self.excerpts else "true",
            "jobs": self._table("jobs", submitted),
            "hours": self._table("hourly_cluster_usage", self._period("hour_start")),
            "shared_hours": self._table("hourly_pod_usage", ["shared_idle_gpu_hours is not null"]),
            "histogram": self._table("gpu_util_histogram", no_dates),
            "pod_workloads": self._table("(select *, null::varchar as cluster from marts.idle_by_workload)", no_dates),
            **{mart: self._table(mart, no_dates) for mart in BY_CLUSTER},
            **{name: self._table(mart, by_job) for name, mart in BY_JOB.items()},
        }
        return re.sub(r"\$(\w+)", lambda name: values.get(name[1], name[0]), sql.replace("$gpu_jobs", GPU_JOBS))

    def lacking(self, rows: list[Row], only: str | None) -> list[str]:
        """The series, or else the sources, that have no rows."""
        public = [source for source in self.sources if source not in _own_sources() and not self.is_alone]
        present = {row.get("source", only) for row in rows}
        if only or any("series" not in row for row in rows):
            return [source for source in ([only] if only else self.sources) if source not in present]
        own = {row["series"] for row in rows}
        return [name for name in self.own_series if name not in own] + [name for name in public if name not in present]

    def _series(self) -> str:
        """The source's name comes first, so that a cluster called philly is not taken for Philly."""
        public = f"source || if(source in ({_listed(self.partial)}), '{PARTIAL}', '')" if self.partial else "source"
        return f"if(source in ({_listed(_own_sources())}), concat_ws(' ', source, cluster), {public}) as series"

    def _period(self, column: str) -> list[str]:
        edges: dict[str, datetime | None] = {">=": self.selection.since, "<": self.selection.until}
        return [f"{column} {sign} timestamp '{time}'" for sign, time in edges.items() if time]

    def _table(self, mart: str, period: list[str]) -> str:
        conditions = [f"source = {literal(self.selection.source)}"] * bool(self.selection.source)
        conditions += [f"lower(cluster) = lower({literal(self.selection.cluster)})"] * bool(self.selection.cluster)
        if self.focus:
            others = "" if self.is_alone else f" or source not in ({_listed(_own_sources())})"
            conditions.append(f"(series = {literal(self.focus)}{others})")
        elif self.is_alone:
            conditions.append(f"source in ({_listed(_own_sources())})")
        where = f" where {' and '.join(conditions + period)}" if conditions or period else ""
        return f"(select *, {self._series()} from {'marts.' * mart.isidentifier()}{mart}{where})"


def _own_sources() -> list[str]:
    return [source.name for source in all_sources() if not source.has_publisher]


def _listed(names: list[str] | dict[str, str]) -> str:
    return ", ".join(map(literal, names))
