"""What every scheduling policy is made from."""

from typing import TYPE_CHECKING

from gputrace.studies.replay.job import Job, PolicyError

if TYPE_CHECKING:
    from gputrace.studies.replay.cluster import Cluster


class Policy:
    """A scheduler. Each queue gets a copy of its own."""

    knows_future = False  # whether it may read `job.run_s`. Its results are then labelled
    needs_prediction = False  # whether it may read `job.predicted_s`
    needs_estimate = False  # whether it may read `job.estimate_s`, and reserve nodes

    def schedule(self, cluster: "Cluster") -> None:
        """Start and preempt jobs. This is called once at each moment when jobs arrive or end, or a timer is due."""
        raise PolicyError("A policy needs a method `schedule(self, cluster)`.")

    def on_arrival(self, job: Job, cluster: "Cluster") -> None:
        """The job has become eligible, and waits."""

    def on_start(self, job: Job, cluster: "Cluster") -> None:
        """The job has started or resumed, or was already running when the replay began."""

    def on_end(self, job: Job, cluster: "Cluster") -> None:
        """The job has run to its end."""
