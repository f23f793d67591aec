import hashlib
from pathlib import Path

import pytest

from gputrace.errors import GputraceError
from gputrace.home.layout import Home
from gputrace.ingest.archive_source import Pin
from gputrace.ingest.source import Request
from gputrace.sources import get_source
from support.homes import read
from support.server import serving
from support.tables import ACME, GENAI, INPUTS, OPENB, PAI, POD_COLUMNS
from support.traces import tar_bytes, write_files, zip_bytes


def packed(files):
    return {name.replace(".csv", ".tar.gz"): tar_bytes({name: text}, ".") for name, text in files.items()}


@pytest.mark.parametrize("source", INPUTS)
def test_every_way_of_packing_and_saving_reads_the_same(tmp_path, source):
    files = INPUTS[source]
    expected = read(tmp_path, source, write_files(tmp_path / "above" / "plain", files)).tables
    resaved = {n.upper(): "\ufeff" + t.replace(",", ";").replace("\n", "\r\n") for n, t in files.items()}
    archives = {"renamed.bin": zip_bytes(files), "nested.zip": zip_bytes(packed(files)), "all.tgz": tar_bytes(files)}
    origins = [
        tmp_path / "above",
        write_files(tmp_path / "packed", packed(files)),
        write_files(tmp_path / "both", files | packed(files)),
        write_files(tmp_path / "resaved", resaved),
        *(write_files(tmp_path, archives) / name for name in archives),
    ]
    for origin in origins:
        assert read(tmp_path, source, origin).tables == expected, origin


@pytest.mark.parametrize("source", INPUTS)
def test_the_pinned_files_are_downloaded_and_checked(tmp_path, monkeypatch, source):
    names = [pin.url.rpartition("/")[2] for pin in get_source(source).pins]
    offered = {name: text.encode() for name, text in INPUTS[source].items()} | packed(INPUTS[source])
    with serving({name: offered[name] for name in names}) as server:
        pins = [Pin(server.url(n), len(offered[n]), hashlib.sha256(offered[n]).hexdigest()) for n in names]
        monkeypatch.setattr(get_source(source), "pins", pins)
        expected = read(tmp_path, source, write_files(tmp_path / "in", INPUTS[source])).tables
        assert read(tmp_path, source, None).tables == expected
        pins[0] = Pin(pins[0].url, pins[0].size, "0" * 64)
        with pytest.raises(GputraceError, match="wrong checksum"):
            read(tmp_path, source, None)


@pytest.mark.parametrize("source", INPUTS)
def test_the_generator_is_seeded_and_clean(tmp_path, source):
    def sample(folder, seed):
        (request,) = get_source(source).write_sample(tmp_path / folder, 0.02, seed)
        assert read(tmp_path, source, request.origin).rejects == []
        return [file.read_bytes() for file in sorted(Path(request.origin).iterdir())]

    assert sample("a", 1) == sample("b", 1) != sample("c", 2)


def test_openb_lists_are_never_added_together(tmp_path, capsys):
    other = {"openb_pod_list_cpu0.csv": f"{POD_COLUMNS}\nother,1,1,1,1000,,LS,Failed,0,1,0\n"}
    folder = write_files(tmp_path / "in", OPENB | other)
    assert len(read(tmp_path, "openb", folder).tables["pod_list"]) == 4
    assert "passing over 1 other file: openb_pod_list_cpu0.csv" in capsys.readouterr().err
    assert len(read(tmp_path, "openb", write_files(tmp_path / "only", other)).tables["pod_list"]) == 1
    two = write_files(tmp_path / "only", {"openb_pod_list_cpu50.csv": other["openb_pod_list_cpu0.csv"]})
    with pytest.raises(GputraceError, match="neither is the full one"):
        read(tmp_path, "openb", two)


def test_acmes_cluster_comes_from_the_header_of_a_renamed_file(tmp_path):
    for name, cluster in (("trace_seren.csv", "Seren"), ("trace_kalos.csv", "Kalos")):
        lone = write_files(tmp_path, {"jobs.csv": ACME[name]}) / "jobs.csv"
        assert {job["cluster"] for job in read(tmp_path, "acme", lone).tables["job_trace"]} == {cluster}


def test_each_pai_table_is_a_partition_and_may_be_given_a_header(tmp_path):
    folder = write_files(tmp_path / "in", PAI)
    tasks = get_source("pai").plan(Request(str(folder)), Home(tmp_path), [])
    assert {task.name for task in tasks} == {name[4:-4] for name in PAI}
    headed = {"pai_machine_spec.csv": "cap_gpu,machine,gpu_type,cap_cpu,cap_mem\n8,m1,V100,96,512\n"}
    (machine,) = read(tmp_path, "pai", write_files(tmp_path / "headed", headed)).tables["machine_spec"]
    assert (machine["machine"], machine["cap_gpu"]) == ("m1", 8)


MEMORY = GENAI["pod_gpu_memory_used_bytes_anon.csv"]
CUT = packed(PAI)["pai_job_table.tar.gz"][:-12]


@pytest.mark.parametrize(
    ("source", "name", "content", "message"),
    [
        ("openb", "openb_pod_list_multigpu20.csv", "name,num_gpu,gpu_milli\na,1,1\n", "creation_time"),
        ("openb", "pods.csv", f"{POD_COLUMNS}\n", "holds no rows"),
        ("openb", "pods.csv", f"{POD_COLUMNS}\na,1,1,1,1,,LS,Failed,0,1e12,0\n", "deletion_time is not within 5 years"),
        ("genai", "pod_gpu_memory_used_bytes_anon.csv", MEMORY, "no file of the table pod_gpu_duty_cycle"),
        ("genai", "renamed.csv", MEMORY, "does not hold percentages"),
        ("pai", "jobs.csv", PAI["pai_job_table.csv"], "does not say which table"),
        ("pai", "pai_task_table.csv", PAI["pai_job_table.csv"], "no line with the 10 fields"),
        ("pai", "pai_job_table.csv", PAI["pai_task_table.csv"], "10 fields where 6 are expected"),
        ("pai", "pai_job_table.tar.gz", CUT, "cut short or damaged"),
    ],
    ids=range(9),
)
def test_bad_input_names_the_cause(tmp_path, source, name, content, message):
    with pytest.raises(GputraceError, match=message):
        read(tmp_path, source, write_files(tmp_path, {name: content}) / name)


@pytest.mark.parametrize(("source", "name"), [(source, name) for source in INPUTS for name in INPUTS[source]])
def test_a_row_of_totals_is_rejected(tmp_path, source, name):
    files = INPUTS[source]
    expected = read(tmp_path, source, write_files(tmp_path / "plain", files))
    total = "Total," + files[name].splitlines()[-1].partition(",")[2]
    found = read(tmp_path, source, write_files(tmp_path / "summed", files | {name: f"{files[name]}{total}\n"}), 100)
    assert found.tables == expected.tables
    assert [reject["raw_text"] for reject in found.rejects[len(expected.rejects) :]] == [total]
