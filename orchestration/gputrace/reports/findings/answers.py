"""Runs the findings on a warehouse and writes their figures."""

import csv
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any

import duckdb

from gputrace.errors import explain
from gputrace.findings.charts import Row
from gputrace.findings.finding import Finding, Page, Shown
from gputrace.findings.wording import listed, measure_cell
from gputrace.progress import warn
from gputrace.reports import drawing
from gputrace.reports.findings import (
    capacity,
    clusters,
    failures,
    idle,
    overview,
    people,
    prediction,
    reclaim,
    workloads,
)
from gputrace.reports.findings.periods import Periods
from gputrace.reports.findings.scope import Scope
from gputrace.sources import all_sources
from gputrace.spreadsheet import escape_formula
from gputrace.studies.replay.capacity import CapacityPlan
from gputrace.warehouse.connection import records

OUTDATED = "This needs newer tables than the warehouse has. `gputrace build` makes them from the lake."
CLUSTER_PAGES = 12  # `--cluster` gives the page of any other


def all_pages() -> list[Page]:
    """The shared pages, with what the sources add to them, and then the sources' own."""
    shared = (workloads.PAGE, people.PAGE, failures.PAGE, idle.PAGE, reclaim.PAGE, prediction.PAGE)
    pages = {page.name: page for page in shared}
    for page in (page for source in all_sources() for page in source.pages()):
        known = pages.get(page.name)
        pages[page.name] = replace(known, findings=known.findings + page.findings) if known else page
    return list(pages.values())


@dataclass(frozen=True)
class Answers:
    connection: duckdb.DuckDBPyConnection
    figures: Path
    price: float
    is_synthetic: bool
    is_outdated: bool  # whether the warehouse was built with other models, as an earlier release's was
    periods: Periods

    def pages(self, scope: Scope) -> list[dict[str, Any]]:
        """What the templates need of each page. A page about a source that is not loaded has no findings."""
        self.figures.mkdir()
        found = []
        for series in scope.own_series[:CLUSTER_PAGES]:
            found += self._cluster_pages(scope, series)
        for page in all_pages():
            chosen = (f for f in page.findings if {page.source, f.source} <= {None, *scope.sources})
            found.append(_page(page, [self.answer(finding, scope) for finding in chosen]))
        if any(answer["why"] == OUTDATED for page in found for answer in page["findings"]):
            warn("Some findings need newer tables than the warehouse has. Run `gputrace build`, and then this again.")
        return found

    def headlines(self, scope: Scope) -> list[dict[str, Any]]:
        """What the Overview opens with. It is about the user's own clusters, where they have the data."""
        found = []
        for page, finding in overview.HEADLINES.items():
            answer = self.answer(finding, scope.about(None, is_alone=True), "overview-") if scope.own_series else None
            if not (answer and answer["reading"]):
                answer = self.answer(finding, scope, "overview-") | {"lacking": listed(scope.own_series)}
            found.append(answer | {"page": page})
        return found

    def _cluster_pages(self, scope: Scope, series: str) -> list[dict[str, Any]]:
        """A capacity page with nothing on it is left out, and the cluster's own page says what it needs."""
        page = clusters.page_of(*scope.own[series], self.periods.introduction(series))
        scopes = (scope.about(series, is_alone=finding in clusters.ALONE) for finding in page.findings)
        answers = [self.answer(*pair, f"{page.name}-") for pair in zip(page.findings, scopes, strict=True)]
        planning = capacity.page_of(CapacityPlan(self.connection, *scope.own[series], scope.selection.window))
        plans = [self.answer(finding, scope.about(series), f"{planning.name}-") for finding in planning.findings]
        if any(plan["reading"] for plan in plans):
            return [_page(page, answers), _page(planning, plans)]
        return [_page(page, answers + plans[-1:])]

    def answer(self, finding: Finding, scope: Scope, prefix: str = "") -> dict[str, Any]:
        sql, stem = scope.filled(finding.sql, self.price), prefix + finding.name
        answer: dict[str, Any] = {
            "name": finding.name,
            "title": finding.title,
            "method": finding.method,
            "sql": sql,
            "stem": stem,
        }
        answer |= {"reading": "", "lacking": "", "sources": [], "why": f"This needs {finding.needs}."}
        answer["is_computed"] = finding.compute is not None
        if not (finding.compute or scope.can_narrow(finding.sql)):
            return answer | {"why": "This describes whole traces, so it needs a report with no cluster or period."}
        if scope.selection.has_period and scope.reads_whole_history(finding.sql):
            return answer | {"why": "This describes a cluster's whole history, so it needs a report with no period."}
        if scope.selection.has_period:
            answer["why"] = f"This needs {finding.needs}, with dates in the chosen period."
        try:
            if finding.only and records(self.connection, scope.filled("from $idle limit 1", self.price)):
                answer["why"] += f" They must be of {finding.only}."
            if finding.compute:
                rows, answer["sql"] = finding.compute()
            else:
                rows = [row for row in records(self.connection, sql) if row.get("source") in (None, *scope.sources)]
            if not rows or (scope.focus and all(row["series"] != scope.focus for row in rows)):
                return answer
            shown, sources = finding.read(rows), {row.get("source", finding.source) for row in rows}
            partial = [source for source in scope.partial if source in sources]
            images = []
            for number, chart in enumerate((chart for chart in shown.charts if not chart.is_empty), 1):
                path = self.figures / f"{stem}-{number}"
                is_own = chart.series.keys() <= set(scope.own_series)
                note = self._mark([] if is_own else partial)
                size = drawing.save(chart, path, scope.styles, note=note, bold=scope.own_series)
                images.append({"stem": path.name, "label": f"{chart.title} {chart.y_label}".strip(), "size": size})
        except OSError:
            raise
        except Exception as error:  # an older warehouse or an edited model must not cost the other findings
            if self.is_outdated and isinstance(error, duckdb.BinderException | duckdb.CatalogException):
                return answer | {"why": OUTDATED}
            cause = explain(error).splitlines()[0][:200]
            warn(f"The finding {finding.name} is left out: {cause}")
            return answer | {"why": f"It could not be worked out ({cause}). `gputrace build` updates the marts."}
        self._write_csv(stem, rows, finding, partial)
        lacking = listed([] if finding.is_sample else scope.lacking(rows, finding.source))
        table = _table(shown, rows, scope.own_series)
        answer["sources"] = [source for source in scope.sources if source in sources]
        answer["periods"] = self.periods.of(rows, finding.source, shown.reading)
        return answer | {"reading": shown.reading, "images": images, "table": table, "lacking": lacking}

    def _mark(self, partial: list[str]) -> str:
        marks = ["SYNTHETIC DATA"] if self.is_synthetic else []
        if partial:
            marks.append(f"PARTIAL DATA: {', '.join(partial)}")
        return ". ".join(marks)

    def _write_csv(self, stem: str, rows: list[Row], finding: Finding, partial: list[str]) -> None:
        def marked(row: Row) -> Row:
            is_partial = row.get("source", finding.source) in partial
            mark = "partial" if is_partial else "synthetic" if self.is_synthetic else "whole"
            return row | {"data": mark} if partial or self.is_synthetic else row

        with (self.figures / f"{stem}.csv").open("w", encoding="utf-8", newline="") as file:
            writer = csv.writer(file)
            writer.writerow(marked(rows[0]))
            for row in map(marked, rows):
                writer.writerow(escape_formula(value) if isinstance(value, str) else value for value in row.values())


def _page(page: Page, answers: list[dict[str, Any]]) -> dict[str, Any]:
    """Findings that lack the same thing are listed together, so that it is said once."""
    missing: dict[tuple[str, str], list[str]] = {}
    for answer in (answer for answer in answers if answer["lacking"] or not answer["reading"]):
        missing.setdefault((answer["lacking"], answer["why"]), []).append(answer["title"])
    about = {name: getattr(page, name) for name in ("name", "title", "introduction", "source")}
    return about | {"findings": answers, "missing": [[*reason, titles] for reason, titles in sorted(missing.items())]}


def _table(shown: Shown, rows: list[Row], own_series: list[str]) -> dict[str, Any] | None:
    """The user's own clusters come first, and stand out where others are beside them."""
    if not shown.table:
        return None
    lines = sorted(shown.lines or rows, key=lambda line: line.get("series") not in own_series)
    has_others = any(line.get("series") not in own_series for line in lines)
    columns = shown.table.values()
    return {
        "headings": list(shown.table),
        "is_number": [not any(isinstance(line[column], str) for line in lines) for column in columns],
        "rows": [[measure_cell(column, line[column]) for column in columns] for line in lines],
        "own_rows": sum(line.get("series") in own_series for line in lines) * has_others,
    }
