"""Runs the findings on a warehouse and writes their figures."""

import csv
from dataclasses import replace
from pathlib import Path
from typing import Any

import duckdb

from gputrace.errors import explain
from gputrace.findings.charts import Row
from gputrace.findings.finding import Finding, Page
from gputrace.findings.wording import listed
from gputrace.progress import warn
from gputrace.reports import drawing
from gputrace.reports.findings import idle, prediction, reclaim, workloads
from gputrace.reports.findings.own_clusters import Loaded, series_column
from gputrace.sources import all_sources
from gputrace.spreadsheet import escape_formula
from gputrace.warehouse.connection import records


def all_pages() -> list[Page]:
    """The shared pages, with what the sources add to them, and then the sources' own."""
    pages = {page.name: page for page in (idle.PAGE, reclaim.PAGE, workloads.PAGE, prediction.PAGE)}
    for page in (page for source in all_sources() for page in source.pages()):
        known = pages.get(page.name)
        pages[page.name] = replace(known, findings=known.findings + page.findings) if known else page
    return list(pages.values())


def answer_pages(
    connection: duckdb.DuckDBPyConnection, figures: Path, sources: list[str], price: float, synthetic: bool
) -> list[dict[str, Any]]:
    """What the templates need of each page. A page about a source that is not loaded has no findings."""
    figures.mkdir()
    loaded = Loaded.find(connection, sources)
    return [
        {
            "name": page.name,
            "title": page.title,
            "introduction": page.introduction,
            "pooling": page.pooling if loaded.has_several_clusters else "",
            "source": page.source,
            "findings": [
                _answer(connection, finding, figures, loaded, price, synthetic)
                for finding in page.findings
                if page.source in (None, *sources)
            ],
        }
        for page in all_pages()
    ]


def _answer(
    connection: duckdb.DuckDBPyConnection,
    finding: Finding,
    figures: Path,
    loaded: Loaded,
    price: float,
    synthetic: bool,
) -> dict[str, Any]:
    sql = finding.sql.replace("$price", f"{price!r}::double").replace("$series", series_column())
    answer = {"name": finding.name, "title": finding.title, "method": finding.method, "sql": sql, "reading": None}
    if finding.source not in (None, *loaded.sources):
        return answer | {"absent": f"{finding.source} is not loaded."}
    try:
        rows = records(connection, sql)
        lacking = [] if rows and finding.is_sample else loaded.lacking(rows, finding.source)
        names = answer["lacking"] = listed(lacking) if lacking else ""
        answer["absent"] = f"{names}, where the loaded data has no {finding.needs}." if names else None
        if not rows:
            return answer
        shown, images = finding.read(rows), []
        for number, chart in enumerate((chart for chart in shown.charts if not chart.is_empty), 1):
            width, height = drawing.save(
                chart, figures / f"{finding.name}-{number}", loaded.styles, synthetic=synthetic
            )
            images.append(
                {
                    "stem": f"{finding.name}-{number}",
                    "label": f"{chart.title} {chart.y_label}".strip(),
                    "width": width,
                    "height": height,
                }
            )
    except OSError:
        raise
    except Exception as error:  # an older warehouse or an edited model must not cost the other findings
        cause = explain(error).splitlines()[0][:200]
        warn(f"The finding {finding.name} is left out: {cause}")
        absent = f"it could not be worked out ({cause}). `gputrace build` updates the marts."
        return answer | {"lacking": "", "absent": absent}
    _write_csv(figures / f"{finding.name}.csv", rows, synthetic)
    table = [[row[column] for column in shown.table.values()] for row in rows] if shown.table else []
    return answer | {"reading": shown.reading, "images": images, "headings": list(shown.table), "table": table}


def _write_csv(path: Path, rows: list[Row], synthetic: bool) -> None:
    mark = {"data": "synthetic"} if synthetic else {}
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(rows[0] | mark)
        for row in rows:
            writer.writerow(
                escape_formula(value) if isinstance(value, str) else value for value in (row | mark).values()
            )
