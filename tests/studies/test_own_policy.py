"""A user's policy, from a file and in a notebook."""

import csv
import io
import re

import pytest

import gputrace
from gputrace.errors import GputraceError
from gputrace.policy import InOrder, Policy
from gputrace.project import project_root
from gputrace.studies.replay import cluster
from gputrace.studies.replay.user_policy import load_policy
from support.homes import cli
from support.replays import equal, job, node, real, run, starts


def example(page):
    return re.search(r"```python\n(.*?)```", (project_root() / "docs" / page).read_text(), re.DOTALL)[1]


@pytest.fixture
def turns(tmp_path):
    (tmp_path / "turns.py").write_text(example("own-policy.md"))
    return tmp_path / "turns.py"


def simulate(home, policy, *flags, expect=0):
    flags = ("--source", "slurm", "--until", "2026-01-12", "--format", "csv", *flags)
    return cli("simulate", "--home", home, "--policy", policy, *flags, expect=expect)


def test_the_manuals_policy_takes_turns(turns):
    _, timeline = run([job(0, 1, 4000), job(10, 1, 2000)], equal(1, 1), load_policy(turns, "TakeTurns"), cost_s=60)
    assert (timeline.first_start_s.tolist(), timeline.preemptions.tolist()) == ([0, 1800], [2, 1])
    assert timeline.end_s.tolist() == [6180, 5660]


def test_it_runs_under_its_own_name_beside_ours(demo_home, turns):
    turns.write_text(turns.read_text() + "print('hello')\n")
    done = simulate(demo_home, f"srtf,{turns}:TakeTurns", "--preemption-cost", "60")
    oracle, mine = csv.DictReader(io.StringIO(done.out))
    assert (mine["policy"], mine["knows_future"], oracle["knows_future"]) == ("turns.py:TakeTurns", "false", "true")
    assert int(mine["preemptions"]) > 0 and mine["mean_wait_s"] != oracle["mean_wait_s"]
    assert "hello" in done.err


@pytest.mark.parametrize(
    ("body", "status", "message"),
    [
        ("cluster.start(min(cluster.waiting, key=lambda job: job.run_s))", 1, "line 4. A scheduler does not know"),
        ("cluster.waiting[0].predicted_s", 1, "needs_prediction = True"),
        ("cluster.reserve(cluster.waiting[0])", 1, "needs_estimate = True"),
        ("cluster.start(cluster.waiting[0], ['gpu01'])", 1, "takes the nodes' numbers"),
        ("1 / 0", 1, "mine.py, line 4. ZeroDivisionError"),
        ("raise SystemExit(0)", 1, "SystemExit"),
        ("def", 1, "SyntaxError"),
        ("pass", 1, "jobs waiting, such as"),
        ("cluster.wake_at(cluster.now)", 1, "later than now"),
        ("cluster.wake_at(cluster.now + 86400)", 1, "No job got on"),
        ("cluster.preempt(cluster.waiting[0])", 1, "is not running"),
        ("[cluster.start(job) for job in cluster.waiting * 2]", 1, "is not waiting"),
        ("pass\nOther, Mine = Mine, None", 2, "It has: Other"),
    ],
)
def test_a_mistake_is_explained(demo_home, tmp_path, monkeypatch, body, status, message):
    monkeypatch.setattr(cluster, "MAX_IDLE_TIMERS", 100)
    head = "from gputrace.policy import Policy\nclass Mine(Policy):\n    def schedule(self, cluster):\n"
    (tmp_path / "mine.py").write_text(f"{head}        {body}\n")
    assert message in simulate(demo_home, f"{tmp_path}/mine.py:Mine", expect=status).err


def test_a_policy_may_choose_the_nodes():
    class Spread(Policy):
        def schedule(self, cluster):
            for waiting in cluster.waiting:
                cluster.start(waiting, [max(cluster.nodes, key=lambda state: state.free_gpus).number])

    jobs, nodes = [job(0, 1, 10), job(0, 1, 10), job(0, 2, 10)], real(node("a", 2), node("b", 2))
    assert (starts(jobs, nodes, Spread()), starts(jobs, nodes)) == ([0, 0, 10], [0, 0, 0])


def test_a_notebook_gets_what_the_command_prints(demo_home, capsys):
    class Oracle(InOrder):
        knows_future = True

        def priority(self, job):
            return job.run_s

    how = {"source": "slurm", "until": "2026-01-12"}
    summary, jobs = gputrace.simulate(demo_home, policy=["sjf", Oracle], **how)
    assert summary.knows_future.tolist() == [True, True]
    assert jobs.groupby("policy").wait_s.mean().tolist() == pytest.approx([summary.mean_wait_s[0]] * 2)
    [printed] = csv.DictReader(io.StringIO(simulate(demo_home, "sjf").out))
    assert (list(printed), int(printed["mean_wait_s"])) == (list(summary), round(summary.mean_wait_s[0]))
    assert gputrace.simulate(demo_home, policy={"mine": Oracle(), "base": "las"}, **how)[0].policy.tolist() == [
        "mine",
        "las",
    ]
    with pytest.raises(GputraceError, match="Two policies are called Oracle"):
        gputrace.simulate(demo_home, policy=[Oracle, Oracle()], **how)

    exec(example("replay.md").replace('"data/demo"', repr(str(demo_home))))
    assert re.search(r"las +lab0", capsys.readouterr().out)
