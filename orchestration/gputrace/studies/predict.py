"""Predicted run times, and how well they rank the true ones. See docs/prediction.md for the rules."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import numpy as np

from gputrace.studies.arrivals import Arrivals
from gputrace.studies.history import History
from gputrace.studies.trees import clock_features, predict_by_week

FIRST_GUESS_S = 600
MIN_TRAINING_JOBS, MAX_TRAINING_JOBS = 1000, 100_000
RECENT_JOBS = 30


@dataclass(frozen=True)
class Prediction:
    run_s: np.ndarray
    is_fallback: np.ndarray  # where there was too little history, so that `recent` stood in


def recent(jobs: Arrivals, wanted: slice) -> Prediction:
    predicted = np.full(len(jobs), float(FIRST_GUESS_S))
    for groups in (np.zeros(len(jobs), np.int64), *_user_groups(jobs)):  # each is narrower, and wins if it has a job
        history = History(jobs, groups)
        last, before = (history.last_ended(jobs.run_s, back) for back in (0, 1))
        predicted = np.select([history.ended > 1, history.ended > 0], [(last + before) / 2, last], predicted)
    return Prediction(predicted[wanted], np.zeros(len(jobs), bool)[wanted])


def trees(jobs: Arrivals, wanted: slice) -> Prediction:
    # A log may end a job before its submission. It can be learnt from only after both.
    known_s = np.maximum(jobs.numbers("recorded_end_s"), np.nextafter(jobs.submit_s, np.inf))
    by_end = np.argsort(known_s, kind="stable")
    ends = known_s[by_end]

    def known_by(monday: float) -> np.ndarray | None:
        count = np.searchsorted(ends, monday, "right")
        return by_end[:count][-MAX_TRAINING_JOBS:] if count >= MIN_TRAINING_JOBS else None

    label = f"{jobs.cluster}: learning run times"
    settings = {"max_iter": 40, "min_samples_leaf": 100}
    learnt = predict_by_week(_features(jobs), np.log(jobs.run_s), jobs.submit_s, wanted, known_by, label, **settings)
    return Prediction(np.where(np.isnan(learnt), recent(jobs, wanted).run_s, np.exp(learnt)), np.isnan(learnt))


# A predictor is given all of a cluster's jobs, and the positions of those to predict.
PREDICTORS: dict[str, Callable[[Arrivals, slice], Prediction]] = {"recent": recent, "trees": trees}


def scores(jobs: Arrivals, prediction: Prediction) -> dict[str, Any]:
    true_s, predicted_s = jobs.run_s, prediction.run_s
    return {
        "jobs": len(jobs),
        "rank_correlation": rank_correlation(true_s, predicted_s),
        "gpu_time_rank_correlation": rank_correlation(jobs.gpus * true_s, jobs.gpus * predicted_s),
        "within_2x_fraction": float(np.mean((predicted_s <= 2 * true_s) & (true_s <= 2 * predicted_s))),
        "size_rank_correlation": rank_correlation(jobs.gpus * true_s, jobs.gpus),
        "fallback_jobs": int(prediction.is_fallback.sum()),
    }


def rank_correlation(left: np.ndarray, right: np.ndarray) -> float | None:
    """Spearman's. There is none where one side is constant."""
    return float(np.corrcoef(_ranks(left), _ranks(right))[0, 1]) if np.ptp(left) and np.ptp(right) else None


def _ranks(values: np.ndarray) -> np.ndarray:
    """Equal values share their mean rank. SciPy has this too, and takes longer to import than a replay may."""
    _, groups, counts = np.unique(values, return_inverse=True, return_counts=True)
    return (np.cumsum(counts) - (counts - 1) / 2)[groups]


def _user_groups(jobs: Arrivals) -> tuple[np.ndarray, np.ndarray]:
    """By user, and by user and size."""
    users, sizes = jobs.codes("user_id")[0], np.unique(jobs.gpus, return_inverse=True)[1]
    return users, np.unique(users * len(jobs) + sizes, return_inverse=True)[1]


def _features(jobs: Arrivals) -> np.ndarray:
    columns = [jobs.gpus, jobs.codes("virtual_cluster")[0], *clock_features(jobs.submit_s)]
    for groups in _user_groups(jobs):
        history = History(jobs, groups)
        runs = np.column_stack([history.last_ended(np.log1p(jobs.run_s), back) for back in range(RECENT_JOBS)])
        count, ranked, rows = np.clip(history.ended, 1, RECENT_JOBS), np.sort(runs), np.arange(len(jobs))
        mean = np.where(history.ended > 0, np.nansum(runs, axis=1) / count, np.nan)
        columns += [runs[:, 0], runs[:, 1], mean, ranked[rows, count // 2], ranked[rows, count - 1]]
        columns += [jobs.submit_s - history.last_ended(history.end_s), *history.open_jobs()]
    # No feature is negative, so -1 can stand for "unknown".
    return np.nan_to_num(np.column_stack([column.astype(np.float32) for column in columns]), nan=-1, copy=False)
