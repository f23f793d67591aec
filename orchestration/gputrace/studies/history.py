"""What was known when each job was submitted. Every predictor learns of other jobs through this module alone."""

import numpy as np

from gputrace.studies.arrivals import Arrivals


class History:
    """For each job, the earlier jobs of its group, such as those of its user. `groups` numbers the groups."""

    def __init__(self, jobs: Arrivals, groups: np.ndarray) -> None:
        count, self.jobs, self.groups = len(jobs), jobs, groups
        self.end_s, positions = jobs.numbers("recorded_end_s"), np.arange(count)
        # The first job that can know of each end. No job knows its own, even where a log ends it before its submission.
        known_from = np.maximum(np.searchsorted(jobs.submit_s, self.end_s), positions + 1)
        self.by_end = np.lexsort((positions, self.end_s, known_from, groups))
        # With the group as the leading digits, one search finds a job's place among the ends of its own group.
        keys = (groups * (count + 1) + known_from)[self.by_end]
        self.first = np.searchsorted(keys, groups * (count + 1))
        self.ended = np.searchsorted(keys, groups * (count + 1) + positions, "right") - self.first

    def last_ended(self, values: np.ndarray, back: int = 0) -> np.ndarray:
        """The value of the group's last job to end, or of the one `back` places before that. NaN if there is none."""
        places = np.maximum(self.first + self.ended - 1 - back, 0)
        return np.where(self.ended > back, values[self.by_end[places]], np.nan)

    def open_jobs(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """How many of the group's earlier jobs have not ended, their mean age, and the time since its last arrival."""
        submit_s = self.jobs.submit_s.astype(np.int64)  # whole numbers add up exactly, whatever else is in the sum
        by_arrival = np.argsort(self.groups, kind="stable")
        place = np.argsort(by_arrival)
        arrived, ended = (np.r_[0, np.cumsum(submit_s[order])] for order in (by_arrival, self.by_end))
        count = place - self.first - self.ended
        submitted = arrived[place] - arrived[self.first] - (ended[self.first + self.ended] - ended[self.first])
        mean_age_s = np.where(count > 0, (count * submit_s - submitted) / np.maximum(count, 1), np.nan)
        return count, mean_age_s, np.where(place > self.first, submit_s - submit_s[by_arrival[place - 1]], np.nan)
