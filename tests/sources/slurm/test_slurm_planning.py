"""What a load or a refresh does to the lake's partitions. No warehouse is built."""

import io
import shutil

import pytest

from gputrace.build import inbox, load
from gputrace.build.steps import Build
from gputrace.errors import GputraceError, UsageError
from gputrace.home.layout import Home, write_json
from gputrace.ingest.source import Request
from gputrace.sources import get_source
from support.homes import ingest
from support.sacct import COLUMNS, record, write_export, write_log
from support.server import serving


class Lake:
    def __init__(self, build):
        self.build = build

    def load(self, origin=None, cluster="ours", **options):
        """How many partitions were read."""
        return len(ingest(self.build, "slurm", origin, cluster=cluster, **options))

    def refresh(self):
        return len(self.build.ingest("slurm", self.build.plan_refresh("slurm")))

    def held(self, table="sacct"):
        """Each partition's cluster, zone and rows, oldest first."""
        partitions = sorted(self.build.catalog().of("slurm"), key=lambda partition: partition.facts["revision"])
        return [
            (p.options["cluster"], p.options.get("timezone"), p.tables[table].loaded)
            for p in partitions
            if table in p.tables
        ]


@pytest.fixture
def lake(tmp_path, monkeypatch):
    monkeypatch.setattr(load, "_check", lambda *arguments: None)
    with Build.open(Home(tmp_path / "home"), load.Settings()) as build:
        yield Lake(build)


@pytest.fixture
def export(tmp_path):
    return write_export(tmp_path / "sacct.txt", record(1))


def test_the_same_export_again_changes_nothing_unless_its_zone_is_corrected(lake, export, tmp_path):
    assert lake.load(export) == 1
    assert lake.load(shutil.copy(export, tmp_path / "renamed.txt"), timezone="UTC") == 0
    assert lake.load(export, timezone="Europe/Oslo") == 1
    assert lake.held() == [("ours", "Europe/Oslo", 1)]


def test_a_refresh_adds_an_overwritten_export_and_outlives_vanished_files(lake, export, tmp_path, capsys):
    (tmp_path / "capacity.csv").write_text("date,gpus\n2026-01-01,8\n")
    write_log(tmp_path / "logs/1-gpu01.csv", ("10:00:00", 0, 5))
    lake.load(export, capacity=tmp_path / "capacity.csv", gpu_logs=tmp_path / "logs")
    assert lake.refresh() == 0
    (tmp_path / "capacity.csv").unlink()
    shutil.rmtree(tmp_path / "logs")
    write_export(export, record(2), record(3))
    assert lake.refresh() == 1
    assert capsys.readouterr().err.count("keeping the lake's copy") == 2
    export.unlink()
    assert lake.refresh() == 0
    assert lake.held() == [("ours", "UTC", 1), ("ours", "UTC", 2)]
    assert (lake.held("capacity"), lake.held("nvidia_smi")) == ([("ours", None, 1)], [("ours", "UTC", 1)])


def test_a_refresh_reads_a_reused_name_in_the_zone_last_given(lake, export):
    lake.load(export, timezone="Asia/Tokyo")
    lake.load(write_export(export, record(2)), timezone="Europe/Oslo")
    write_export(export, record(3))
    assert (lake.refresh(), lake.refresh()) == (1, 0)
    assert [zone for _, zone, _ in lake.held()] == ["Asia/Tokyo", "Europe/Oslo", "Europe/Oslo"]


def test_a_refresh_never_gives_one_clusters_export_to_another(lake, export):
    lake.load(export, "a")
    lake.load(write_export(export, record(2)), "b")
    assert lake.refresh() == 0
    write_export(export, record(3))
    assert lake.refresh() == 0


def test_a_changed_reader_reads_again_what_is_still_there(lake, export, tmp_path, monkeypatch):
    lake.load(write_export(tmp_path / "gone.txt", record(2), record(3)))
    lake.load(export, gpu_logs=write_log(tmp_path / "logs/1-gpu01.csv", ("10:00:00", 0, 5)).parent)
    (tmp_path / "gone.txt").unlink()
    monkeypatch.setattr(get_source("slurm"), "reader_version", 99)
    assert lake.refresh() == 2
    assert lake.held() == [("ours", "UTC", 2), ("ours", "UTC", 1)]


def test_only_new_or_grown_gpu_logs_are_read(lake, export, tmp_path):
    lake.load(export, timezone="Europe/Oslo")
    logs = [write_log(tmp_path / f"logs/{job}-gpu01.csv", ("10:00:00", 0, 5)) for job in (1, 2, 3)]
    assert (lake.load(gpu_logs=tmp_path / "logs"), lake.load(gpu_logs=tmp_path / "logs")) == (1, 0)
    logs[0].unlink()
    write_log(logs[1], ("10:00:00", 0, 5), ("10:00:10", 0, 5))
    assert (lake.refresh(), lake.refresh()) == (1, 0)
    assert lake.held("nvidia_smi") == [("ours", "Europe/Oslo", 3), ("ours", "Europe/Oslo", 2)]
    lake.load(gpu_logs=tmp_path / "logs", timezone="UTC")
    assert lake.held("nvidia_smi") == [("ours", "Europe/Oslo", 3), ("ours", "UTC", 2), ("ours", "UTC", 1)]
    assert (lake.refresh(), lake.load(gpu_logs=tmp_path / "logs", timezone="UTC")) == (0, 0)


def test_a_file_that_grows_says_which_bytes_it_continues_and_any_other_stands_alone(lake, export):
    lake.load(write_export(export, record(1), record(2, "RUNNING", end="Unknown")))
    size = export.stat().st_size
    lake.load(write_export(export, record(1), record(2, "RUNNING", end="Unknown"), record(3, day="2026-01-07")))
    lake.load(write_export(export, record(4), record(3, day="2026-01-07"), record(2), record(1)))
    assert [rows for _, _, rows in lake.held()] == [2, 1, 4]
    first, grown, other = sorted(lake.build.catalog().of("slurm"), key=lambda partition: partition.facts["revision"])
    assert grown.facts["continues"] == {"lines": 3, "bytes": size, "sha256": first.facts["digest"]}
    assert (grown.facts["extends"], other.facts.get("extends")) == ([first.name], None)
    assert grown.facts["periods"][0][0] == first.facts["periods"][0][1]


def test_a_log_that_grows_stands_alone(lake, export, tmp_path):
    lake.load(export)
    for minutes in (30, 32):
        write_log(tmp_path / "logs/1-gpu01.csv", *((f"10:{minute:02}:00", 0, 5) for minute in range(minutes)))
        lake.load(gpu_logs=tmp_path / "logs")
    assert [rows for _, _, rows in lake.held("nvidia_smi")] == [30, 32]


IN_OSLO = {"submit": "11:00", "start": "11:00", "end": "12:00"}


@pytest.mark.parametrize(
    ("first", "second", "zone"),
    [
        (record(1), record(1, **IN_OSLO), "UTC"),
        (record(1), record(1, **IN_OSLO), "Asia/Kolkata"),
        (record(1), record(1, Account="another file"), "Europe/Oslo"),
        (record(1, "RUNNING", end="Unknown", ElapsedRaw=9000), record(1, **IN_OSLO | {"end": "19:00"}), "UTC"),
    ],
)
def test_the_same_jobs_in_another_zone_are_refused(lake, tmp_path, first, second, zone):
    lake.load(write_export(tmp_path / "utc.txt", first))
    with pytest.raises(GputraceError, match=r"local\.txt .* and utc\.txt .*job 1 .*--timezone"):
        lake.load(write_export(tmp_path / "local.txt", second), timezone=zone)
    assert len(list(lake.build.home.lake.glob("*/*/*"))) == 1


def test_two_zones_in_one_folder_or_file_are_refused(lake, tmp_path):
    write_export(tmp_path / "both/local.txt", record(1, **IN_OSLO))
    with pytest.raises(GputraceError, match=r"utc\.txt .* and local\.txt"):
        lake.load(write_export(tmp_path / "both/utc.txt", record(1)).parent)
    with pytest.raises(GputraceError, match="joins exports that are in different zones"):
        lake.load(write_export(tmp_path / "joined.txt", record(1), COLUMNS, record(1, **IN_OSLO)), "other")


@pytest.mark.parametrize(
    ("first", "second", "zone"),
    [
        (record(1), record(1, **IN_OSLO), "Europe/Oslo"),
        (record(1, "REQUEUED"), record(1, **IN_OSLO), "UTC"),
        (record(1, "RUNNING", end="Unknown", ElapsedRaw=60), record(1, **IN_OSLO), "UTC"),
        (record(1), record(1, **IN_OSLO, User="bob"), "UTC"),
        (
            record(1, submit="01:10", start="01:10", end="01:20", day="2026-10-25", ElapsedRaw=600),
            record(1, submit="02:10", start="02:10", end="02:20", day="2026-10-25", ElapsedRaw=600),
            "Europe/Oslo",
        ),
    ],
    ids=["the right zone", "requeued", "running and then requeued", "another user", "the repeated hour"],
)
def test_what_only_looks_like_a_wrong_zone_is_loaded(lake, tmp_path, first, second, zone):
    lake.load(write_export(tmp_path / "a.txt", first))
    assert lake.load(write_export(tmp_path / "b.txt", second), timezone=zone) == 1


def test_a_forgotten_zone_is_refused_unless_the_times_say_theirs(lake, export, tmp_path):
    lake.load(export, timezone="Europe/Oslo")
    stated = record(2, submit="1767607200", start="1767607200", end="1767610800")
    assert lake.load(write_export(tmp_path / "stated.txt", stated)) == 1
    with pytest.raises(UsageError, match=r"was in Europe/Oslo, and next\.txt .* --timezone Europe/Oslo"):
        lake.load(write_export(tmp_path / "next.txt", record(3)))
    assert lake.load(tmp_path / "next.txt", timezone="UTC") == 1
    assert lake.load(write_export(tmp_path / "later.txt", record(4))) == 1


def test_a_cluster_column_loads_each_cluster_and_a_refresh_finds_a_new_one(lake, export):
    jobs = [record(1, Cluster="a"), record(1, Cluster="b"), record(2, Cluster="b")]
    assert lake.load(write_export(export, *jobs, columns=f"{COLUMNS}|Cluster"), None) == 2
    write_export(export, *jobs, record(9, Cluster="c"), columns=f"{COLUMNS}|Cluster")
    lake.refresh()
    assert sorted(held for held in lake.held() if held[2]) == [("a", "UTC", 1), ("b", "UTC", 2), ("c", "UTC", 1)]
    assert lake.refresh() == 0


def test_an_export_from_a_pipe_loads_once_and_is_not_waited_for_in_a_refresh(lake, export, monkeypatch):
    def piped(data):
        monkeypatch.setattr("sys.stdin", io.TextIOWrapper(io.BytesIO(data)))
        return lake.load("-")

    assert (piped(export.read_bytes()), piped(export.read_bytes()), lake.refresh()) == (1, 0, 0)
    with pytest.raises(GputraceError, match="Standard input is empty"):
        piped(b"")


def test_going_back_to_an_earlier_capacity_file_makes_it_the_newest(lake, export, tmp_path):
    lake.load(export)
    one, two = tmp_path / "one.csv", tmp_path / "two.csv"
    one.write_text("date,gpus\n2026-01-01,8\n")
    two.write_text("date,gpus\n2026-01-01,16\n2026-02-01,32\n")
    assert [lake.load(capacity=file) for file in (one, two, one, one)] == [1, 1, 1, 0]
    assert lake.refresh() == 0
    assert [rows for _, _, rows in lake.held("capacity")] == [2, 1]


@pytest.mark.parametrize("cluster", ["../../escape", "O'Brien {{ lab }}", "集群"])
def test_any_cluster_name_stays_inside_the_lake(lake, export, cluster):
    lake.load(export, cluster)
    assert len(list(lake.build.home.lake.glob("slurm/[a-z]*/*/sacct.parquet"))) == 1


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"cluster": None}, "no Cluster column.*--cluster ours"),
        ({"timezone": "CEST+2"}, "such as Europe/Oslo"),
        ({"origin": None}, "Give a file to --from"),
        ({"origin": None, "cluster": "typo", "capacity": "c.csv"}, r"no export of typo.*clusters: ours"),
        ({"hash_users": True}, "already holds the user names"),
    ],
)
def test_wrong_usage_is_refused_with_a_cure(lake, export, options, message):
    lake.load(export)
    with pytest.raises(UsageError, match=message):
        lake.load(**{"origin": export} | options)


def test_an_export_from_a_server_loads_once_and_leaves_no_copy(lake, export):
    with serving({"sacct.txt": export.read_bytes()}) as server:
        assert (lake.load(server.url("sacct.txt")), lake.load(server.url("sacct.txt"))) == (1, 0)
        with pytest.raises(UsageError, match="clear names"):
            lake.load(server.url("sacct.txt"), "private", hash_users=True)
    assert lake.refresh() == 0
    assert not list(lake.build.home.downloads.iterdir())


def test_a_sample_with_another_seed_replaces_the_last(lake, tmp_path):
    read = []
    for seed in (0, 0, 1):
        tasks = lake.build.plan_sample("slurm", get_source("slurm").write_sample(tmp_path, 0.02, seed))
        read.append(len(lake.build.ingest("slurm", tasks)))
    assert (read, len(lake.build.catalog().of("slurm"))) == ([4, 0, 4], 4)


def test_hashing_stays_on_and_needs_its_salt(lake, export):
    lake.load(export, hash_users=True)
    lake.load(write_export(export, record(2)))
    assert [partition.options["hash_users"] for partition in lake.build.catalog().of("slurm")] == [True, True]
    salt = lake.build.home.root / "slurm.salt"
    assert salt.stat().st_mode & 0o777 == 0o600
    salt.unlink()
    with pytest.raises(GputraceError, match="slurm.salt is missing"):  # noqa: RUF043
        lake.load(write_export(export, record(3)))


@pytest.mark.parametrize(
    ("name", "stated", "cluster", "zone"),
    [
        ("other-2026-01.txt", "fox", "fox", "UTC"),
        ("other-2026-01.txt", "linux", "Our Lab", "Europe/Oslo"),
        ("our-lab-final.txt", None, "Our Lab", "Europe/Oslo"),
        ("sacct-january-2026.txt", None, "Our Lab", "Europe/Oslo"),
    ],
)
def test_an_export_in_the_inbox_finds_its_cluster(lake, tmp_path, name, stated, cluster, zone):
    first = write_export(tmp_path / "first.txt", record(1, Cluster="linux"), columns=f"Cluster|{COLUMNS}")
    lake.load(first, "Our Lab", timezone="Europe/Oslo")
    home = lake.build.home
    write_json(home.root / "catalog.json", lake.build.catalog()._as_json())
    columns = f"Cluster|{COLUMNS}" if stated else COLUMNS
    path = write_export(home.inbox / name, record(2, Cluster=stated), columns=columns)
    assert inbox.identify(path) == ("slurm", Request(str(path), {"cluster": cluster, "timezone": zone}))
    with pytest.raises(GputraceError, match="none of the home's clusters"):
        inbox.identify(write_export(home.inbox / "accounting-2026-02.txt", record(3)))


def test_an_export_keeps_its_zone_and_cluster_when_loaded_again(lake, tmp_path):
    export = write_export(tmp_path / "january.txt", record(1))
    lake.load(export, timezone="Europe/Oslo")
    assert lake.load(export, "OURS") == 0
    assert lake.held() == [("ours", "Europe/Oslo", 1)]


def test_an_export_in_the_inbox_with_no_clue_asks_for_a_name(tmp_path):
    with pytest.raises(GputraceError, match="which cluster"):
        inbox.identify(write_export(tmp_path / "inbox/sacct.txt", record(1)))
