"""What `simulate` was asked to do, checked before any work begins."""

import math
import os
import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from pathlib import Path

from gputrace.errors import UsageError
from gputrace.studies import inputs
from gputrace.studies.choice import names_in
from gputrace.studies.predict import PREDICTORS
from gputrace.studies.replay.hardware import Hardware
from gputrace.studies.replay.policies import NAMES, PAPER_POLICIES
from gputrace.studies.replay.policy import Policy
from gputrace.studies.replay.sizing import read_inventory
from gputrace.studies.replay.user_policy import blaming, load_policy
from gputrace.warehouse.coverage import Coverage
from gputrace.window import check_load

PolicyChoice = str | Policy | type[Policy]
File = str | os.PathLike[str] | None
PLACEMENTS = ("packed", "pooled")


@dataclass(frozen=True)
class Options:
    # By the name in the results. Ours have no value here.
    policies: Mapping[str, Policy | None] = field(default_factory=lambda: dict.fromkeys(PAPER_POLICIES))
    predictor: str = "trees"
    estimates: inputs.Estimates | None = None
    hardware: Hardware | None = None
    gpus_scale: float = 1
    add_nodes: tuple[tuple[str, int], ...] = ()
    is_pooled: bool = False
    preemption_cost_s: float = 0
    load: float = 1
    cold_start: bool = False
    coverage: Coverage | None = None  # if given, only the jobs that were submitted in its hours are scored

    @classmethod
    def checked(
        cls,
        *,
        policy: PolicyChoice | Iterable[PolicyChoice] | Mapping[str, PolicyChoice] | None = None,
        predictor: str | None = None,
        estimates: File = None,
        nodes: File = None,
        inventory: File = None,
        gpus_scale: float = 1,
        add_nodes: str | Iterable[str] | Mapping[str, int] | None = None,
        placement: str = "packed",
        preemption_cost: float = 0,
        load: float = 1,
        cold_start: bool = False,
    ) -> "Options":
        """The arguments are the command's flags."""
        chosen, *others = names_in("trees" if predictor is None else predictor, PREDICTORS, "--predictor")
        if others or (predictor and estimates):
            raise UsageError("A replay takes one --predictor, or --estimates in its place.")
        if nodes and inventory:
            raise UsageError("Give --nodes or --inventory, not both.")
        if not (math.isfinite(gpus_scale) and gpus_scale > 0):
            raise UsageError(f"--gpus-scale takes a number above 0, such as 0.9; not {gpus_scale:g}.")
        check_load(load)
        if not 0 <= preemption_cost <= 1e6:
            raise UsageError(f"--preemption-cost takes seconds from 0 to 1000000, such as 60; not {preemption_cost:g}.")
        if placement.lower() not in PLACEMENTS:
            raise UsageError(f"--placement does not know {placement!r}. Choose from: {', '.join(PLACEMENTS)}.")
        added, policies, hardware = _added_nodes(add_nodes), _policies(policy), None
        if nodes:
            hardware = inputs.read_nodes(Path(nodes))
        elif inventory:
            hardware = read_inventory(Path(inventory))
        given = inputs.Estimates(Path(estimates)) if estimates else None
        is_pooled = placement.lower() == "pooled"
        return cls(policies, chosen, given, hardware, gpus_scale, added, is_pooled, preemption_cost, load, cold_start)


def _policies(asked: object) -> dict[str, Policy | None]:
    if asked is None:
        return dict.fromkeys(PAPER_POLICIES)
    if isinstance(asked, Mapping):
        chosen = ((str(label), *_policy(choice)) for label, choice in asked.items())
        return _by_name((label if policy else name, policy) for label, name, policy in chosen)
    if isinstance(asked, str):
        asked = asked.split(",")
    return _by_name(map(_policy, asked if isinstance(asked, Iterable) else [asked]))


def _by_name(chosen: Iterable[tuple[str, Policy | None]]) -> dict[str, Policy | None]:
    policies: dict[str, Policy | None] = {}
    for name, policy in chosen:
        if policy and (name in policies or name in NAMES):
            raise UsageError(f"Two policies are called {name}. Rename one.")
        policies[name] = policy
    if not policies:
        raise UsageError("Give at least one policy.")
    return policies


def _policy(choice: object) -> tuple[str, Policy | None]:
    if isinstance(choice, type) and issubclass(choice, Policy):
        with blaming(choice.__name__):
            return choice.__name__, choice()
    if isinstance(choice, Policy):
        return type(choice).__name__, choice
    if not isinstance(choice, str):
        raise UsageError(f"A policy is a name, or a subclass of gputrace.policy.Policy; not {choice!r}.")
    if found := re.fullmatch(r"(.+\.py)(?::(.*))?", choice.strip()):
        path, name = Path(found[1]).expanduser(), found[2] or ""
        return f"{path.name}:{name}", load_policy(path, name)
    return names_in(choice, [*NAMES, "FILE.py:NAME"], "--policy")[0], None


def _added_nodes(asked: str | Iterable[str] | Mapping[str, int] | None) -> tuple[tuple[str, int], ...]:
    if isinstance(asked, Mapping):
        asked = [f"{like}={count}" for like, count in asked.items()]
    added = []
    for text in ",".join([asked] if isinstance(asked, str) else asked or []).split(",") if asked else ():
        if not (found := re.fullmatch(r"(.+?)\s*=\s*([+-]?\d{1,9})", text.strip())):
            raise UsageError(f"--add-nodes takes a node's name and a count, such as a01=2 or a01=-1; not {text!r}.")
        added.append((found[1], int(found[2])))
    return tuple(added)
