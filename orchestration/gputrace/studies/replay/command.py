"""The work of `gputrace simulate` and `gputrace.simulate()`. What needs saying goes to standard error."""

from collections.abc import Iterator
from typing import Any

from gputrace.errors import GputraceError, UsageError
from gputrace.progress import warn
from gputrace.safe_text import printable
from gputrace.studies.choice import EMPTY_WINDOW, Choice, note
from gputrace.studies.replay.fidelity import doubts, loss
from gputrace.studies.replay.options import Options
from gputrace.studies.replay.policies import RECORDED
from gputrace.studies.replay.scores import Scores
from gputrace.studies.replay.study import Study

BASELINE_COLUMNS = ("gpus", "mean_wait_s", "p99_wait_s", "wait_rank_correlation")


def replay_clusters(choice: Choice, options: Options) -> Iterator[tuple[dict[str, Any], Scores]]:
    """Yield the summary row and the jobs of each cluster and policy."""
    is_of_one_cluster = options.add_nodes or (options.hardware and options.hardware.has_real_nodes)
    if is_of_one_cluster and len(choice.clusters) > 1:
        clusters = ", ".join(choice.clusters)
        raise UsageError(f"--inventory and --add-nodes are for one cluster. Give --cluster one of: {clusters}.")
    is_empty = True
    for cluster in choice.clusters:
        study = Study(choice.connection, choice.source, cluster, choice.window, options)
        if len(study.workload(options.hardware or study.real).scored_submits_s):
            is_empty = False
            yield from _replay_cluster(study)
        elif len(choice.clusters) > 1:
            note(f"{cluster} has no GPU job in this window.")
    if is_empty:
        raise GputraceError(EMPTY_WINDOW)


def _replay_cluster(study: Study) -> Iterator[tuple[dict[str, Any], Scores]]:
    options, hardware = study.options, study.asked_hardware()
    if "fairshare" in options.policies:
        study.settings.require_priorities()
    asked = study.simulation(hardware, options.load)
    is_what_if = options.load != 1 or not (hardware is study.real or hardware.has_same_nodes(study.real))
    real = study.simulation(study.real) if is_what_if else asked
    for line in study.described(asked):
        note(f"{study.cluster}: {line}")
    if is_what_if:
        note(f"{study.cluster}: The baseline has {study.real}.")
    elif options.gpus_scale != 1 or options.add_nodes:
        note(f"{study.cluster}: These are the same nodes as before, so there is no what-if.")
    baselines = {}
    for name in options.policies:
        # The record is of the real nodes, whatever else was asked.
        result = study.replay(real if name == RECORDED else asked, name)
        baselines[name] = result.summary
        if is_what_if and name != RECORDED:
            baselines[name] = study.replay(real, name, is_baseline=True).summary
        beside = {f"baseline_{column}": baselines[name][column] if is_what_if else None for column in BASELINE_COLUMNS}
        yield {"cluster": study.cluster, "policy": name, **result.summary, **beside}, result.scores
    for line in study.notes:
        note(f"{study.cluster}: {line}")
    cautions = doubts(baselines, study.settings.policy, is_what_if=is_what_if)
    needs_other_policy = (
        bool(cautions) and not {"backfill", "fairshare", study.settings.policy} & options.policies.keys()
    )
    baseline = next(iter(baselines.values()))
    if lost := loss(baseline):
        cautions.insert(0, lost)
    if sum(part.jobs for part in asked.left_out) != baseline["left_out"]:
        cautions.append("The what-if and its baseline leave out different jobs, so they do not compare.")
    if hardware.has_real_nodes != study.real.has_real_nodes:
        cautions.append("CPUs, memory, GPU models and partitions count in only one of the what-if and its baseline.")
    for line in cautions:
        warn(printable(f"{study.cluster}: {line}"))
    if needs_other_policy and study.settings.policy:
        note(f"{study.cluster}: --policy {study.settings.policy} is the nearest to this cluster's scheduler.")
