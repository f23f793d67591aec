"""`predict`, `simulate` and `forecast`, on the jobs of support/traces.py."""

import csv
import gzip
import io
import json

import pytest

from support.homes import cli, rows
from support.traces import write_files

NODES = "virtual_cluster,nodes,gpus_per_node\n"
SERIES = "time,busy_nodes,total_nodes\n"


def run(home, *args, expect=0):
    return cli(*args, "--home", home, "--format", "csv", expect=expect)


def table(text, *columns):
    return [tuple(row[column] for column in columns) for row in csv.DictReader(io.StringIO(text))]


def test_demand_is_the_peak_of_each_step(tiny_home):
    sql = "select strftime(step_start, '%d %H:%M'), peak_gpus, busy_nodes, total_nodes from marts.node_demand"
    steps = {start: rest for start, *rest in rows(tiny_home, f"{sql} where source = 'helios'")}
    assert len(steps) == 25 * 6  # Earth has capacity and no log, and so no steps
    expected = {"01 00:40": [0, 0, 1], "01 00:50": [2, 1, 1], "01 02:00": [2, 1, 1], "01 02:10": [0, 0, 1]}
    assert {start: steps[start] for start in expected} == expected


def test_the_commands_need_no_studies_and_leave_the_home_alone(tiny_home, tmp_path):
    before = {path: path.stat().st_mtime_ns for path in tiny_home.rglob("*")}
    helios, out = ("--source", "helios"), tmp_path / "out.csv"
    predicted = run(tiny_home, "predict", *helios, "--out", out)
    assert "recent stood in" in predicted.err
    assert table(out.read_text(), "predictor", "predicted_run_s")[:2] == [("recent", "600.0"), ("recent", "4800.0")]
    replayed = run(tiny_home, "simulate", *helios, "--policy", "fifo", "--out", out)
    assert replayed.out.splitlines()[1].startswith("Venus,fifo,1,1,4800,0,0,,false,8,1800,")
    assert "No job waits at all" in replayed.err
    assert "each virtual cluster's daily GPUs" in replayed.err
    assert "2020-04-01 00:20:00,2020-04-01 01:40:00,0.0,0," in out.read_text().splitlines()[1]
    slept = run(
        tiny_home, "forecast", *helios, "--predictor", "persistence", "--buffer", "0", "--until", "2020-04-01T01"
    )
    assert table(slept.out, "steps", "mean_asleep_nodes", "saved_kwh") == [("6", "0.83", "0.67")]
    assert {path: path.stat().st_mtime_ns for path in tiny_home.rglob("*")} == before


def test_given_nodes_estimates_and_series_may_be_re_saved(tiny_home, tmp_path):
    files = {
        "nodes.csv": "\ufeffNodes;Virtual cluster;GPUs per node\r\n1;*;2\r\n",
        "estimates.csv": "job_id,predicted_run_s\n1,5\n",
        "ours.csv.gz": gzip.compress(f"{SERIES}2026-01-01T01:00+01:00,1,9\n2026-01-01 00:25,3,9\n".encode()),
    }
    nodes, estimates, series = (write_files(tmp_path, files) / name for name in files)
    given = ("--nodes", nodes, "--estimates", estimates, "--policy", "qssf", "--source", "helios")
    assert table(run(tiny_home, "simulate", *given).out, "jobs", "predictor", "gpus") == [("2", "estimates", "2")]
    found = json.loads(cli("forecast", "--series", series, "--format", "json", "--home", tmp_path / "none").out)[0]
    assert (found["cluster"], found["steps"], found["smape_pct"], found["mean_asleep_nodes"]) == ("ours", 3, None, 3)


@pytest.mark.parametrize(
    ("flag", "text", "message"),
    [
        ("--nodes", f"{NODES}vcA,many,8\n", "line 2: nodes 'many' is not a number"),
        ("--nodes", f"{NODES}vcA,1,8\nvcA,2,8\n", "line 3: 'vcA' is listed twice"),
        ("--nodes", f"{NODES}vcA,1,8\nTotal,1,8\n", "line 3: the row is a total"),
        ("--nodes", f"{NODES}vcA,99999999,8\n", "line 2: nodes is 99999999"),
        ("--nodes", f"{NODES}vcA,1,0\n", "line 2: gpus_per_node is 0"),
        ("--nodes", NODES, "no rows"),
        ("--estimates", "job_id,predicted_run_s\n7,5\n", "no estimate for 1 job of Venus, such as '1'"),
        ("--estimates", "job_id,predicted_run_s\n1,5\n1,6\n", "line 3: job '1' already has another"),
        ("--estimates", "job_id,predicted_run_s\n1,-5\n", "line 2: predicted_run_s is -5"),
        ("--estimates", "job_id,seconds\n1,5\n", "missing the column predicted_run_s"),
        ("--series", f"{SERIES}1990-01-01,1,1\n2090-01-01,1,1\n", "lines 2 and 3 are more than 20 years apart"),
        ("--series", f"{SERIES}2026-01-01,,1\n", "line 2: busy_nodes has no value"),
    ],
)
def test_a_bad_file_is_refused_by_line(tiny_home, tmp_path, flag, text, message):
    command = ["forecast"] if flag == "--series" else ["simulate", "--source", "helios"]
    said = run(tiny_home, *command, flag, write_files(tmp_path, {"bad.csv": text}) / "bad.csv", expect=1).err
    assert "bad.csv" in said and message in said


@pytest.mark.parametrize(
    ("words", "status", "message"),
    [
        ("simulate --source helios --policy fifo,lottery", 2, "'lottery'. Choose from: fifo"),
        ("simulate --source helios --gpus-scale nan", 2, "--gpus-scale"),
        ("simulate --source helios --predictor recent,trees", 2, "one --predictor"),
        ("simulate --source helios --load 0", 2, "--load takes"),
        ("simulate --source helios --preemption-cost -1", 2, "--preemption-cost takes"),
        ("simulate --source helios --placement best", 2, "packed, pooled"),
        ("simulate --source helios --add-nodes vcA", 2, "such as a01=2"),
        ("simulate --source helios --add-nodes vcA=2", 2, "for one cluster"),
        ("simulate --source slurm --add-nodes gpu99=2", 2, "such as gpu01 (4 a100)"),
        ("simulate --source slurm --add-nodes gpu01=-99", 2, "there are only 8"),
        ("simulate --source slurm --add-nodes gpu01=999999999", 2, "at most 1,000,000 nodes"),
        ("simulate --source slurm --policy fairshare", 2, "--slurm-config"),
        ("simulate --source slurm --policy absent.py:Mine", 2, "does not exist"),
        ("simulate --source alibaba", 2, "no arrival times"),
        ("predict", 2, "Give --source one of"),
        ("predict --source helios --since yesterday", 2, "--since takes a date"),
        *((f"{name} --source helios --since 2030-01-01", 1, "no jobs") for name in ("predict", "simulate", "forecast")),
    ],
)
def test_wrong_use_and_empty_windows_are_explained(demo_home, words, status, message):
    assert message in run(demo_home, *words.split(), expect=status).err


@pytest.mark.parametrize(
    ("command", "mart", "key", "measure"),
    [
        ("predict", "prediction_scores", "predictor", "gpu_time_rank_correlation"),
        ("simulate", "replay_summary", "policy", "mean_wait_s"),
        ("forecast", "sleep_summary", "predictor", "busy_after_pct"),
    ],
)
def test_the_marts_hold_what_the_commands_print_by_default(demo_home, tmp_path, command, mart, key, measure):
    done = run(demo_home, command, "--source", "helios", "--cluster", "saturn", "--out", tmp_path / "out.csv")
    stored = dict(rows(demo_home, f"select {key}, {measure} from marts.{mart} where cluster = 'Saturn'"))
    printed = {name: float(value) for name, value in table(done.out, key, measure)}
    assert printed == pytest.approx(stored, abs=0.5 if measure.endswith("_s") else 0.005)
    assert "synthetic" in done.err and (tmp_path / "out.csv.SYNTHETIC.txt").exists()
