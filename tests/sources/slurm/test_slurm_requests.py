"""What each attempt of a Slurm job asked for, and the models of a node that has several."""

from datetime import UTC, datetime

import pytest

from support.homes import rows
from support.sacct import COLUMNS, load_all, record, waiting, write_export

NODES = {
    "mixed": "gpu:t4:1,gpu:a100:2(S:0),gpu:a100:1(S:1)",
    "part-typed": "gpu:a100:1,gpu:t4:1,gpu:2",
    "media": "gpu:1g.10gb+me:1,gpu:3g.40gb:1",
    "small": "gpu:v100:1,shard:4",
    "large": "gpu:v100:2,shard:4,mps:200",
}
A100 = "gres/gpu:a100=1,gres/gpu=1"
RECORDS = [
    record(1, ReqTRES="cpu=2,gres/gpu:A100=1,gres/gpu=1,mem=1G", AllocTRES=f"billing=12,cpu=4,{A100},mem=2048M"),
    record(2, ReqTRES="cpu=2,gres/gpu=1,mem=512M", AllocTRES=f"cpu=2,{A100}"),
    record(3, AllocTRES="gres/gpu:t4=1,gres/gpu:1g.10gb+me=1,gres/gpu=2"),
    record(4, ReqTRES="gres/gpu=1", AllocTRES="gres/gpu=1"),
    record(5, ReqTRES="cpu=1", AllocTRES=A100),
    waiting(6, ReqTRES="billing=8,cpu=8,gres/gpu:t4=1,gres/gpu:l4=1,mem=1T", TimelimitRaw=5, AllocCPUS=0),
    record(7, "REQUEUED", end="10:20", Eligible="2026-01-05T10:00:00", TimelimitRaw=30),
    record(7, "REQUEUED", submit="10:20", start="10:30", end="10:40", Eligible="2026-01-05T10:22:00", TimelimitRaw=60),
    waiting(7, submit="10:40"),
    waiting(8, "REQUEUED", end="10:05"),
    waiting(8, "CANCELLED", submit="10:05", end="10:10", TimelimitRaw=2),
    record(9, NodeList="small,large", AllocTRES="gres/shard=2"),
    record(10, NodeList="large", AllocTRES="gres/mps=30"),
    record(11, NodeList="small,unlisted", AllocTRES="gres/shard=2"),
    record(12, NodeList="small"),
    record(13, "RUNNING", end="Unknown", ReqTRES=f"{A100},mem=3G", AllocTRES=f"billing=5,{A100}"),
]


@pytest.fixture(scope="module")
def site(built_once):
    def make(folder):
        nodes = folder / "nodes.txt"
        nodes.write_text("".join(f"NodeName={n} CPUTot=8 Gres={gres} RealMemory=1\n" for n, gres in NODES.items()))
        full = write_export(folder / "full.txt", *RECORDS, columns=f"ReqTRES|Eligible|TimelimitRaw|AllocCPUS|{COLUMNS}")
        plain = write_export(folder / "plain.txt", record(13, AllocTRES=A100))
        load_all(folder / "home", (full, {"cluster": "ours", "inventory": nodes}), (plain, {"cluster": "ours"}))

    return built_once("slurm-requests", make) / "home"


def requests(home, columns, *ids):
    sql = f"select {columns} from marts.job_requests where job_id::integer in ? order by job_id::integer, span_number"
    return rows(home, sql, list(ids))


def test_any_model_will_do_only_where_the_log_proves_it(site):
    assert requests(site, "gpu_models, accepts_any_gpu_model", 1, 2, 3, 4, 5, 6) == [
        (["a100"], False),
        (None, True),
        (["1g.10gb+me", "t4"], None),
        (None, None),
        (["a100"], None),
        (["l4", "t4"], False),
    ]


def test_sizes_are_as_allocated_or_else_as_requested(site):
    assert requests(site, "cpu_cores, memory_gib, billing", 1, 2, 3, 6) == [
        (4, 2, 12),
        (2, 0.5, None),
        (None, None, None),
        (8, 1024, None),
    ]


def test_each_attempt_has_its_own_row_and_a_job_that_never_started_has_one(site):
    ten = datetime(2026, 1, 5, 10, tzinfo=UTC).timestamp()
    assert requests(site, "job_id, span_number, eligible_offset_s, time_limit_s", 6, 7, 8) == [
        ("6", None, None, 300),
        ("7", 1, ten, 1800),
        ("7", 2, ten + 22 * 60, 3600),
        ("8", None, None, 120),
    ]


def test_a_share_of_cards_is_known_only_if_every_node_is(site):
    assert requests(site, "card_fraction", 9, 10, 11, 12) == [(0.75,), (0.3,), (None,), (None,)]


def test_another_copy_of_a_record_gives_the_request_that_the_best_lacks(site):
    assert requests(site, "gpu_models, accepts_any_gpu_model, memory_gib, billing", 13) == [(["a100"], False, 3, 5)]


def test_a_nodes_counts_line_up_with_its_models_or_are_null(site):
    assert rows(site, "select machine_id, gpu_model, gpus, gpus_by_model from marts.machines order by 1") == [
        ("large", "v100", 2, None),
        ("media", "1g.10gb+me+3g.40gb", 2, None),
        ("mixed", "a100+t4", 4, [3, 1]),
        ("part-typed", "a100+t4", 4, None),
        ("small", "v100", 1, None),
    ]
