"""The messages that a build prints about its loads and studies."""

from gputrace.home.catalog import Catalog, Partition
from gputrace.ingest.source import Source
from gputrace.progress import count_text, say, warn


def describe_outdated_studies(catalog: Catalog) -> str:
    return (
        f"The studies of {', '.join(catalog.outdated_studies)} were out of date, so their rows were taken out. "
        "`gputrace build --studies` makes them again."
    )


def report_load(partition: Partition) -> None:
    for table, counts in partition.tables.items():
        if counts.read:
            notes = [
                f"{count:,} {what}"
                for count, what in (
                    (counts.summarised, "summarised"),
                    (counts.known_defects, "rejected as a known defect"),
                    (counts.rejected - counts.known_defects, "rejected"),
                )
                if count
            ]
            name = table if partition.name in ("all", table) else f"{partition.name.partition('.')[0]} {table}"
            say(f"  {name}: {count_text(counts.read, 'row')}" + (f" ({', '.join(notes)})" if notes else ""))
    for warning in partition.warnings:
        warn(f"{partition.source}: {warning}")


def warn_of_missing_tables(source: Source, partitions: list[Partition]) -> None:
    stored = {table for partition in partitions for table in partition.tables}
    usual = [table.name for table in source.schema.tables.values() if not {"on_request", "sums_of"} & table.meta.keys()]
    if missing := [table for table in usual if table not in stored]:
        warn(f"{source.name}: not loaded, so missing from the marts: {', '.join(missing)} (see audit.coverage).")
