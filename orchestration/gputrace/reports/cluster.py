"""Finds the cluster that a command names, and asks the warehouse about it."""

import re
from dataclasses import dataclass
from typing import Any

from duckdb import DuckDBPyConnection

from gputrace.errors import UsageError
from gputrace.findings.charts import Row
from gputrace.home.site_file import Site
from gputrace.sources import get_source, source_names
from gputrace.warehouse.connection import records
from gputrace.warehouse.migration import require_current_bills
from gputrace.zones import zone_name

OWN = "source = $source and cluster = $cluster"
AS_PRINTED = "the trace's own clock"


@dataclass(frozen=True)
class Cluster:
    connection: DuckDBPyConnection
    source: str
    name: str

    def ask(self, sql: str, **parameters: Any) -> list[Row]:
        """The SQL may use `$source`, `$cluster` and any of the parameters."""
        known = {"source": self.source, "cluster": self.name, **parameters}
        return records(self.connection, sql, **{name: known[name] for name in re.findall(r"\$(\w+)", sql)})


def find_cluster(connection: DuckDBPyConnection, source: str | None, typed: str) -> Cluster:
    require_current_bills(connection)
    known = [pair for pair in dated_clusters(connection) if source is None or source.lower() == pair[0]]
    found = [pair for pair in known if pair[1].casefold() == typed.strip().casefold()]
    if not found:
        names = ", ".join(name for _, name in known) or "none"
        raise UsageError(f"The home has no cluster {typed!r} with dates. Its clusters: {names}.")
    if len(found) > 1:
        raise UsageError(f"{' and '.join(name for name, _ in found)} both have a cluster {typed!r}. Add --source.")
    return Cluster(connection, *found[0])


def dated_clusters(connection: DuckDBPyConnection) -> list[tuple[str, str]]:
    """Return each source and cluster."""
    return connection.execute(
        "select distinct source, cluster from marts.hourly_cluster_usage"
        " where hour_start is not null and cluster is not null order by all"
    ).fetchall()


def choose_zone(source: str, cluster: str | None, typed: str | None, site: Site) -> str:
    zone = site.of(cluster).timezone if typed is None else zone_name(typed)
    if zone not in (None, "UTC") and not _has_zone(source):
        raise UsageError(f"{source} does not say which zone its times are in, so they cannot be moved to {zone}.")
    return zone or "UTC"


def zone_label(source: str, zone: str) -> str:
    return zone if _has_zone(source) else AS_PRINTED


def unknown_clusters(connection: DuckDBPyConnection, site: Site) -> list[str]:
    """Return a warning for each cluster in site.yml that the home lacks. A slip there would cost a zone and prices."""
    if not site.clusters:
        return []
    known = {name.casefold() for _, name in dated_clusters(connection)}
    return [
        f"site.yml names the cluster {name!r}, which the home does not have."
        for name in site.clusters
        if name not in known
    ]


def _has_zone(source: str) -> bool:
    return source not in source_names() or get_source(source).has_zone
