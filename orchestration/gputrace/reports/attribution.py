"""How much of each cluster's held time the pulled samples could be given to a job."""

from duckdb import DuckDBPyConnection

from gputrace.progress import count_text
from gputrace.safe_text import printable
from gputrace.sources import get_source

SHOWN_NAMES = 5


def describe_attribution(connection: DuckDBPyConnection, sources: list[str]) -> list[str]:
    """Sentences for a terminal."""
    if not connection.execute("from duckdb_tables() where table_name = 'telemetry_hosts'").fetchall():
        return []  # an earlier release built this warehouse
    clusters = connection.execute(
        """
        with places as (
            select source, cluster, coalesce(machine_id, host) as name, count(host) as days_seen,
                count(machine_id) as days_matched, sum(held_gpu_hours) as held, sum(attributed_gpu_hours) as attributed
            from marts.telemetry_hosts where source in (select unnest(?)) group by all
        )
        select source, cluster, sum(held), coalesce(sum(attributed), 0),
            list(name order by name) filter (days_matched = 0), list(name order by name) filter (days_seen = 0)
        from places group by source, cluster order by source, cluster
        """,
        [sources],
    ).fetchall()
    lines = []
    for source, cluster, held, attributed, hosts, nodes in clusters:
        if held:
            share = f"{attributed / held:.0%} of the {held:,.1f} GPU-hours"
            lines.append(f"{cluster}: Prometheus has readings for {share} that jobs held on the days pulled.")
        if hosts:
            lines.append(f"{cluster}: no job's node matches {_named(hosts, 'host')}.")
            if any(option.name == "host_map" for option in get_source(source).options):
                lines[-1] += " If a node has another name in Prometheus, give --host-map."
        if nodes:
            lines.append(f"{cluster}: Prometheus has no series for {_named(nodes, 'node')}.")
    return list(map(printable, lines))


def _named(names: list[str], noun: str) -> str:
    more = " and others in marts.telemetry_hosts" * (len(names) > SHOWN_NAMES)
    return f"{count_text(len(names), noun)}: {', '.join(names[:SHOWN_NAMES])}{more}"
