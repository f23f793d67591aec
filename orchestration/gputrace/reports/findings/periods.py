"""The hours that each series' logs cover, which every finding states."""

import re
from contextlib import suppress

import duckdb

from gputrace.findings.charts import Row
from gputrace.findings.finding import OWN_SENTENCES
from gputrace.findings.wording import PARTIAL
from gputrace.progress import count_text
from gputrace.reports.findings.scope import Scope
from gputrace.warehouse.coverage import Coverage

_UNTIMED = "select distinct source from marts.trace_summary where jobs > 0 and first_offset_s is null"
_OUTSIDE = """
select count(*) from $gpu_jobs as jobs
anti join (from marts.hourly_cluster_usage where is_covered) as hours
    on jobs.source = hours.source and jobs.cluster = hours.cluster and floor(submit_offset_s / 3600) = trace_hour
where submit_offset_s is not null
"""


class Periods:
    def __init__(self, connection: duckdb.DuckDBPyConnection, scope: Scope) -> None:
        self.connection, self.scope = connection, scope
        self.texts: dict[str, str] = {}  # by series
        own_sources = {source for source, _ in scope.own.values()}
        places: dict[str, tuple[str, str | None]] = {series: scope.own[series] for series in scope.own_series}
        places |= {scope.name_of(s): (s, scope.selection.cluster) for s in scope.sources if s not in own_sources}
        with suppress(duckdb.BinderException, duckdb.CatalogException):  # the first release did not record the hours
            untimed = {source for (source,) in connection.execute(_UNTIMED).fetchall()}
            for series, (source, cluster) in places.items():
                self.texts[series] = str(Coverage.read(connection, source, cluster).within(scope.selection.window))
                if source in untimed:
                    self.texts[series] += " (its job table has no times, and is counted whole)"

    def of(self, rows: list[Row], only: str | None, reading: str) -> dict[str, dict[str, str]]:
        """The periods of a finding's series: of those that its sentences are about, and of the others."""
        present = {row.get("series") or self.scope.name_of(row.get("source") or only or "") for row in rows}
        found = {series: text for series, text in self.texts.items() if series in present}
        named = [
            series for series in found if re.search(rf"\b{re.escape(series.removesuffix(PARTIAL))}(?!\w)", reading)
        ]
        named = named[:OWN_SENTENCES] or list(found)[:1]
        others = {series: text for series, text in found.items() if series not in named}
        return {"named": {series: found[series] for series in named}, "others": others}

    def introduction(self, series: str) -> str:
        """For the page of one of the user's own clusters."""
        if series not in self.texts:
            return ""
        text = f"This cluster's log covers {self.texts[series]}."
        sql = self.scope.about(series, is_alone=True).filled(_OUTSIDE, 0)
        if outside := self.connection.execute(sql).fetchall()[0][0]:
            text += (
                f" It also has {count_text(outside, 'GPU job')} submitted in other hours. An export has only the "
                "longer jobs of such hours, so long waits and runs are overrepresented here."
            )
        return text
