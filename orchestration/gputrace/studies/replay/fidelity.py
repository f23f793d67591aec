"""How far a replay on the real nodes is from the recorded waits, which is how far any what-if can be trusted."""

from typing import Any

from gputrace.findings.wording import duration

# A replay is close if its mean wait is within this share of the recorded one, and a few seconds for a job to launch.
CLOSE_FRACTION, CLOSE_S = 0.25, 3


def is_close(replayed_s: float, recorded_s: float) -> bool:
    return abs(replayed_s - recorded_s) <= CLOSE_FRACTION * abs(recorded_s) + CLOSE_S


def doubts(baselines: dict[str, dict[str, Any]], *, is_what_if: bool) -> list[str]:
    """`baselines` has the summary of each policy on the real nodes."""
    rows = {name: row for name, row in baselines.items() if row["jobs"] and name != "recorded"}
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
    # Where policies are compared, it is enough that one of them behaves like the cluster.
    if not far or (len(far) < len(rows) and not is_what_if):
        return []
    waits = ", ".join(f"{duration(row['mean_wait_s'])} under {name}" for name, row in far.items())
    advice = "Do not plan with these waits." if is_what_if else "These waits are not the cluster's."
    return [f"The {replay} is far from the record: its mean wait is {waits}.{record} {advice}"]
