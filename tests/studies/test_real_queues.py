"""Replays against what a real Slurm did: its waits, its fair-share factors and its priorities."""

import csv
import io
import re
import shlex
import shutil
from pathlib import Path

import numpy as np
import pytest

import gputrace
from gputrace.studies.replay.fair_tree import FairTree, Usage
from gputrace.studies.replay.options import Options
from gputrace.studies.replay.priorities import Priorities, UsageHistory
from gputrace.studies.replay.study import Study
from gputrace.window import Window
from support.homes import cli, report
from support.sacct import load_all
from support.scheduler import PARTITION, save_outputs

RECORDED = Path(__file__).with_name("recorded")
WEIGHTS = {"Age": 6000, "FairShare": 10000, "JobSize": 4000, "Partition": 3000, "QOS": 5000}
CONFIG = f"""Configuration data as of 2027-01-02T09:46:12
ClusterName = weights
PriorityCalcPeriod = 00:01:00
PriorityDecayHalfLife = 00:10:00
PriorityMaxAge = 00:15:00
PriorityType = priority/multifactor
{"".join(f"PriorityWeight{name} = {weight}{chr(10)}" for name, weight in WEIGHTS.items())}SchedulerType = sched/backfill
SelectType = select/cons_tres
SelectTypeParameters = CR_CORE_MEMORY
SLURM_VERSION = 22.05.8

Slurmctld(primary) at head is UP
"""


@pytest.fixture(scope="module")
def lab(built_once):
    def make(folder):
        partitions = PARTITION.format("main", 10, 1) + PARTITION.format("fast", 25, 1)
        qos = "Name|Priority|UsageFactor\nnormal|40|1.0\nlow|10|1.0\nhigh|100|1.0\n"
        settings = save_outputs(folder / "settings", slurm_config=CONFIG, partitions=partitions, qos=qos)
        more = {"mixed": {}, "weights": settings | {"shares": RECORDED / "weights-shares.txt"}}
        requests = [
            (RECORDED / f"{name}-sacct.txt.gz", {"cluster": name, "inventory": RECORDED / f"{name}-nodes.txt", **own})
            for name, own in more.items()
        ]
        load_all(folder / "home", *requests)

    return built_once("recorded-queues", make) / "home"


@pytest.fixture
def weights(lab):
    with gputrace.connect(lab) as connection:
        study = Study(connection, "slurm", "weights", Window(), Options())
        return Priorities(UsageHistory(connection, study.settings, -np.inf), study.settings, study.workload(study.real))


def test_backfill_gives_the_waits_of_the_cluster_and_of_its_larger_twin(lab, capsys):
    [row] = gputrace.simulate(lab, cluster="mixed", policy="backfill", add_nodes={"hawk01": 2}).summary.itertuples()
    assert (row.left_out, row.baseline_gpus, row.gpus, round(row.recorded_mean_wait_s)) == (0, 28, 36, 39)
    assert row.baseline_mean_wait_s == pytest.approx(39, rel=0.25) and row.baseline_wait_rank_correlation > 0.65
    assert row.mean_wait_s == pytest.approx(12.7, rel=0.25)  # what the GPU jobs waited on the twin
    assert "warning" not in capsys.readouterr().err


def test_a_what_if_warns_where_its_baseline_is_far_from_the_record(lab, capsys):
    gputrace.simulate(lab, cluster="mixed", policy="fifo", add_nodes="hawk01=2")
    assert re.search(r"warning: mixed: The baseline is far from the record.*Do not plan", capsys.readouterr().err)


def test_fairshare_gives_the_waits_of_the_cluster(lab):
    summary = gputrace.simulate(lab, cluster="weights", policy="fairshare,recorded").summary
    assert summary.mean_wait_s.tolist() == pytest.approx([7, 7], rel=0.25)
    assert summary.wait_rank_correlation[0] > 0.55


def test_the_fixed_part_of_each_priority_is_what_sprio_showed(weights):
    fixed = dict(zip(weights.workload.table["job_id"].to_pylist(), weights._fixed_priorities(), strict=True))
    shown = {"146": 833 + 1200 + 500, "209": 583 + 1200 + 500, "253": 417 + 1200 + 2000, "254": 417 + 3000 + 5000}
    assert {job: round(fixed[job]) for job in shown} == shown
    assert list(weights.gaps()) == []


def test_fair_tree_ranks_the_users_as_sshare_did(weights):
    rows = csv.DictReader((RECORDED / "weights-shares.txt").read_text().splitlines(), delimiter="|")
    users = {weights.tree.leaf(row["Account"].strip(), row["User"], None): row for row in rows if row["User"]}
    usage = np.zeros(weights.tree.size)
    usage[list(users)] = [int(row["RawUsage"]) for row in users.values()]
    shown = [float(row["FairShare"]) for row in users.values()]
    assert weights.tree.factors(usage)[list(users)].tolist() == pytest.approx(shown, abs=1e-6)


def test_tied_users_share_a_rank_and_an_unlisted_user_gets_one_share():
    tree = FairTree([], [("a", "ann", None), ("a", "bo", None), ("b", "cy", "gpu")])
    leaves = [tree.leaf(*key) for key in [("a", "ann", "gpu"), ("a", "bo", None), ("b", "cy", None)]]
    usage = np.zeros(tree.size)
    usage[leaves] = [1, 1, 3]
    assert (tree.unlisted, tree.factors(usage)[leaves].tolist()) == (3, pytest.approx([1, 1, 1 / 3]))


@pytest.mark.parametrize(("half_life_s", "expected"), [(0, [200, 300]), (100, [72.13, 216.4])])
def test_usage_halves_in_each_half_life(half_life_s, expected):
    usage = Usage(2, half_life_s, np.array([[0, 0, 2], [100, 0, -2]], float))
    usage.at(50)
    usage.change(100, 1, 3)
    assert usage.at(200).tolist() == pytest.approx(expected, rel=1e-3)


@pytest.mark.usefixtures("quick_report")
def test_the_capacity_page_shows_trust_first_and_its_commands_give_its_figures(lab, tmp_path):
    home = shutil.copytree(lab, tmp_path / "home")
    report(home, "--cluster", "mixed")
    [page] = (path.read_text() for path in (home / "reports").glob("capacity-*.html"))
    assert page.index("is close to the record") < page.index("With two more nodes like hawk01 (4 h100)")
    [rows] = (list(csv.DictReader(path.open())) for path in (home / "reports" / "figures").glob("capacity-*-nodes.csv"))
    [row] = (row for row in rows if (row["like"], row["added"]) == ("hawk01", "2"))
    command = re.search(r"gputrace (simulate .*hawk01=2)", page)[1]
    [printed] = csv.DictReader(io.StringIO(cli(*shlex.split(command), "--home", home, "--format", "csv").out))
    assert (printed["gpus"], int(printed["mean_wait_s"])) == ("36", round(float(row["mean_wait_s"])))
