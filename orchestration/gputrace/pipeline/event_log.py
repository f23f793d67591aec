"""Keeps Dagster's event databases open for a run.

Dagster makes a new SQLAlchemy engine for every write, which costs a small build three seconds.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import sqlalchemy

BUSY_SECONDS = 30  # the UI and the daemon use the same files


@contextmanager
def kept_open(storage: Any) -> Iterator[None]:
    if not hasattr(storage, "conn_string_for_shard"):  # the user has configured another database
        yield
        return
    engines: dict[str, sqlalchemy.Engine] = {}
    for_run, for_index = storage.run_connection, storage.index_connection

    def connect(shard: str, usual_way: Callable[[], Any]) -> Any:
        if shard not in engines:
            with usual_way():  # creates the tables
                address = storage.conn_string_for_shard(shard)
            engines[shard] = sqlalchemy.create_engine(address, connect_args={"timeout": BUSY_SECONDS})
        return engines[shard].begin()

    storage.run_connection = lambda run_id: connect(run_id, lambda: for_run(run_id))
    storage.index_connection = lambda: connect("index", for_index)
    try:
        yield
    finally:
        del storage.run_connection, storage.index_connection
        for engine in engines.values():
            engine.dispose()
