"""The commands that only read. None of them imports Dagster, dbt or GX."""

import re
from typing import Annotated

import typer

from gputrace.build.repair import survey
from gputrace.cli import output
from gputrace.cli.options import FormatOption, HomeOption, locate
from gputrace.errors import GputraceError, UsageError
from gputrace.files.checksums import describe_damage, find_damage
from gputrace.home.budget import Budget
from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.progress import say


def query(
    sql: Annotated[str, typer.Argument(help="A SELECT, or DESCRIBE, SHOW, SUMMARIZE or EXPLAIN.")],
    output_format: FormatOption = "table",
    home: HomeOption = None,
) -> None:
    """Run read-only SQL on the warehouse. The tables are in the schemas marts and audit."""
    import duckdb

    from gputrace.warehouse.connection import explain_query_error, open_published, run_within

    located = locate(home)
    with open_published(located) as connection:
        try:
            statements = connection.extract_statements(sql)
            if not statements:
                raise UsageError("The SQL is empty. Try: select * from marts.jobs limit 5")
            # A read-only database would still let COPY write files. CREATE here can only be temporary.
            kinds = {s.type.name for s in statements}
            kinds |= {
                "COPY" for s in statements if s.type.name == "EXPLAIN" and re.search(r"(?i)\b(copy|export)\b", s.query)
            }
            if refused := kinds - {"SELECT", "EXPLAIN", "SET", "CREATE", "MULTI"}:
                raise GputraceError(f"`query` is read-only, so it does not run {refused.pop()} statements.")
            run_within(connection, statements, Budget())
            note_synthetic(located)
            names = [column[0] for column in connection.description or []]
            rows = (row for batch in iter(lambda: connection.fetchmany(10_000), []) for row in batch)
            output.print_rows(output_format, names, rows)
        except duckdb.Error as error:
            raise explain_query_error(located, error) from error


def verify(
    jobs: Annotated[int, typer.Option(min=1, max=100_000, help="How many spans to sample.")] = 20,
    seed: Annotated[int, typer.Option(help="Another seed draws another sample.")] = 0,
    sreport: Annotated[
        bool, typer.Option("--sreport", help="Also compare each account's GPU-hours with those of Slurm's sreport.")
    ] = False,
    cluster: Annotated[str | None, typer.Option(help="With --sreport: only this cluster.")] = None,
    since: Annotated[str | None, typer.Option(help="With --sreport: from this time on, in UTC.")] = None,
    until: Annotated[str | None, typer.Option(help="With --sreport: before this time.")] = None,
    home: HomeOption = None,
) -> None:
    """Check the lake's checksums, then recount sampled spans' idle minutes from it in plain Python."""
    from gputrace.studies.verify import verify as compare
    from gputrace.warehouse.comparison import sources_with_telemetry

    if (cluster or since or until) and not sreport:
        raise UsageError("--cluster, --since and --until need --sreport.")
    located = locate(home)
    catalog = survey(located).catalog
    if damage := find_damage(located, catalog.partitions.values(), reread=True):
        raise GputraceError(describe_damage(located, damage))
    comparisons = compare(located, catalog, jobs, seed)
    note_synthetic(located)
    different = [comparison for comparison in comparisons if not comparison.matches]
    for c in different:
        span = output.printable(f"{c.source} job {c.span.job_id}, span {c.span.span_number}")
        print(
            f"{span}: the warehouse has {c.in_warehouse or 'no row'}; the recount gives {c.recounted or 'no reading'}"
        )
    loaded = ", ".join(sources_with_telemetry(catalog))
    sources = ", ".join(sorted({c.source for c in comparisons})) or loaded or "no loaded source has telemetry"
    print(f"{len(comparisons) - len(different)} of {len(comparisons)} sampled spans match the recount ({sources}).")
    if different:
        raise GputraceError("The warehouse and the lake disagree. `gputrace build --full-refresh` rebuilds it.")
    if sreport:
        from gputrace.cli.sreport import verify_with_sreport

        verify_with_sreport(located, catalog, cluster, since, until)
    if loaded and not comparisons:
        raise GputraceError(
            f"Nothing was verified: {loaded} has telemetry, but no sampled span has a reading. `gputrace status` warns "
            "of readings that meet no job, as those in a wrong time zone do."
        )


def note_synthetic(home: Home) -> None:
    if Catalog.load(home).is_synthetic(home):
        say("Note: this warehouse holds synthetic data.")
