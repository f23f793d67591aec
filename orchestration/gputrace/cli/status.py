"""The command that says how a home is doing. It imports none of Dagster, dbt and GX."""

from typing import Annotated, Literal

import typer

from gputrace.build import inbox
from gputrace.build.describe import describe_outdated_studies
from gputrace.build.repair import is_published_warehouse, survey
from gputrace.build.waiting import describe_waiting
from gputrace.checks.results import CheckResult
from gputrace.cli import output
from gputrace.cli.options import HomeOption, home_flag, locate
from gputrace.errors import GputraceError
from gputrace.files.checksums import describe_damage, find_damage, find_gaps
from gputrace.home.last_build import last_build
from gputrace.home.layout import Home, disk_use
from gputrace.home.ownership import is_home
from gputrace.home.pulls import freshness
from gputrace.home.site_file import read_site
from gputrace.progress import count_text, size_text
from gputrace.warehouse.project import Project

SHOWN_WARNINGS = 15


def status(
    check: Annotated[
        bool, typer.Option("--check", help="Exit with 1 if a build or pull failed, data is stale or a file is damaged.")
    ] = False,
    output_format: Annotated[
        Literal["text", "prometheus"], typer.Option("--format", help="prometheus is for a textfile collector.")
    ] = "text",
    home: HomeOption = None,
) -> None:
    """Show what is loaded, how fresh it is, how the last checks went and what takes disk space."""
    located = locate(home)
    if output_format == "text":
        _print_status(located)
    if check or output_format == "prometheus":
        from gputrace.reports.health import examine

        health = examine(located)
        if output_format == "prometheus":
            print(*health.as_prometheus(), sep="\n")
        if check and health.problems:
            raise GputraceError(output.printable("\n".join(health.problems)))


def _print_status(located: Home) -> None:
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


def _print_warehouse(home: Home, sources: list[str]) -> None:
    from gputrace.reports.attribution import describe_attribution
    from gputrace.reports.cluster import unknown_clusters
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
        attribution += [f"warning: {line}" for line in unknown_clusters(connection, read_site(home))]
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
