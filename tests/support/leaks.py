"""Searching a whole home for names."""

import duckdb
import pyarrow.parquet as pq

from gputrace.sql import literal


def leaks(home, secrets):
    """Return each file's name with each secret that it holds, also inside Parquet and DuckDB files."""
    texts = {path: path.read_bytes() for path in home.rglob("*") if path.is_file()}
    texts |= {path: str(pq.ParquetFile(path).read().to_pylist()).encode() for path in home.rglob("*.parquet")}
    for path in home.rglob("*.duckdb"):
        with duckdb.connect() as connection:
            connection.execute(f"attach {literal(path)} as found (read_only)")
            for schema, name in connection.execute("select schema_name, table_name from duckdb_tables()").fetchall():
                texts[path] += str(connection.execute(f'from found."{schema}"."{name}"').fetchall()).encode()
    return {(path.name, secret) for path, text in texts.items() for secret in secrets if secret.encode() in text}
