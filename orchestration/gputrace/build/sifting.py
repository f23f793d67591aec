"""Finds which unpublished loads a build must leave out, so that one bad night does not block those after it."""

from collections.abc import Callable

from gputrace.build.waiting import note_failed_checks
from gputrace.checks.results import ChecksFailed
from gputrace.errors import GputraceError
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home

# Builds and checks a draft with the given loads. Returns the error, or None if the draft passes.
Trial = Callable[[list[Partition]], GputraceError | None]
SHOWN_FAILURES = 3


def loads_to_leave_out(home: Home, loads: list[Partition], damaged: set[str], trial: Trial) -> list[Partition]:
    """Return the loads that fail or whose source is `damaged`. Pass them oldest first.

    Return none if the build passes with all of them, or fails even without them.
    """
    errors: dict[tuple[object, ...], GputraceError | None] = {}

    def error_with(chosen: list[Partition]) -> GputraceError | None:
        if (key := tuple(partition.folder for partition in chosen)) not in errors:
            errors[key] = trial(chosen)
        return errors[key]

    def passing(accepted: list[Partition], group: list[Partition]) -> list[Partition]:
        """Return the loads in `group` that pass together with `accepted`. Bisecting keeps the number of trials low."""
        error = error_with(accepted + group)
        if error is None:
            return group
        if len(group) > 1:
            first = passing(accepted, group[: len(group) // 2])
            return first + passing(accepted + first, group[len(group) // 2 :])
        if isinstance(error, ChecksFailed):
            failed = [str(result) for result in error.results if result.stops_build]
            note_failed_checks(home, group[0], f"With it a check fails: {'; '.join(failed[:SHOWN_FAILURES])}.")
        return []

    if error_with(loads) is None or error_with([]) is not None:
        return []
    kept = passing([], [partition for partition in loads if partition.source not in damaged])
    return [partition for partition in loads if partition not in kept]
