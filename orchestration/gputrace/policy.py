"""What a scheduling policy of your own is written with. docs/own-policy.md has an example."""

from gputrace.studies.replay.cluster import Cluster, NodeState
from gputrace.studies.replay.job import Job
from gputrace.studies.replay.policies.backfill import Backfill
from gputrace.studies.replay.policies.in_order import InOrder
from gputrace.studies.replay.policies.preemptive import LeastAttainedService
from gputrace.studies.replay.policy import Policy

__all__ = ["Backfill", "Cluster", "InOrder", "Job", "LeastAttainedService", "NodeState", "Policy"]
