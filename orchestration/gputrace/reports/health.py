"""Whether a home is in order, as a list of problems and as metrics for Prometheus."""

from collections.abc import Iterable
from dataclasses import dataclass, field
from datetime import datetime

from gputrace.build import inbox
from gputrace.build.repair import is_published_warehouse, survey
from gputrace.build.waiting import find_waiting
from gputrace.errors import GputraceError
from gputrace.files.checksums import find_damage, find_gaps
from gputrace.home.catalog import Catalog
from gputrace.home.last_build import last_build
from gputrace.home.layout import Home, disk_use, read_json
from gputrace.home.ledger import closed_month_files
from gputrace.home.ownership import is_home
from gputrace.home.pulls import freshness, now, stale_after
from gputrace.home.site_file import Site, read_site
from gputrace.progress import count_text
from gputrace.warehouse.migration import knows_covered_hours
from gputrace.window import EPOCH

REACHED = """
    select source, cluster, max(hour_start) + interval 1 hour from marts.hourly_cluster_usage
    where is_covered and hour_start is not null group by all order by all
"""
METRICS = {
    "ok": "1 if `gputrace status --check` passes.",
    "last_build_success": "1 if the last build did not fail.",
    "last_build_timestamp_seconds": "When the last build that had work to do ended.",
    "last_build_duration_seconds": "How long that build took.",
    "pull_success": "1 if the pull's last attempt did not fail.",
    "pull_data_timestamp_seconds": "The time up to which the pull's data is published.",
    "cluster_data_timestamp_seconds": "The end of the last hour that the cluster's logs cover.",
    "damaged_files": "Lake partitions and other files of the home that are missing or damaged.",
    "unpublished_loads": "Loads that were read and are not published.",
    "refused_inbox_files": "Files in the inbox that were not loaded.",
    "checks": "Checks on the published warehouse, by their result.",
    "rejected_rows": "Rows that could not be read.",
    "disk_bytes": "Disk space in use.",
}


@dataclass
class Health:
    problems: list[str] = field(default_factory=list)
    samples: dict[str, list[str]] = field(default_factory=dict)  # by metric, each sample's labels and value

    def measure(self, metric: str, value: float | datetime, **labels: str) -> None:
        number = (value - EPOCH).total_seconds() if isinstance(value, datetime) else float(value)
        named = ",".join(f'{name}="{_escaped(text)}"' for name, text in labels.items())
        self.samples.setdefault(metric, []).append(f"{{{named}}} {number:.15g}" if named else f" {number:.15g}")

    def as_prometheus(self) -> Iterable[str]:
        for metric in (name for name in METRICS if name in self.samples):
            yield f"# HELP gputrace_{metric} {METRICS[metric]}"
            yield f"# TYPE gputrace_{metric} gauge"
            yield from (f"gputrace_{metric}{sample}" for sample in self.samples[metric])


def examine(home: Home) -> Health:
    """A fault of the home is a problem and never an error, so that the metrics are written when they matter most."""
    health = Health()
    try:
        if not is_home(home):
            raise GputraceError(f"{home.root} is not a gputrace home.")
        _examine_last_build(home, health)
        catalog = _examine_files(home, health)
        _examine_pulls(home, catalog, health)
        _examine_warehouse(home, catalog, read_site(home), health)
    except GputraceError as error:
        health.problems.append(str(error))
    health.measure("ok", not health.problems)
    return health


def _examine_last_build(home: Home, health: Health) -> None:
    if last := last_build(home):
        health.measure("last_build_success", last["status"] != "failed")
        health.measure("last_build_timestamp_seconds", datetime.fromisoformat(last["finished_at"]))
        health.measure("last_build_duration_seconds", last["seconds"])
        if last["status"] == "failed":
            health.problems.append(f"The last build failed at {last['finished_at']} UTC.")


def _examine_files(home: Home, health: Health) -> Catalog:
    found = survey(home)
    catalog = found.catalog
    damage = [*found.mismatches, *map(str, find_damage(home, catalog.partitions.values()) + find_gaps(home, catalog))]
    if home.warehouse.exists() and catalog.warehouse_crc and not is_published_warehouse(home, catalog):
        damage.append("warehouse.duckdb is not the file that was published.")
    for path in (home.removals_file, *closed_month_files(home)):
        try:
            read_json(path)
        except GputraceError as error:
            damage.append(str(error))
    health.problems += damage
    health.measure("damaged_files", len(damage))
    waiting = find_waiting(home, catalog)
    health.measure("unpublished_loads", len(waiting))
    if blocked := sum(bool(load.obstacle) for load in waiting):
        health.problems.append(f"{count_text(blocked, 'load')} cannot be published.")
    health.measure("refused_inbox_files", len(inbox.problems(home)))
    for part, path in (("warehouse", home.warehouse), ("lake", home.lake)):
        health.measure("disk_bytes", disk_use(path), part=part)
    return catalog


def _examine_pulls(home: Home, catalog: Catalog, health: Health) -> None:
    for found in freshness(home, catalog):
        pull = found.pull
        labels = {"source": pull.source, "cluster": pull.cluster or "", "kind": pull.kind}
        health.measure("pull_success", not pull.error, **labels)
        if pull.error:
            health.problems.append(f"The last pull of {pull.title} failed.")
        if found.reached:
            health.measure("pull_data_timestamp_seconds", found.reached, **labels)
        if found.is_stale:
            health.problems.append(f"The data of {pull.title} is stale.")


def _examine_warehouse(home: Home, catalog: Catalog, site: Site, health: Health) -> None:
    import duckdb

    from gputrace.warehouse.connection import explain_query_error, open_published

    own = {(partition.source, partition.options.get("cluster")) for partition in catalog.partitions.values()}
    with open_published(home) as connection:
        try:
            checks = dict(
                connection.execute("select status, count(*) from audit.check_results group by all").fetchall()
            )
            rejects = connection.execute("select source, sum(rows_rejected) from audit.loads group by all").fetchall()
            reached = connection.execute(REACHED).fetchall() if knows_covered_hours(connection) else []
        except duckdb.Error as error:
            raise explain_query_error(home, error) from error
    for status in ("pass", "warn"):
        health.measure("checks", checks.get(status, 0), status=status)
    for source, count in sorted(rejects):
        health.measure("rejected_rows", count, source=source)
    for source, cluster, time in (row for row in reached if row[:2] in own):
        health.measure("cluster_data_timestamp_seconds", time, source=source, cluster=cluster)
        # Exports come when the site sends them, so only the site can say when they are late.
        if site.of(cluster).stale_after_hours is not None and now() - time >= stale_after(site, cluster):
            health.problems.append(f"The logs of {cluster} are stale. They reach {time:%Y-%m-%d %H:%M} UTC.")


def _escaped(text: str) -> str:
    return text.replace("\\", r"\\").replace('"', r"\"").replace("\n", r"\n")
