"""An asset check that each cluster's pulled data is recent, and the sensor that keeps its result current."""

from typing import Any

import dagster as dg

from gputrace.home.catalog import Catalog
from gputrace.home.layout import Home
from gputrace.home.pulls import freshness

PULLS, CHECK = dg.AssetKey("pulls"), "freshness_check"
PULLS_ASSET = dg.AssetSpec(
    PULLS, description="The sacct commands and Prometheus servers that each refresh pulls from.", group_name="inbox"
)


def freshness_check(home: Home) -> dg.AssetChecksDefinition:
    about = "Warns when a cluster's last pull failed, or its data is stale."

    @dg.asset_check(asset=PULLS, name=CHECK, description=about)
    def pulls_are_fresh() -> dg.AssetCheckResult:
        return dg.AssetCheckResult(**_outcome(home))

    return pulls_are_fresh


def freshness_sensor(home: Home) -> dg.SensorDefinition:
    """A sensor evaluates the check, because data goes stale exactly when no run is happening."""

    @dg.sensor(minimum_interval_seconds=60, default_status=dg.DefaultSensorStatus.RUNNING)
    def watch_pulls(context: dg.SensorEvaluationContext) -> dg.SensorResult:
        """Records the freshness check of the pulls whenever its result changes."""
        outcome = _outcome(home)
        said = outcome["description"]
        if said != context.cursor and (context.cursor or outcome["metadata"]["pulls"]):
            event = dg.AssetCheckEvaluation(asset_key=PULLS, check_name=CHECK, **outcome)
            return dg.SensorResult(skip_reason=said, cursor=said, asset_events=[event])
        return dg.SensorResult(skip_reason=said)

    return watch_pulls


def _outcome(home: Home) -> dict[str, Any]:
    pulls = freshness(home, Catalog.load(home))
    return {
        "passed": all(pull.is_fresh for pull in pulls),
        "severity": dg.AssetCheckSeverity.WARN,
        "description": " ".join(pull.text for pull in pulls) or "No pull is set up.",
        "metadata": {"pulls": len(pulls), "stale": [pull.text for pull in pulls if not pull.is_fresh]},
    }
