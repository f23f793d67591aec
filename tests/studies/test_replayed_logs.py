"""What a replay takes from the warehouse: the window's start, attempts, jobs with no GPU, and shares."""

import shutil

import pytest

import gputrace
from gputrace.errors import GputraceError
from gputrace.studies.replay.fidelity import loss
from gputrace.studies.replay.sizing import read_inventory
from support.homes import cli, report, rows
from support.pages import page
from support.sacct import COLUMNS, load_all, record, waiting, write_export

NODES = """NodeName=gpu01 CPUTot=8 Gres=gpu:a100:2(S:0),shard:8 RealMemory=65536 Partitions=gpu
NodeName=cpu01 CPUTot=8 Gres=(null) RealMemory=65536 Partitions=gpu
"""
BOTH, SHARDS = "cpu=2,gres/gpu=2", "cpu=1,gres/shard=3"
RECORDS = [
    # The first day: one job runs and one waits at noon.
    record(1, end="13:00", AllocTRES=BOTH),
    record(2, submit="11:00", start="13:00", end="14:00", AllocTRES=BOTH),
    record(3, submit="12:30", start="14:00", end="15:00", AllocTRES=BOTH),
    waiting(4, "CANCELLED", submit="12:40", end="12:50", ReqTRES=BOTH),
    # The second: another job runs between a job's attempts.
    *(
        record(*values, day="2026-01-06", AllocTRES=BOTH, **more)
        for *values, more in [
            (11, "REQUEUED", "10:00", "10:00", "10:30", {}),
            (12, "COMPLETED", "10:35", "10:35", "11:00", {}),
            (11, "COMPLETED", "10:30", "11:00", "12:00", {"Eligible": "2026-01-06T10:50:00"}),
        ]
    ),
    # The third: jobs with no GPU, of which one takes the GPU node's CPUs.
    record(21, day="2026-01-07", AllocTRES="cpu=8", end="10:20"),
    record(22, day="2026-01-07", AllocTRES="cpu=8", NodeList="cpu01"),
    record(23, day="2026-01-07", submit="10:05", start="10:20", AllocTRES=BOTH),
    # The fourth: three quarters of a card, three times.
    *(record(number, day="2026-01-08", AllocTRES=SHARDS) for number in (31, 32, 33)),
    # The fifth: a small job passes a large one.
    record(41, day="2026-01-09", AllocTRES=BOTH),
    record(42, day="2026-01-09", submit="10:05", start="12:00", end="13:00", AllocTRES=BOTH),
    record(43, day="2026-01-09", submit="10:30", start="11:00", end="12:00", AllocTRES="gres/gpu=1"),
]


@pytest.fixture(scope="module")
def site(built_once):
    def make(folder):
        (folder / "nodes.txt").write_text(NODES)
        export = write_export(folder / "sacct.txt", *RECORDS, columns=f"ReqTRES|Eligible|{COLUMNS}")
        bare = write_export(folder / "bare.txt", *RECORDS[:3])
        ours = {"cluster": "ours", "inventory": folder / "nodes.txt"}
        load_all(folder / "home", (export, ours), (bare, {"cluster": "bare"}))

    return built_once("replayed-logs", make) / "home"


def replay(home, since, until=None, policy="fifo", **how):
    summary, jobs = gputrace.simulate(home, cluster="ours", policy=policy, since=since, until=until, **how)
    return summary.iloc[0], dict(zip(jobs.job_id, jobs.wait_s, strict=True))


@pytest.mark.parametrize("on_equal_nodes", [False, True])
def test_a_window_starts_with_the_jobs_that_ran_or_waited(site, tmp_path, capsys, on_equal_nodes):
    (tmp_path / "nodes.csv").write_text("virtual_cluster,nodes,gpus_per_node\n*,1,2\n")
    how = {"nodes": tmp_path / "nodes.csv"} if on_equal_nodes else {}
    summary, waits = replay(site, "2026-01-05T12:00", "2026-01-06", **how)
    assert (waits, summary.warm_jobs, summary.left_out) == ({"3": 5400}, 2, 0)
    assert "1 job that never started" in capsys.readouterr().err
    assert replay(site, "2026-01-05T12:00", "2026-01-06", cold_start=True, **how)[1] == {"3": 0}


def test_each_attempt_arrives_when_it_was_eligible(site):
    summary, waits = replay(site, "2026-01-06", "2026-01-07")
    assert (waits, summary.recorded_mean_wait_s) == ({"11": 600, "12": 0}, 300)
    assert replay(site, "2026-01-06T10:32", "2026-01-07")[0].warm_jobs == 1


def test_a_job_with_no_gpu_takes_part_where_it_used_a_gpu_node(site):
    assert replay(site, "2026-01-07", "2026-01-08")[1] == {"23": 900}


def test_shards_hold_their_share_of_a_card(site, tmp_path):
    assert replay(site, "2026-01-08", "2026-01-09")[1] == {"31": 0, "32": 0, "33": 3600}
    (tmp_path / "nodes.csv").write_text("virtual_cluster,nodes,gpus_per_node\n*,1,2\n")
    assert replay(site, "2026-01-07", nodes=tmp_path / "nodes.csv")[0].left_out == 3


def test_later_jobs_still_pass_those_of_the_window(site):
    window = "2026-01-09", "2026-01-09T10:10", "smallest"
    assert replay(site, *window)[1] == {"41": 0, "42": 6900}
    assert replay(site, *window, cold_start=True)[1] == {"41": 0, "42": 3300}


def test_a_replay_that_lacks_much_of_the_gpu_time_says_so(site, tmp_path, capsys):
    (tmp_path / "nodes.csv").write_text("virtual_cluster,nodes,gpus_per_node\n*,1,1\n")
    gputrace.simulate(site, cluster="bare", policy="fifo", nodes=tmp_path / "nodes.csv")
    assert "warning: bare: No job could be replayed" in capsys.readouterr().err
    assert "hold 25% of the GPU time" in loss({"jobs": 9, "left_out": 1, "gpu_hours": 3, "left_out_gpu_hours": 1})


def test_more_load_is_a_what_if(site):
    summary, waits = replay(site, "2026-01-05", "2026-01-06", load=2)
    assert (waits, summary.baseline_mean_wait_s) == ({"1": 0, "2": 9000, "3": 9900}, 4200)


def test_backfill_says_when_it_has_no_limits_to_go_by(site, capsys):
    assert replay(site, "2026-01-05", "2026-01-06", "backfill")[0].predictor == "trees"
    assert "jobs with no time limit" in capsys.readouterr().err


def test_a_trace_starts_with_the_jobs_that_began_before_it(demo_home):
    sql = "select count(*), sum(gpu_seconds) / 3600 from marts.jobs where source = 'dlrm' and gpus > 0 and run_s > 0"
    [(count, gpu_hours)] = rows(demo_home, f"{sql} and submit_offset_s is null")
    warm, cold = (
        gputrace.simulate(demo_home, source="dlrm", policy="fifo", cold_start=flag).summary.iloc[0]
        for flag in (False, True)
    )
    assert (warm.warm_jobs, warm.left_out, cold.warm_jobs, cold.left_out) == (count, 0, 0, count)
    assert cold.left_out_gpu_hours == pytest.approx(gpu_hours) and gpu_hours > 0


@pytest.mark.parametrize("source", ["openb", "pai", "philly", "kubernetes"])
def test_a_source_with_an_inventory_runs_on_it(demo_home, source):
    [(gpus,)] = rows(demo_home, "select sum(gpus) from marts.machines where source = ?", source)
    summary = gputrace.simulate(demo_home, source=source, policy="greedy", predictor="recent").summary
    assert summary.gpus.sum() == gpus and summary.left_out.sum() < summary.jobs.sum() / 10


def test_an_inventory_file_gives_the_same_nodes_as_a_loaded_one(site, tmp_path):
    (tmp_path / "nodes.txt").write_text("\ufeff" + NODES.replace("\n", "\r\n"))
    assert replay(site, "2026-01-05", inventory=tmp_path / "nodes.txt")[0].baseline_gpus is None
    (tmp_path / "nodes.txt").write_text("NodeName=a Gres=gpu:2,gpu:T4:1,gpu:t4:no_consume:3,gpu:v100,mps:100\n")
    assert read_inventory(tmp_path / "nodes.txt").nodes[0].gpus_by_model == ((None, 2), ("t4", 4), ("v100", 1))
    for text, message in [(NODES * 2, "line 3: gpu01 is listed twice"), (NODES.split("\n")[1], "no node with GPUs")]:
        (tmp_path / "nodes.txt").write_text(text)
        with pytest.raises(GputraceError, match=message):
            read_inventory(tmp_path / "nodes.txt")


@pytest.mark.usefixtures("quick_report")
def test_the_capacity_page_warns_first_or_names_what_it_lacks(site, tmp_path):
    home = shutil.copytree(site, tmp_path / "home")
    report(home, "--until", "2026-01-09")
    bare, ours = page(home, "cluster-bare-*").text, page(home, "capacity-*").text
    assert "--inventory FILE" in bare and "two more nodes" not in bare
    assert "Do not plan with this page" in ours and "two more nodes" not in ours


def test_tiresias_gets_the_clusters_nodes(site, tmp_path):
    cli("export", "tiresias", "--home", site, "--cluster", "ours", "--out", tmp_path / "t.csv")
    assert (tmp_path / "t.csv.cluster_spec.csv").read_text().splitlines() == [
        "num_switch,num_node_p_switch,num_gpu_p_node,num_cpu_p_node,mem_p_node",
        "1,1,2,12,64",
    ]
