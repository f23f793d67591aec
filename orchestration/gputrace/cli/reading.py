"""The commands that only read. None of them imports Dagster, dbt or GX."""

import re
from typing import Annotated

import typer

from gputrace.build import inbox
from gputrace.build.describe import describe_outdated_studies
from gputrace.build.repair import is_published_warehouse, survey
from gputrace.build.waiting import describe_waiting
from gputrace.checks.results import CheckResult
from gputrace.cli import output
from gputrace.cli.options import FormatOption, HomeOption, home_flag, locate
from gputrace.errors import GputraceError, UsageError
from gputrace.files.checksums import describe_damage, find_damage, find_gaps
from gputrace.home.budget import Budget
from gputrace.home.catalog import Catalog
from gputrace.home.last_build import last_build
from gputrace.home.layout import Home, disk_use
from gputrace.home.ownership import is_home
from gputrace.home.pulls import freshness
from gputrace.progress import count_text, say, size_text
from gputrace.warehouse.project import Project

SHOWN_WARNINGS = 15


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


def status(home: HomeOption = None) -> None:
    """Show what is loaded, how fresh it is, how the last checks went and what takes disk space."""
    located = locate(home)
    if not is_home(located):
        print(f"{located.root} is not a gputrace home.")
        if located.warehouse.exists():  # it may have been copied there alone
            _print_warehouse(located, [])
        else:
            print("There is no warehouse yet. Try `gputrace demo` or `gputrace build helios`.")
        return
    found, last = survey(located), last_build(located)
    catalog = found.catalog
    print(f"Home: {located.root}" + (" (SYNTHETIC data)" if catalog.is_synthetic(located) else ""))
    if last and last["status"] == "failed":
        print(output.printable(f"The last build FAILED at {last['finished_at']} UTC: {last['error']}"))
    elif last:
        print(f"Last built {last['finished_at']} UTC.")
    for pull in freshness(located, catalog):
        print(output.printable(pull.text if pull.is_fresh else f"warning: {pull.text}"))
    for name, problem in inbox.problems(located).items():
        print(output.printable(f"warning: inbox/{name} is not loaded. {problem}"))
    for mismatch in found.mismatches:
        print(f"warning: {mismatch} `gputrace build{home_flag(located)}` makes it again from the lake.")
    if catalog.outdated_studies:
        print(f"warning: {describe_outdated_studies(catalog)}")
    for line in describe_waiting(located, catalog):
        print(output.printable(f"warning: {line}"))
    if damage := find_damage(located, catalog.partitions.values()) + find_gaps(located, catalog):
        print(*map(output.printable, f"warning: {describe_damage(located, damage)}".splitlines()), sep="\n")
    if located.warehouse.exists():
        if catalog.warehouse_crc and not found.mismatches and not is_published_warehouse(located, catalog):
            print("warning: warehouse.duckdb is corrupt, or was changed after it was published. A build repairs it.")
        _print_warehouse(located, catalog.sources)
        if catalog.project and catalog.partitions and catalog.project != Project(located).fingerprint:
            print(f"\nModels or suites have changed since. `gputrace build{home_flag(located)}` applies them.")
    elif catalog.partitions:
        print(f"The warehouse is missing. `gputrace build{home_flag(located)}` makes it again from the lake.")
    else:
        print("There is no warehouse yet. Try `gputrace demo` or `gputrace build helios`.")
    unpublished = sum(map(disk_use, catalog.unlisted_folders(located)))
    sizes = {
        "warehouse": disk_use(located.warehouse),
        "lake": disk_use(located.lake) - unpublished,
        "unpublished loads": unpublished,
        "downloads": sum(map(disk_use, located.downloaded_files())),
        "dbt's copy": sum(map(disk_use, located.dbt_files())),
        "run history and logs": disk_use(located.root / "dagster") + disk_use(located.logs),
    }
    if any(sizes.values()):
        print("\nDisk: " + ", ".join(f"{name} {size_text(size)}" for name, size in sizes.items() if size))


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


def _print_warehouse(home: Home, sources: list[str]) -> None:
    from gputrace.reports.attribution import describe_attribution
    from gputrace.warehouse.connection import open_published

    with open_published(home) as connection:
        tables = connection.execute(
            """
            select source, table_name, coverage.status, coverage.rows_read, sum(rows_rejected)::bigint,
                format('{:,} of {:,} {}', loaded, published, unit), max(loaded_at)
            from audit.coverage left join audit.loads using (source, table_name)
            group by all order by all
            """
        ).fetchall()
        counts = connection.execute(
            "select status, count(*) from audit.check_results group by all order by all"
        ).fetchall()
        warnings = connection.execute(
            "select stage, source, table_name, check_name, status, expected, observed, engine, source_partition"
            " from audit.check_results where status != 'pass'"
            " order by table_name != 'input', source, table_name, check_name"
        ).fetchall()
        attribution = describe_attribution(connection, sources)
    print(*attribution, "", sep="\n")
    rows = (["" if value is None else value for value in row] for row in tables)
    output.print_table(
        ["source", "table", "coverage", "rows read", "rejected", "of what is published", "loaded (UTC)"], rows
    )
    print("\nChecks on the published warehouse: " + (", ".join(f"{n:,} {status}" for status, n in counts) or "none"))
    for warning in warnings[:SHOWN_WARNINGS]:
        print(output.printable(f"  warn: {CheckResult(*warning)}"))
    if len(warnings) > SHOWN_WARNINGS:
        print(f"  and {count_text(len(warnings) - SHOWN_WARNINGS, 'other')} in audit.check_results")
