"""Each of the user's own clusters as a series beside the public sources."""

from dataclasses import dataclass

import duckdb

from gputrace.findings.charts import Row
from gputrace.findings.colours import Style, cluster_style
from gputrace.sources import all_sources, source_styles
from gputrace.sql import literal
from gputrace.warehouse.connection import records


def series_column() -> str:
    """What `$series` stands for. The source's name comes first, so a cluster called philly is not taken for Philly."""
    own = ", ".join(literal(source.name) for source in all_sources() if not source.has_publisher)
    return f"if(source in ({own}), concat_ws(' ', source, cluster), source) as series"


@dataclass(frozen=True)
class Loaded:
    sources: list[str]
    own_series: dict[str, list[str]]  # by source

    @classmethod
    def find(cls, connection: duckdb.DuckDBPyConnection, sources: list[str]) -> "Loaded":
        sql = f"""
        select source, list(series order by series) as names
        from (
            select source, {series_column()}
            from (select source, cluster from marts.jobs union select source, cluster from marts.hourly_cluster_usage)
        )
        where series != source
        group by source
        """
        try:
            return cls(sources, {row["source"]: row["names"] for row in records(connection, sql)})
        except (duckdb.CatalogException, duckdb.BinderException):  # the findings on those marts will say what is wrong
            return cls(sources, {})

    @property
    def has_several_clusters(self) -> bool:
        return any(len(names) > 1 for names in self.own_series.values())

    @property
    def styles(self) -> dict[str, Style]:
        """By series. They hold for the whole report, whichever clusters a chart lacks."""
        styles = source_styles()
        return styles | {
            name: cluster_style(styles.get(source, Style()), place)
            for source, names in self.own_series.items()
            for place, name in enumerate(names)
        }

    def lacking(self, rows: list[Row], only: str | None) -> list[str]:
        """The sources with no rows; and, where rows are by series, the clusters with none."""
        names = []
        for source in [only] if only else self.sources:
            present = {row.get("series") for row in rows if row.get("source", only) == source}
            if not present:
                names.append(source)
            elif None not in present:
                names += [name for name in self.own_series.get(source, []) if name not in present]
        return names
