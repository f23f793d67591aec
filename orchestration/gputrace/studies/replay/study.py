"""Replays one cluster as the options say, and beside that on its real nodes."""

from collections.abc import Iterator
from contextlib import nullcontext
from copy import deepcopy
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from duckdb import DuckDBPyConnection

from gputrace.findings.wording import listed
from gputrace.progress import count_text
from gputrace.studies.predict import PREDICTORS
from gputrace.studies.replay.hardware import OTHERS, Hardware
from gputrace.studies.replay.options import Options
from gputrace.studies.replay.policies import BY_NAME, RECORDED
from gputrace.studies.replay.policies.backfill import Backfill, Greedy
from gputrace.studies.replay.policies.fairshare import Fairshare
from gputrace.studies.replay.policy import Policy
from gputrace.studies.replay.priorities import Priorities, UsageHistory
from gputrace.studies.replay.run_times import Predictor, RunTimes
from gputrace.studies.replay.scores import Scores
from gputrace.studies.replay.simulation import PolicyMaker, Simulation
from gputrace.studies.replay.sizing import known_hardware, median_capacity
from gputrace.studies.replay.slurm_settings import SlurmSettings
from gputrace.studies.replay.user_policy import blaming
from gputrace.studies.replay.workload import LATER, RUNNING, WAITING, WITHOUT_GPU, Workload
from gputrace.studies.trees import fallback_text
from gputrace.window import Window

_UNSCORED = {
    (RUNNING, WAITING): "already running or waiting",
    (LATER,): "submitted after the window",
    (WITHOUT_GPU,): "with no GPU on these nodes",
}


@dataclass(frozen=True)
class Result:
    scores: Scores
    summary: dict[str, Any]


class Study:
    def __init__(
        self,
        connection: DuckDBPyConnection,
        source: str,
        cluster: str,
        window: Window,
        options: Options,
        predictor: Predictor | None = None,
    ) -> None:
        """A `predictor` stands in for the one that the options name."""
        self.connection, self.source, self.cluster = connection, source, cluster
        self.window, self.options = window, options
        chosen = options.estimates or predictor or PREDICTORS[options.predictor]
        self.run_times = RunTimes(connection, source, cluster, window, chosen)
        self.settings = SlurmSettings.read(connection, source, cluster)
        self.notes: dict[str, None] = {}  # what the policies assumed, without repeats
        known = known_hardware(connection, source, cluster, window)
        # A file describes the real nodes, unless the warehouse knows them. Then it describes a what-if.
        self.real = known if known.basis in ("quotas", "inventory") else options.hardware or known
        self._workloads: dict[bool, Workload] = {}

    def asked_hardware(self) -> Hardware:
        hardware = (self.options.hardware or self.real).scaled(self.options.gpus_scale)
        for like, count in self.options.add_nodes:
            hardware = hardware.with_added(like, count)
        return hardware

    def workload(self, hardware: Hardware) -> Workload:
        is_real = hardware.has_real_nodes
        if is_real not in self._workloads:
            listed = self.real if self.real.has_real_nodes else hardware
            names = [node.name for node in listed.nodes] if is_real else None
            place = self.connection, self.source, self.cluster, self.window
            workload = Workload.read(*place, gpu_nodes=names, cold_start=self.options.cold_start)
            self._workloads[is_real] = workload.scoring(self.options.coverage) if self.options.coverage else workload
        return self._workloads[is_real]

    def simulation(self, hardware: Hardware, load: float = 1) -> Simulation:
        workload = self.workload(hardware).with_load(load)
        if self.settings.ignores_memory:
            nodes = {name: [replace(node, memory_gib=None) for node in own] for name, own in hardware.queues.items()}
            hardware = replace(hardware, queues=nodes)
        return Simulation(workload, hardware, is_pooled=self.options.is_pooled, is_slurm=self.source == "slurm")

    def replay(self, simulation: Simulation, name: str, *, is_baseline: bool = False) -> Result:
        if name == RECORDED:
            scores = Scores(simulation, simulation.as_recorded())
            return Result(scores, scores.summary(predictor=None, knows_future=False))
        own = self.options.policies.get(name)
        traits = own or BY_NAME[name]
        predicted, is_predicted = self._predicted(simulation.workload, name, traits, is_strict=not is_baseline)
        make_policy = self._maker(simulation, own or name)
        with blaming(name) if own else nullcontext():
            timeline = simulation.run(name, make_policy, predicted, self.options.preemption_cost_s)
        predictor = "estimates" if self.options.estimates else self.options.predictor
        scores = Scores(simulation, timeline)
        summary = scores.summary(predictor=predictor if is_predicted else None, knows_future=bool(traits.knows_future))
        return Result(scores, summary)

    def described(self, simulation: Simulation) -> Iterator[str]:
        """What someone who reads the results has to know of the nodes and the jobs."""
        hardware, workload = simulation.hardware, simulation.workload
        yield f"{hardware}."
        if hardware.basis in ("capacity", "peak"):
            yield "The GPUs are rounded down to nodes of 8, as the real ones are unknown. See --inventory or --nodes."
        if hardware.basis == "inventory":
            capacity = median_capacity(self.connection, self.source, self.cluster, self.window)
            if capacity and abs(capacity - self.real.gpus) > 0.05 * self.real.gpus:
                yield f"In this window the cluster had about {capacity:,.0f} GPUs. --inventory gives the nodes of then."
        if hardware.basis == "file" and not hardware.has_real_nodes:
            used = self.workload(hardware).table["virtual_cluster"].unique().to_pylist()
            if unused := hardware.queues.keys() - {OTHERS, *used}:
                yield f"No job names these queues: {', '.join(sorted(unused))}."
        for part in simulation.left_out:
            yield f"Left out {count_text(part.jobs, 'job')} {part.reason}, with {part.gpu_hours:,.1f} GPU-hours."
        if workload.never_started:
            yield f"Not replayed: {count_text(workload.never_started, 'job')} that never started."
        for roles, text in _UNSCORED.items():
            if count := workload.count_jobs(np.isin(workload.roles, roles)):
                yield f"Replayed but not scored: {count_text(count, 'job')} {text}."
        if (np.isnan(workload.numbers("recorded_start_s")) & (workload.roles == RUNNING)).any():
            yield "Earlier jobs with no recorded start are taken to have started when they were submitted."
        if unfollowed := self.settings.unfollowed():
            yield f"The replay does not follow the cluster's {listed(unfollowed)}."

    def _predicted(
        self, workload: Workload, name: str, traits: Policy | type[Policy], *, is_strict: bool
    ) -> tuple[dict[str, np.ndarray], bool]:
        """The columns that the policy needs, and whether a prediction went into them."""
        if traits is Greedy:  # it shares backfill's bookkeeping, and reserves nothing
            return {"estimate_s": np.full(len(workload), np.inf)}, False
        limit_s = workload.numbers("time_limit_s")
        lacks_limit, columns = ~(limit_s > 0), {}
        is_needed = np.full(len(workload), bool(traits.needs_prediction)) | (lacks_limit & bool(traits.needs_estimate))
        predicted_s = self.run_times.of(workload, is_needed, is_strict=is_strict) if is_needed.any() else limit_s
        if traits.needs_prediction:
            columns["predicted_s"] = predicted_s
        if traits.needs_estimate:
            columns["estimate_s"] = np.where(lacks_limit, predicted_s, limit_s)
            if is_strict and lacks_limit.any():
                count = workload.count_jobs(lacks_limit)
                self._note(f"{name} goes by the predicted run time of {count_text(count, 'job')} with no time limit.")
        if self.run_times.fallback_jobs:
            self._note(fallback_text(self.run_times.fallback_jobs, "job", "recent"))
        return columns, bool(traits.needs_prediction or is_needed.any())

    def _maker(self, simulation: Simulation, policy: Policy | str) -> PolicyMaker:
        if not isinstance(policy, str):
            return lambda _: self._with_depth(deepcopy(policy))
        kind = BY_NAME[policy]
        if kind is Fairshare and not self.settings.is_multifactor:
            self._note("Its PriorityType is not priority/multifactor, so fairshare is the same as backfill.")
            kind = Backfill
        if kind is Fairshare:
            priorities = Priorities(self._usage_history, self.settings, simulation.workload)
            self.notes |= dict.fromkeys(priorities.gaps())
            make = priorities.maker(cold_start=self.options.cold_start)
            return lambda numbers: self._with_depth(make(numbers))
        return lambda _: self._with_depth(kind())

    @cached_property
    def _usage_history(self) -> UsageHistory:
        return UsageHistory(self.connection, self.settings, self.window.since_s)

    def _with_depth(self, policy: Policy) -> Policy:
        if isinstance(policy, Backfill) and policy.depth is None:
            policy.depth = self.settings.backfill_depth
        return policy

    def _note(self, text: str) -> None:
        self.notes[text] = None
