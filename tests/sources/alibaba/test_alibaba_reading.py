import zipfile
from collections import Counter

import pyarrow as pa
import pytest

from gputrace.errors import GputraceError, UsageError
from gputrace.home.catalog import Partition
from gputrace.home.layout import Home
from gputrace.ingest.source import Request
from gputrace.sources.alibaba import SOURCE, read_parquet
from gputrace.sources.alibaba.sample import write_days
from support.alibaba import member, parquet, pod, server, span, unpacked, zipped
from support.homes import read

PODS, SUMMARY = "pod_hourly", "job_execution_summary"
FILES = {
    member(PODS, 5, 6): [pod("cpu", 0, 0)],
    member(PODS, 109, 0): [pod("a", 0.25), pod("cpu", 0.0)],
    member(PODS, 109, 1): [pod("b", 2.0)],
    member("server_hourly", 109, 0): [server("s1")],
    member(SUMMARY): [span("a", 0.25, 2.0)],
}


def plan(tmp_path, origin, held=(), only=None, **options):
    return SOURCE.plan(Request(str(origin), options, only), Home(tmp_path / "home"), list(held))


def read_pods(tmp_path, rows, max_rejects=1):
    return read(tmp_path, "alibaba", unpacked(tmp_path / "in", {member(PODS, 109, 0): rows}), max_rejects)


def test_an_hour_of_integer_and_null_types_does_not_round_later_requests(tmp_path):
    result = read(tmp_path, "alibaba", unpacked(tmp_path / "in", FILES))
    found = [(row["day"], row["hour"], row["pod_id"], row["gpu_request"]) for row in result.tables[PODS]]
    assert found == [(109, 0, "a", 0.25), (109, 1, "b", 2.0)]
    assert "day 109 of pod_hourly lacks hours 2-23." in result.warnings


def test_a_row_with_any_sign_of_a_gpu_is_kept_and_the_others_are_summed(tmp_path, monkeypatch):
    monkeypatch.setattr(read_parquet, "BATCH_ROWS", 2)
    result = read_pods(
        tmp_path,
        [
            pod("request", 1.0, 0.0),
            pod("c1", 0.0, cpu_request_cores=1.5),
            pod("memory", 0.0, gpu_mem_request=2**30),
            pod("c2", 0.0, server_id="s2", priority_class=None),
            pod("time", None, 0.5),
            pod("c3", None, cpu_request_cores=4.0),
            pod("c4", float("nan"), server_id=None, cpu_request_cores=None),
        ],
    )
    assert [(row["line"], row["pod_id"]) for row in result.tables[PODS]] == [(1, "request"), (3, "memory"), (5, "time")]
    sums = {tuple(row.values())[2:] for row in result.tables["pod_hourly_cpu_sums"]}
    assert sums == {("s1", "HP", 2, 5.5), ("s2", None, 1, 2.0), (None, "HP", 1, 0.0)}
    counts = result.counts["day-109.pod_hourly", PODS]
    assert (counts.read, counts.loaded, counts.summarised, counts.rejected) == (7, 3, 4, 0)


def test_sums_of_a_generated_hour_equal_a_plain_count(tmp_path, monkeypatch):
    import pyarrow.parquet as pq

    monkeypatch.setattr(read_parquet, "BATCH_ROWS", 700)
    folder = write_days(tmp_path / "in", [109], 24 * 3000, hours=[4], zipped=False)
    rows = pq.ParquetFile(folder / member(PODS, 109, 4)).read().to_pylist()
    expected = Counter((row["server_id"], row["priority_class"]) for row in rows if not row["gpu_request"])
    sums = read(tmp_path, "alibaba", folder).tables["pod_hourly_cpu_sums"]
    assert {(row["server_id"], row["priority_class"]): row["pod_rows"] for row in sums} == expected
    assert len(rows) == 3000
    assert 0.9 < expected.total() / 3000 < 0.94


def test_unreadable_rows_are_rejected_with_their_place(tmp_path):
    rows = [pod("a", " 0.5", 1.0), pod("b", "many", 1.0), pod(None, "1", 1.0), pod("d", "1", float("inf"))]
    result = read_pods(tmp_path, rows, max_rejects=100)
    assert [row["gpu_request"] for row in result.tables[PODS]] == [0.5]
    assert [(reject["line"], reject["reason"]) for reject in result.rejects] == [
        (2, "gpu_request cannot be read as double"),
        (3, "pod_id is empty"),
        (4, "used_gpu_hours is infinite"),
    ]
    assert '"many"' in result.rejects[0]["raw_text"]


@pytest.mark.parametrize(
    "resave",
    [
        lambda table: table.rename_columns([name.upper() for name in table.column_names]),
        lambda table: table.select(table.column_names[::-1]).append_column("day", pa.array([7, 7])),
        lambda table: table.cast(pa.schema([(name, pa.large_string()) for name in table.column_names])),
        lambda table: pa.table({name: table[name].dictionary_encode() for name in table.column_names}),
    ],
    ids=["upper case", "reordered with an extra column", "all text", "categories"],
)
def test_a_resaved_file_gives_the_same_rows(tmp_path, resave):
    rows = pa.Table.from_pylist([pod("a", 0.5, avg_gpu_sm_util=3.5), pod("cpu", 0.0)])
    known = rows.cast(pa.schema([(f.name, pa.string() if f.type == pa.null() else f.type) for f in rows.schema]))
    assert read_pods(tmp_path / "b", resave(known)).tables == read_pods(tmp_path / "a", rows).tables


def test_a_missing_column_is_null_or_an_error(tmp_path):
    rows = pa.Table.from_pylist([pod("a")])
    result = read_pods(tmp_path / "a", rows.drop_columns("ready_status"))
    assert result.tables[PODS][0]["ready_status"] is None
    assert "lacks ready_status" in result.warnings[0]
    with pytest.raises(GputraceError, match="lacks the columns used_gpu_hours"):
        read_pods(tmp_path / "b", rows.drop_columns("used_gpu_hours"))


def test_a_file_without_rows_is_a_loaded_hour(tmp_path):
    result = read_pods(tmp_path, pa.Table.from_pylist([pod("a")]).slice(0, 0))
    assert result.tables["pod_hourly_files"] == [{"day": 109, "hour": 0, "rows_loaded": 0, "rows_summarised": 0}]


def test_lines_of_a_split_summary_count_on(tmp_path):
    files = {member(SUMMARY, part=1): [span("c", 1.0, 1.0)], member(SUMMARY): [span("a", 1.0, 1.0)] * 2}
    rows = read(tmp_path, "alibaba", unpacked(tmp_path / "in", files)).tables[SUMMARY]
    assert [(row["line"], row["pod_id"]) for row in rows] == [(1, "a"), (2, "a"), (3, "c")]


@pytest.mark.parametrize(
    "layout",
    [
        {"copy.bin": zipped(FILES)},
        {"copy.zip": zipped(FILES | {"__MACOSX/" + member(PODS, 1, 1): b"litter"}, zipfile.ZIP_DEFLATED)},
        {"above/a/trace.zip": zipped(FILES), "above/other.zip": b"PK, but not ours"},
        {"both/trace.zip": zipped(FILES)} | {f"both/{name}": rows for name, rows in FILES.items()},
        {f"renamed/{len(name.split('/')[0])}/{name.partition('/')[2]}": rows for name, rows in FILES.items()},
    ],
    ids=["stored, any name", "deflated", "a folder above", "archive beside its folder", "renamed folders"],
)
def test_every_form_of_a_copy_is_the_same_input(tmp_path, layout):
    folder = unpacked(tmp_path / "in", FILES)
    other = unpacked(tmp_path / "other", layout) / next(iter(layout)).split("/")[0]
    assert read(tmp_path, "alibaba", other).tables == read(tmp_path, "alibaba", folder).tables
    assert [task.content for task in plan(tmp_path, other)] == [task.content for task in plan(tmp_path, folder)]
    assert SOURCE.claims(other) == Request(str(other))


def test_a_lone_file_needs_its_day_and_hour_unless_it_is_the_summary(tmp_path):
    folder = unpacked(tmp_path / "in", FILES | {"x/pods.parquet": [pod("a")], "x/spans": [span("a", 1.0, 1.0)]})
    assert [task.name for task in plan(tmp_path, folder / member(PODS, 5, 6))] == ["day-5.pod_hourly"]
    assert [task.name for task in plan(tmp_path, folder / "x/spans")] == [SUMMARY]
    with pytest.raises(GputraceError, match="only the path states them"):
        plan(tmp_path, folder / "x/pods.parquet")


def spoilt(archive):
    at = archive.index(b"PAR1") + 20
    return archive[:at] + bytes([archive[at] ^ 1]) + archive[at + 1 :]


@pytest.mark.parametrize(
    ("files", "message"),
    [
        ({"asi_opensource_pod_hourly.zip": zipped(FILES)[:-40]}, "cut short or damaged"),
        ({"a.zip": spoilt(zipped(FILES))}, "day=5/hour=06.*CRC"),
        ({"a.zip": zipped(FILES).replace(b"\x14\0\0\0\0\0", b"\x14\0\0\0\x09\0")}, "cannot be unpacked"),
        ({member(PODS, 5, 6): parquet([pod("a")])[:-9]}, "not a Parquet file"),
        ({member(PODS, 5, 6): b"<html>Access denied</html>"}, "web page"),
        ({member(PODS, 5, 6): [pod("a", [1.0], 1.0)]}, "gpu_request has the type list"),
        ({"a.zip": zipped(FILES), member(PODS, 5, 6): [pod("other")]}, "two different versions"),
        ({"notes.txt": b"nothing"}, "holds no Parquet file of the Alibaba trace"),
    ],
)
def test_bad_input_is_refused_with_the_cause(tmp_path, files, message):
    with pytest.raises(GputraceError, match=message):
        read(tmp_path, "alibaba", unpacked(tmp_path / "in", files))


def test_options_choose_partitions_and_missing_days_are_warnings(tmp_path, capsys):
    folder = unpacked(tmp_path / "in", FILES)
    everything = {task.name: task.content for task in plan(tmp_path, folder)}
    assert list(everything) == ["day-5.pod_hourly", "day-109.pod_hourly", "day-109.server_hourly", SUMMARY]
    chosen = plan(tmp_path, folder, days="3-5,7", no_summary=True)
    assert [(task.name, task.content) for task in chosen] == [("day-5.pod_hourly", everything["day-5.pod_hourly"])]
    said = capsys.readouterr().err
    assert "lacks days 3-4, 7" in said
    assert "lacks server_hourly for days 5" in said
    with pytest.raises(GputraceError, match="it has days 5, 109"):
        plan(tmp_path, folder, days="7", no_summary=True)
    with pytest.raises(UsageError, match="outside 0-184"):
        plan(tmp_path, folder, days="185")


def test_a_loaded_day_is_not_silently_replaced_with_less(tmp_path, capsys):
    name = "day-109.pod_hourly"
    whole = next(task for task in plan(tmp_path, unpacked(tmp_path / "in", FILES)) if task.name == name)
    facts = {"checksums": whole.payload.checksums, "hours": [0, 1]}
    held = [Partition("alibaba", name, whole.content, "", None, {}, 2, "", {}, facts)]
    part = unpacked(tmp_path / "part", {member(PODS, 109, 1): FILES[member(PODS, 109, 1)]})
    assert plan(tmp_path, part, held) == []
    assert "it has these files and more" in capsys.readouterr().err
    changed = unpacked(part, {member(PODS, 109, 1): [pod("new")]})
    assert plan(tmp_path, changed, held, only=frozenset([name])) == []
    assert [task.name for task in plan(tmp_path, changed, held)] == [name]
    assert "lacks its hours 0." in capsys.readouterr().err


def test_other_files_are_not_claimed(tmp_path):
    folder = unpacked(tmp_path / "in", {"a.zip": zipped({"cluster_log.csv": b"a,b"}), "b.parquet": [{"x": 1}]})
    assert [SOURCE.claims(path) for path in (folder, folder / "a.zip", folder / "b.parquet")] == [None] * 3
