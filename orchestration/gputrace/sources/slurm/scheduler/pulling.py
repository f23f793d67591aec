"""Asks Slurm's clients for the scheduler's settings and shares, as a part of each pull of sacct."""

from pathlib import Path

from gputrace.errors import GputraceError
from gputrace.ingest.source import Task
from gputrace.progress import warn
from gputrace.sources.slurm.clients import Clients
from gputrace.sources.slurm.facts import Facts
from gputrace.sources.slurm.planning import Planner
from gputrace.sources.slurm.scheduler.kinds import KINDS
from gputrace.sources.slurm.scheduler.planning import plan_reading
from gputrace.sources.slurm.stored import CONFIG, SHARES


def pull_settings(clients: Clients, planner: Planner, folder: Path) -> list[Task]:
    """The jobs are worth loading without these, so whatever fails gives only a warning."""
    # A refresh may have planned a changed file from the same catalogue, and the two must not share a revision.
    planner.revision += 1
    tasks, failures, has_fair_share = [], {}, True
    for table, kind in KINDS.items():
        path = folder / f"{kind.program}-{table}"
        try:
            with path.open("wb") as file:
                clients.run(kind.program, [*kind.command.split()[1:], *kind.pull_flags], file)
            reading = kind.read(path, f"The output of {kind.program}")
            tasks += plan_reading(planner, kind, reading, path, Facts(path=kind.program, pulled=kind.program))
        except (GputraceError, OSError) as error:
            if table != SHARES or has_fair_share:
                failures[kind.command] = str(error).removesuffix(f" {kind.cure}")
        else:
            if table == CONFIG:
                plugin = next(row["value"] for row in reading.rows if row["setting"] == "PriorityType")
                has_fair_share = "multifactor" in str(plugin).lower()
    if failures:
        commands, causes = ", ".join(f"`{command}`" for command in failures), " ".join(dict.fromkeys(failures.values()))
        warn(f"{planner.cluster}: {commands} gave nothing, so a replay's priorities may be out of date. {causes}")
    return tasks
