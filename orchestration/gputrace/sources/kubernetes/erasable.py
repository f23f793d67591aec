"""Where Kubernetes' raw tables have their times and names, for `remove --before` and `remove --user`.

A name that says whose a pod is must match whole, since ada-lab is not ada's. Pods are often named after their users.
"""

from gputrace.home.catalog import Partition
from gputrace.home.removals import Removals
from gputrace.ingest.erasing import Erasable, Eraser, in_labels
from gputrace.sources.kubernetes.owner_labels import OPTIONS

# A finished pod stays listed, so its last sample says nothing of its age.
RECENT_PODS = """
    from stored where coalesce(
        if(phase in ('Succeeded', 'Failed'), greatest(completed_at, last_running_at), null), last_seen_at
    ) >= $before
"""


def erasable(stored: list[Partition]) -> dict[str, Erasable]:
    owner_labels = {partition.facts.get(option) for partition in stored for option in OPTIONS}

    def eraser_of(label: str) -> Eraser:
        return Removals.whole if label in owner_labels or label.endswith("namespace") else Removals.within

    labels = in_labels(eraser_of)
    pods = {name: eraser_of(name) for name in ("namespace", "pod", "owner_name", "top_owner_name")}
    return {
        "pods": Erasable(RECENT_PODS, pods | {"labels": labels}),
        "nodes": Erasable("from stored where hour_start >= $before"),
        "gpu_samples": Erasable("from stored where sampled_at >= $before", {"owner": _in_owner}),
        "series": Erasable("from stored where last_at >= $before", {"owner": _in_owner, "labels": labels}),
    }


def _in_owner(removals: Removals, owner: str) -> str:
    namespace, slash, pod = owner.partition("/")
    return removals.whole(namespace) + slash + removals.within(pod)
