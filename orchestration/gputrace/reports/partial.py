"""Which real traces are only partly loaded. A generated one is labelled synthetic instead."""

import duckdb

REAL_TABLES = (
    "from audit.coverage where published > 0 and source not in (select source from audit.loads where is_synthetic)"
)


def partial_sources(connection: duckdb.DuckDBPyConnection) -> dict[str, str]:
    """By source, how much is loaded of the table that lacks most."""
    sql = f"""
        select source, first(format('{{:,}} of the {{:,}} {{}} of {{}}', loaded, published, unit, table_name)
            order by status = 'missing', loaded_fraction, table_name), count(*) - 1
        {REAL_TABLES} and status in ('partial', 'missing') group by source order by source
    """
    return {
        source: text + " are loaded." + f" Other tables that are incomplete or missing: {others}." * bool(others)
        for source, text, others in connection.execute(sql).fetchall()
    }


def excerpts(connection: duckdb.DuckDBPyConnection) -> list[str]:
    """Those with a table that lacks rows. Their clusters would look emptier than they were."""
    sql = f"select distinct source {REAL_TABLES} and status = 'partial' order by source"
    return [source for (source,) in connection.execute(sql).fetchall()]
