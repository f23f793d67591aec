import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from gputrace.studies.predict import PREDICTORS, Prediction, recent, scores, trees
from gputrace.studies.trees import FIRST_MONDAY_S, WEEK_S
from support.arrivals import arrivals

ENDS = st.one_of(st.none(), st.integers(1, 6))  # seconds after submission; an unfinished job has none
JOBS = st.lists(
    st.tuples(st.integers(0, 12), st.integers(1, 2), st.integers(1, 99), st.sampled_from("abc"), ENDS), min_size=1
)


@given(JOBS)
def test_recent_is_the_mean_of_the_last_two_jobs_that_are_most_alike(jobs):
    jobs = sorted(((s, gpus, run, user, end and s + end) for s, gpus, run, user, end in jobs), key=lambda job: job[0])
    expected = []
    for submit, gpus, _, user, _ in jobs:
        ended = sorted((job for job in jobs if job[4] and job[4] <= submit), key=lambda job: job[4])
        own = [job for job in ended if job[3] == user]
        alike = [job for job in own if job[1] == gpus] or own or ended
        expected.append(np.mean([job[2] for job in alike[-2:]] or [600]))
    assert recent(arrivals(*zip(*jobs, strict=True)), slice(0, len(jobs))).run_s.tolist() == expected


def test_a_job_that_ends_before_its_submission_does_not_predict_itself():
    assert recent(arrivals([10, 20], [1, 1], [5, 7], end_s=[6, 30]), slice(0, 2)).run_s.tolist() == [600, 5]


def two_weeks(changed_from_s=np.inf):
    """Each user has a typical run time. Jobs that end after `changed_from_s` run longer, and others arrive later."""
    random = np.random.default_rng(0)
    submit_s, users = np.sort(random.integers(0, 2 * WEEK_S, 2600)) + FIRST_MONDAY_S, random.integers(0, 9, 2600)
    run_s = np.ceil(3.0**users * random.lognormal(1, 1, 2600))
    run_s[submit_s + run_s > changed_from_s] *= 7
    users[submit_s > changed_from_s] += 5
    return arrivals(submit_s, 1 + users % 2, run_s, map(str, users))


def test_trees_learn_after_the_first_week_and_beat_recent():
    jobs, week = two_weeks(), slice(1400, 2600)
    learnt = trees(jobs, slice(0, 2600))
    assert (learnt.is_fallback == (jobs.submit_s < FIRST_MONDAY_S + WEEK_S)).all()
    assert (learnt.run_s == recent(jobs, slice(0, 2600)).run_s)[learnt.is_fallback].all()
    ranked = {name: scores(jobs.part(week), way(jobs, week))["rank_correlation"] for name, way in PREDICTORS.items()}
    assert ranked["trees"] > ranked["recent"] > 0.8


@pytest.mark.parametrize("predictor", PREDICTORS.values())
def test_a_prediction_depends_on_neither_the_future_nor_the_window(predictor):
    jobs = two_weeks()
    one, other = (predictor(found, slice(0, 2600)).run_s for found in (jobs, two_weeks(jobs.submit_s[2000])))
    assert (one[:2001] == other[:2001]).all() and (one != other).any()
    assert (predictor(jobs.part(slice(0, 1900)), slice(1800, 1900)).run_s == one[1800:1900]).all()


def test_scores():
    jobs, none = arrivals([0] * 4, [1, 1, 1, 1], [10, 20, 30, 40]), np.zeros(4, bool)
    found = scores(jobs, Prediction(np.array([20.0, 20, 61, 70]), none))
    assert found["rank_correlation"] == pytest.approx(0.9**0.5) and found["within_2x_fraction"] == 0.75
    assert found["size_rank_correlation"] is scores(jobs, Prediction(np.ones(4), none))["rank_correlation"] is None
