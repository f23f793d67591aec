"""How far a replay on the real nodes is from the recorded waits, which is how far any what-if can be trusted."""

from typing import Any

from gputrace.findings.wording import duration, percent
from gputrace.studies.replay.policies import RECORDED

# A replay is close if its mean wait is within this share of the recorded one, and a few seconds for a job to launch.
CLOSE_FRACTION, CLOSE_S = 0.25, 3
MAX_LEFT_OUT_FRACTION = 0.05


def is_close(replayed_s: float, recorded_s: float) -> bool:
    return abs(replayed_s - recorded_s) <= CLOSE_FRACTION * abs(recorded_s) + CLOSE_S


def loss(summary: dict[str, Any]) -> str:
    """A sentence, if the replay lacks so much of the work that its waits must be too short."""
    if summary["left_out"] and not summary["jobs"]:
        return "No job could be replayed on these nodes."
    lost, kept = summary["left_out_gpu_hours"], summary["gpu_hours"]
    if lost <= MAX_LEFT_OUT_FRACTION * (lost + kept):
        return ""
    return f"The jobs that are left out hold {percent(100 * lost / (lost + kept))} of the GPU time."


def doubts(baselines: dict[str, dict[str, Any]], nearest: str | None, *, is_what_if: bool) -> list[str]:
    """`baselines` has the summary of each policy on the real nodes. `nearest` is the one most like its scheduler."""
    rows = {name: row for name, row in baselines.items() if row["jobs"] and name != RECORDED}
    if not rows:
        return []
    recorded_s = next(iter(rows.values()))["recorded_mean_wait_s"]
    replay = "baseline" if is_what_if else "replay"
    record = "" if recorded_s is None else f" The recorded mean wait is {duration(recorded_s)}."
    if not any(row["queued_jobs"] for row in rows.values()):
        return [f"No job waits at all in the {replay}, so no policy and no added node can shorten a wait.{record}"]
    if recorded_s is None:
        return ["The log has no waits to check this replay against."]
    far = {name: row for name, row in rows.items() if not is_close(row["mean_wait_s"], recorded_s)}
    # Where policies are compared, most are not meant to behave like the cluster.
    if not is_what_if and nearest in rows:
        far = {name: row for name, row in far.items() if name == nearest}
    elif not is_what_if and len(far) < len(rows):
        return []
    if not far:
        return []
    waits = ", ".join(f"{duration(row['mean_wait_s'])} under {name}" for name, row in far.items())
    advice = "Do not plan with these waits." if is_what_if else "These waits are not the cluster's."
    return [f"The {replay} is far from the record: its mean wait is {waits}.{record} {advice}"]
