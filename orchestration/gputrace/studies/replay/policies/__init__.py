"""The policies that `--policy` knows by name. Each is written against the same interface as a user's own."""

from gputrace.studies.replay.policies.backfill import Backfill, Greedy
from gputrace.studies.replay.policies.fairshare import Fairshare
from gputrace.studies.replay.policies.in_order import InOrder, LeastPredictedGpuTimeFirst, ShortestFirst, SmallestFirst
from gputrace.studies.replay.policies.preemptive import LeastAttainedService, LeastTimeLeft
from gputrace.studies.replay.policy import Policy

PAPER_POLICIES = ("fifo", "sjf", "srtf", "smallest", "qssf")
BY_NAME: dict[str, type[Policy]] = {
    "fifo": InOrder,
    "sjf": ShortestFirst,
    "srtf": LeastTimeLeft,
    "smallest": SmallestFirst,
    "qssf": LeastPredictedGpuTimeFirst,
    "backfill": Backfill,
    "fairshare": Fairshare,
    "greedy": Greedy,
    "las": LeastAttainedService,
}
RECORDED = "recorded"  # the log's own starts, which need no replay
NAMES = (*BY_NAME, RECORDED)
