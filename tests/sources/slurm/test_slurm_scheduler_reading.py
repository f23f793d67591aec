"""Reading the scheduler's configuration, shares, partitions and QOS."""

import re

import pytest

from gputrace.errors import GputraceError
from support.homes import read
from support.sacct import COLUMNS, record, values, write_export
from support.scheduler import CONFIG, OUTPUTS, PARTITIONS, QOS, SHARES, save_outputs

SLURM_CONF = "ClusterName=campus\nPriorityType=priority/multifactor\nPartitionName=gpu Nodes=gpu01 PriorityTier=1\n"
SHARE_COLUMNS = ("account", "user", "parent_account", "partition", "raw_shares", "uses_parent_shares")
TREE = [
    ("root", None, None, None, None, False),
    ("root", "root", "root", None, 1, False),
    ("science", None, "root", None, 10, False),
    ("secret_lab", None, "science", None, None, True),
    ("secret_lab", "zelda_q", "secret_lab", None, None, True),
    ("secret_lab", "zelda_q", "secret_lab", "gpu", 3, False),
    ("science", "bo", "science", None, 0, False),
    ("zelda_q", None, "root", None, 2, False),
    ("zelda_q", "zelda_q", "zelda_q", None, 1, False),
]


def read_outputs(folder, columns=COLUMNS, **texts):
    export = write_export(folder / "sacct.txt", record(1, Cluster="campus"), record(2, User="bo"), columns=columns)
    return read(folder, "slurm", export, cluster="ours", **save_outputs(folder, **texts))


@pytest.mark.parametrize(
    "saved",
    [
        str.encode,
        lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
        lambda text: text.replace("\n", "\r\n").encode("utf-16"),
        lambda text: f"Welcome to the login node\n\n{text}".replace("\n", "\n\n").encode(),
    ],
    ids=["as printed", "BOM and CRLF", "UTF-16", "a title and blank lines"],
)
def test_each_output_gives_its_rows_however_it_was_saved(tmp_path, saved):
    result = read_outputs(tmp_path, **{option: saved(text) for option, text in OUTPUTS.items()})
    assert dict(values(result, "setting", "value", table="config")) == {
        "AccountingStorageEnforce": "associations,qos",
        "PriorityFlags": None,
        "PriorityParameters": None,
        "PriorityType": "priority/multifactor",
        "PriorityWeightQOS": "500",
        "PriorityWeightTRES": "CPU=1,GRES/gpu=10",
        "SchedulerType": "sched/backfill",
        "SelectType": "select/cons_tres",
    }
    assert values(result, *SHARE_COLUMNS, table="shares") == TREE
    partitions = values(result, "partition", "priority_job_factor", "priority_tier", table="partitions")
    assert partitions == [("gpu", "20", "1"), ("urgent", "1", "15")]
    qos = values(result, "qos", "priority", "usage_factor", table="qos")
    assert qos == [("normal", "0", "1.000000"), ("vip_queue", "100", "2.500000")]
    assert not result.warnings and not result.rejects


def test_settings_get_slurms_spelling_and_a_new_one_of_priority_is_kept(tmp_path):
    result = read_outputs(tmp_path, slurm_config=CONFIG.lower() + "priorityWeightMoon = 3\n")
    assert {("PriorityWeightQOS",), ("PriorityWeightMoon",)} < set(values(result, "setting", table="config"))


def test_partitions_may_be_one_to_a_line(tmp_path):
    result = read_outputs(tmp_path, partitions=PARTITIONS.replace("\n   ", " ").replace("\n\n", "\n"))
    assert values(result, "partition", "priority_tier", table="partitions") == [("gpu", "1"), ("urgent", "15")]


@pytest.mark.parametrize(
    "text",
    [
        SHARES.replace("\n", "|\n"),
        "".join("|".join(reversed(line.split("|"))) + "\n" for line in SHARES.splitlines()),
        "".join('"' + line.replace("|", '","') + '"\n' for line in SHARES.splitlines()),
        "CLUSTER: campus\n" + SHARES.replace("parent", "2147483647").replace("root||||", "root|||1|"),
    ],
    ids=["--parsable", "another order", "quoted CSV", "numbers for root and parent"],
)
def test_other_forms_of_sshare_give_the_same_tree(tmp_path, text):
    assert values(read_outputs(tmp_path, shares=text), *SHARE_COLUMNS, table="shares") == TREE


@pytest.mark.parametrize(
    ("option", "text", "message"),
    [
        ("slurm_config", SLURM_CONF, "looks like slurm.conf"),
        ("slurm_config", CONFIG[: CONFIG.index("cons_tres")], "no SLURM_VERSION, so it is cut short"),
        ("slurm_config", CONFIG * 2, "line 21: a second configuration"),
        ("slurm_config", "slurm_load_ctl_conf error: Unable to contact\n", "none of Slurm's settings"),
        ("slurm_config", PARTITIONS, "goes to --partitions"),
        ("partitions", SLURM_CONF, "looks like slurm.conf"),
        ("partitions", PARTITIONS[: PARTITIONS.index("5 RootOnly")], "line 7: .* cut short"),
        ("partitions", PARTITIONS * 2, "line 13: the partition of line 1 comes again"),
        ("partitions", CONFIG, "goes to --slurm-config"),
        ("shares", re.sub(r"(?m)^ +", "", SHARES), "line 3: the row's indentation"),
        ("shares", re.sub(r"(?m)^ +", " ", SHARES), "line 6: the row's indentation"),
        ("shares", re.sub(r"(?m)^.*root.*\n", "", SHARES), "only a part of the tree"),
        ("shares", SHARES[: SHARES.index("|77|")], "line 7: the row is cut short"),
        ("shares", SHARES * 2, "line 12: the account of line 2 comes again"),
        ("shares", SHARES.replace("|3|", "|zelda_q|"), "line 7: RawShares is neither"),
        ("shares", SHARES.splitlines()[0], "lists no account"),
        ("shares", "Account User RawShares\n------- ---- ---------\nroot\n", "fixed width"),
        ("shares", QOS, "goes to --qos"),
        ("qos", QOS + "Total|100|||3.5|\n", "line 4: the row is a spreadsheet's total"),
        ("qos", SHARES, "goes to --shares"),
        ("qos", QOS.replace("|100|", "|vip_queue|"), "line 3: Priority is not a plain number"),
        ("qos", QOS.partition("\n")[2], "no header that names Name, Priority"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_file_is_refused_with_its_cause_and_without_names(tmp_path, option, text, message):
    with pytest.raises(GputraceError, match=f"{message}.* takes the whole output of") as refusal:
        read_outputs(tmp_path, **{option: text})
    assert not re.search("zelda_q|secret_lab|vip_queue", str(refusal.value).replace(str(tmp_path), ""))


@pytest.mark.parametrize(
    ("text", "warning"),
    [(SHARES.rstrip(), "may be cut short"), (re.sub(r"(?m)^.*\|(zelda_q|bo)\|.*\n", "", SHARES), "had --all")],
    ids=["no last line end", "no other users"],
)
def test_shares_that_may_be_incomplete_get_a_warning(tmp_path, text, warning):
    assert [warning in said for said in read_outputs(tmp_path, shares=text).warnings] == [True]


def test_a_configuration_must_be_of_the_cluster_that_the_export_names(tmp_path):
    assert read_outputs(tmp_path, f"Cluster|{COLUMNS}", slurm_config=CONFIG).tables["config"]
    with pytest.raises(GputraceError, match="is of the cluster ours, and the exports of ours are of campus"):
        read_outputs(tmp_path, f"Cluster|{COLUMNS}", slurm_config=CONFIG.replace("campus", "ours"))
