"""Erases runs that may show real names from Dagster's history, for --hash-users and `remove --user`."""

import json
import re
import sqlite3
from contextlib import closing
from pathlib import Path

import dagster as dg

from gputrace.defs.instance import dagster_home, fail_dead_runs
from gputrace.home.layout import Home

NO_RUN = ""


def forget_name(home: Home, source: str, name: str) -> None:
    if (home.root / "dagster").exists():
        with dg.DagsterInstance.from_config(str(dagster_home(home))) as instance:
            fail_dead_runs(instance)
            forget_runs(instance, source, {name}, "")


def forget_runs(instance: dg.DagsterInstance, source: str, names: set[str], current_run_id: str) -> int:
    """Clear the runs that mention one of the names, and the source's failed ones, whose errors may quote rows.

    Return the number of runs cleared.
    """
    folder = Path(instance.root_directory, "history")
    runs = []
    for run in instance.get_runs():
        words = names if run.is_success else {*names, source}
        if run.run_id != current_run_id and run.is_finished and _mentions(folder / "runs" / f"{run.run_id}.db", words):
            runs.append(run)
    run_ids = [run.run_id for run in runs]
    # The sensors' events belong to no run. They quote errors too, and what they say of the warehouse is said again.
    if _mentions(folder / "runs" / f"{NO_RUN}.db", {*names, source}):
        run_ids.append(NO_RUN)
    if not run_ids:
        return 0
    # Dagster also keeps each asset's last event in the asset's record, so wipe those too.
    entries = [record.asset_entry for record in instance.get_asset_records()]
    instance.wipe_assets([e.asset_key for e in entries if getattr(e.last_materialization, "run_id", None) in run_ids])
    if NO_RUN in run_ids:
        instance.event_log_storage.delete_events(NO_RUN)
    for run in runs:
        if run.is_success:  # keep the run itself, which tells the inbox sensor that its file was loaded
            instance.event_log_storage.delete_events(run.run_id)
        else:
            instance.delete_run(run.run_id)
    # Dagster leaves a deleted run's checks in its index, and SQLite leaves deleted rows in its free pages.
    with closing(sqlite3.connect(folder / "runs" / "index.db", timeout=60, isolation_level=None)) as index:
        index.executemany("delete from asset_check_executions where run_id = ?", [[run_id] for run_id in run_ids])
    for path in (folder / "runs.db", *(folder / "runs" / f"{name}.db" for name in ("index", *run_ids))):
        with closing(sqlite3.connect(path, timeout=60, isolation_level=None)) as database:
            database.executescript("vacuum; pragma wal_checkpoint(truncate)")
    return len(runs)


def _mentions(events: Path, words: set[str]) -> bool:
    if not events.exists():
        return False
    names = "|".join(re.escape(json.dumps(word)[1:-1]) for word in words)
    # In JSON, a line end before a name is written as a backslash and a letter.
    pattern = re.compile(rf"(\W|\\[nrt])({names})(?!\w)")
    with closing(sqlite3.connect(events, timeout=60)) as database:
        return any(pattern.search(event) for (event,) in database.execute("select event from event_logs"))
