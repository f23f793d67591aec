"""Boosted trees that are fitted again each Monday, for run times and for demand."""

from collections.abc import Callable
from typing import Any

import numpy as np

from gputrace.home.budget import Budget
from gputrace.parallel import ordered_map
from gputrace.progress import count_text, step_progress

DAY_S = 86400
WEEK_S = 7 * DAY_S
FIRST_MONDAY_S = 4 * DAY_S  # a relative clock is counted as if it began on 1 January 1970, a Thursday
MAX_THREADS = 8


def clock_features(seconds: np.ndarray) -> list[np.ndarray]:
    """The hour of the day, and the day of the week."""
    return [seconds % DAY_S / 3600, (seconds - FIRST_MONDAY_S) % WEEK_S // DAY_S]


def fallback_text(count: int, noun: str, stand_in: str) -> str:
    return f"trees had too little history for {count_text(count, noun)}, so {stand_in} stood in."


def predict_by_week(
    features: np.ndarray,
    targets: np.ndarray,
    times_s: np.ndarray,
    wanted: slice,
    known_by: Callable[[float], np.ndarray | None],
    label: str,
    **settings: Any,
) -> np.ndarray:
    """Predict the `wanted` rows. `known_by(monday)` gives the rows to learn from, or None; that week is then NaN."""
    mondays = (times_s[wanted] - FIRST_MONDAY_S) // WEEK_S * WEEK_S + FIRST_MONDAY_S
    predicted = np.full(len(mondays), np.nan)
    weeks = [monday for monday in np.unique(mondays) if known_by(monday) is not None]
    if not weeks:
        return predicted
    from sklearn.ensemble import HistGradientBoostingRegressor
    from threadpoolctl import ThreadpoolController

    pools = ThreadpoolController()

    def predict(monday: float) -> np.ndarray:
        known = known_by(monday)
        # Each week takes one core. The library's own threads slow down badly on a machine that is shared.
        with pools.limit(limits=1, user_api="openmp"):
            model = HistGradientBoostingRegressor(early_stopping=False, random_state=0, **settings)
            return model.fit(features[known], targets[known]).predict(features[wanted][mondays == monday])

    with step_progress(label, len(weeks), "weeks") as advance:
        for monday, values in zip(weeks, ordered_map(predict, weeks, min(Budget().threads, MAX_THREADS)), strict=True):
            predicted[mondays == monday] = values
            advance(1)
    return predicted
