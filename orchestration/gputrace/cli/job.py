"""The command that shows one job."""

from __future__ import annotations

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gputrace.cli import output
from gputrace.cli.options import HomeOption, ZoneOption, locate
from gputrace.errors import GputraceError, UsageError
from gputrace.home.catalog import Catalog
from gputrace.progress import say

if TYPE_CHECKING:
    from gputrace.findings.charts import Row


def job(
    job_id: Annotated[str, typer.Argument(metavar="ID", help="The job's id, an array task such as 12_3, or a pod.")],
    cluster: Annotated[str | None, typer.Option(help="Only a job of this cluster.")] = None,
    source: Annotated[str | None, typer.Option(help="Only a job of this source.")] = None,
    key: Annotated[
        int | None, typer.Option(min=0, max=2**64 - 1, metavar="JOB_KEY", help="Which of several jobs with that id.")
    ] = None,
    timezone: ZoneOption = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE.html", help="Write a page with charts.")] = None,
    home: HomeOption = None,
) -> None:
    """Show who ran a job and where, its attempts and waits, and each of its GPUs over time."""
    import duckdb

    from gputrace.exports import destination
    from gputrace.home.site_file import read_site
    from gputrace.reports.cluster import choose_zone
    from gputrace.reports.job import charts, layout
    from gputrace.reports.job.finding import find_jobs
    from gputrace.reports.job.readings import read_timelines
    from gputrace.warehouse.connection import open_published
    from gputrace.warehouse.migration import require_current_bills

    if out and out.suffix.lower() not in (".html", ".htm"):
        raise UsageError(f"--out takes a file that ends in .html, not {out.name!r}.")
    located = locate(home)
    path, site = destination.checked(out, located, is_folder=False) if out else None, read_site(located)
    cautions = ["SYNTHETIC data. This is no real job."] if Catalog.load(located).is_synthetic(located) else []
    with open_published(located) as connection:
        require_current_bills(connection)
        found = find_jobs(connection, job_id.strip(), source and source.lower(), cluster and cluster.strip(), key)
        if not found:
            place = f" of {cluster or source}" if cluster or source else ""
            raise GputraceError(
                f"The home has no job {job_id!r}{place}. `gputrace status` says how far its data reaches."
            )
        if len(found) > 1:
            _list(found, job_id)
            if out:
                raise UsageError("No page was written, because the id names several jobs.")
            return
        [one] = found
        clock = layout.Clock.of(one, choose_zone(one["source"], one["cluster"], timezone, site))
        spans = layout.read_spans(connection, one)
        try:
            timelines = read_timelines(connection, one, spans, charts.PAGE_STEPS if path else charts.TERMINAL_STEPS)
        except (duckdb.IOException, duckdb.InvalidInputException) as error:
            timelines = []
            cautions.append(f"The GPUs over time are missing, because the lake cannot be read. {error}".splitlines()[0])
        document = layout.document(connection, one, spans, clock, cautions)
    if path:
        from gputrace.reports.pages import render_alone

        sections = [charts.page_section(timeline, clock) for timeline in timelines]
        print(
            *destination.write_texts(path.parent, {path.name: render_alone("job", sections=sections, **vars(document))})
        )
        return
    output.print_document(document)
    for timeline in timelines:
        print("", *charts.terminal_lines(timeline, clock), sep="\n")
    if timelines:
        print(charts.LEGEND)


def _list(jobs: list[Row], job_id: str) -> None:
    names = ["source", "cluster", "job_id", "user_id", "status", "submitted_at", "job_key"]
    output.print_table(names, ([one[name] for name in names] for one in jobs))
    say(
        output.printable(
            f"{len(jobs):,} jobs have the id {job_id}. Choose one with --cluster, or with --key and its job_key."
        )
    )
