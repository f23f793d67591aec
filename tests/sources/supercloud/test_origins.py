import hashlib
import shutil
from pathlib import Path

import boto3
import pytest
from moto.server import ThreadedMotoServer

from gputrace.build import plan
from gputrace.errors import GputraceError, UsageError
from gputrace.files import bucket
from gputrace.home.layout import Home
from gputrace.ingest.source import Request
from gputrace.sources.supercloud import SOURCE, copies, remote
from support.homes import cli, read
from support.server import serving
from support.supercloud import lines, three_shards, write

SMALL = {"slurm_log", "tres_mapping", "labelled_jobids"}
SHARDS = {"shard-0.gpu", "shard-0.cpu", "shard-1.gpu", "shard-2.gpu"}


def partitions(found):
    return {name for name, _ in found.counts}


def gpu_jobs(found):
    return sorted({row["id_job"] for row in found.tables["gpu_minutes"]})


@pytest.fixture
def folder(tmp_path):
    return write(tmp_path / "copy" / "202201", three_shards())


@pytest.fixture(scope="module")
def mirror():
    server = ThreadedMotoServer("127.0.0.1", 0, verbose=False)
    server.start()
    url = f"http://127.0.0.1:{server.get_host_and_port()[1]}"
    session = boto3.Session("dummy", "dummy", region_name="us-east-1")
    s3 = session.client("s3", endpoint_url=url)
    s3.create_bucket(Bucket="mirror", ACL="public-read")
    for name, content in three_shards().items():
        s3.put_object(Bucket="mirror", Key=remote.RELEASE + name, Body=content.encode(), ACL="public-read")
    yield f"{url}/mirror/"
    server.stop()


@pytest.fixture
def publisher(mirror, monkeypatch):
    contents = {name: three_shards()[name].encode() for name in remote.PINS}
    monkeypatch.setattr(remote, "PUBLISHER", mirror)
    monkeypatch.setattr(remote, "PINS", {n: (len(c), hashlib.sha256(c).hexdigest()) for n, c in contents.items()})


@pytest.mark.parametrize("packing", ["folder", "zip", "gztar"])
def test_a_local_copy_gives_all_it_holds(tmp_path, folder, packing):
    origin = folder.parent if packing == "folder" else shutil.make_archive(tmp_path / "any", packing, folder.parent)
    found = read(tmp_path, "supercloud", origin)
    assert partitions(found) == SMALL | SHARDS | {"node_data"}
    assert gpu_jobs(found) == ["1", "2", "3", "4"]
    assert SOURCE.claims(Path(origin)) == Request(str(origin))


def test_a_tar_archive_is_not_read_again_for_each_shard(tmp_path, folder, monkeypatch):
    archive, passes, members = shutil.make_archive(tmp_path / "any", "gztar", folder.parent), [], copies.origin.members
    monkeypatch.setattr(copies.origin, "members", lambda *where: passes.append(where) or members(*where))
    assert len(partitions(read(tmp_path, "supercloud", archive))) == 8
    assert len(passes) == 3  # for the list of files, the whole tables and the shards


@pytest.mark.parametrize(
    ("options", "jobs"),
    [({"shards": "1-2"}, ["3", "4"]), ({"labelled": True}, ["1", "3"]), ({"labelled": True, "shards": "0"}, ["1"])],
)
def test_options_choose_the_same_telemetry_from_a_folder_and_a_bucket(tmp_path, folder, mirror, options, jobs):
    local, served = (read(tmp_path, "supercloud", origin, **options) for origin in (folder, mirror))
    assert gpu_jobs(local) == jobs
    assert served.tables["gpu_minutes"] == local.tables["gpu_minutes"]


def test_the_log_alone_may_have_any_name(tmp_path, folder):
    found = read(tmp_path, "supercloud", (folder / "slurm-log.csv").rename(tmp_path / "jobs (1).csv"))
    assert [row["id_job"] for row in found.tables["slurm_log"]] == ["1", "2", "3", "4", "5"]


def test_wrong_requests_name_their_cure(tmp_path, folder):
    with pytest.raises(UsageError, match="outside 0-99"):
        read(tmp_path, "supercloud", folder, shards="100")
    with pytest.raises(GputraceError, match="has no shard 7"):
        read(tmp_path, "supercloud", folder, shards="7")
    with pytest.raises(GputraceError, match=r"holds no slurm-log\.csv"):
        read(tmp_path, "supercloud", folder / "gpu")
    (folder / "labelled_jobids.csv").unlink()
    with pytest.raises(GputraceError, match="--labelled needs labelled_jobids"):
        read(tmp_path, "supercloud", folder, labelled=True)
    shutil.copy(folder / "slurm-log.csv", folder / "scheduler-log.csv")
    with pytest.raises(GputraceError, match="are both slurm_log"):
        read(tmp_path, "supercloud", folder)


def test_the_inbox_leaves_another_sites_export_alone(tmp_path, folder):
    other = write(tmp_path / "other", {"slurm-log.csv": lines("JobID|State", "1|COMPLETED")})
    assert SOURCE.claims(other) is SOURCE.claims(other / "slurm-log.csv") is None
    assert SOURCE.claims(folder / "slurm-log.csv")


@pytest.mark.parametrize("hashed_bytes", [0, 10**6])
def test_only_an_edited_shard_changes(tmp_path, folder, monkeypatch, hashed_bytes):
    def contents(**options):
        return {task.name: task.content for task in SOURCE.plan(Request(str(folder), options), Home(tmp_path), [])}

    monkeypatch.setattr(copies, "HASHED_SHARD_BYTES", hashed_bytes)
    before = contents()
    assert contents(shards="1").items() < before.items()
    write(folder, {"gpu/0001/3-n1.csv": three_shards()["gpu/0001/3-n1.csv"].replace(",50,", ",51,")})
    assert {name for name, _ in contents().items() - before.items()} == {"shard-1.gpu"}


def test_a_bucket_gives_only_the_log_and_labels_unless_asked(tmp_path, mirror):
    origin = mirror + remote.RELEASE.rstrip("/")
    assert partitions(read(tmp_path, "supercloud", origin)) == SMALL
    everything = read(tmp_path, "supercloud", origin, shards="0-2", node_data=True)
    assert partitions(everything) == SMALL | SHARDS | {"node_data"}


def test_a_listing_has_every_page_and_ignores_aws_settings(mirror, monkeypatch):
    s3 = boto3.Session("dummy", "dummy", region_name="us-east-1").client(
        "s3", endpoint_url=mirror.removesuffix("mirror/")
    )
    s3.create_bucket(Bucket="long", ACL="public-read")
    keys = [f"a & b/{number}.csv" for number in range(5)]
    for key in ["a & b/", *keys]:
        s3.put_object(Bucket="long", Key=key, Body=b"", ACL="public-read")
    monkeypatch.setenv("MOTO_S3_DEFAULT_MAX_KEYS", "2")
    with serving({}) as elsewhere:
        for name in ("AWS_ENDPOINT_URL_S3", "AWS_ENDPOINT_URL"):
            monkeypatch.setenv(name, elsewhere.url())
        listed = bucket.Bucket(mirror.replace("/mirror/", "/long/")).objects("a & b/")
        assert [item.key for item in listed] == keys and not elsewhere.requests


def test_a_listing_and_a_download_trust_the_same_certificates(monkeypatch, tmp_path):
    monkeypatch.setenv("REQUESTS_CA_BUNDLE", str(tmp_path / "our-authority.pem"))
    with serving({}) as server:
        secure = bucket.Bucket(server.url().replace("http:", "https:"))
        for transfer in (lambda: secure.objects(""), lambda: list(secure.members([bucket.Object("file", 1, "")]))):
            with pytest.raises(OSError, match=r"our-authority\.pem"):
                transfer()


def test_the_publisher_is_pinned_and_lists_its_gpu_files(tmp_path, publisher):
    assert partitions(read(tmp_path, "supercloud", None)) == SMALL
    found = read(tmp_path, "supercloud", None, shards="1")
    assert partitions(found) == SMALL | {"shard-1.gpu", "gpu_listing"}
    assert [(row["shard"], row["id_job"]) for row in found.tables["gpu_listing"]] == [
        (0, "1"),
        (0, "2"),
        (1, "3"),
        (2, "4"),
    ]
    remote.PINS["slurm-log.csv"] = (remote.PINS["slurm-log.csv"][0], "0" * 64)
    with pytest.raises(GputraceError, match="wrong checksum"):
        read(tmp_path, "supercloud", None)


def test_telemetry_from_a_bucket_waits_for_a_yes(tmp_path, mirror):
    said = cli("build", "supercloud", "--from", mirror, "--shards", "0", "--home", tmp_path, expect=2).err
    assert all(words in said for words in ("kB to fetch", "CC BY-NC-ND 4.0", "--yes"))
    assert not list(tmp_path.glob("lake/*"))


def test_an_archive_on_a_server_is_confirmed_before_it_is_fetched(tmp_path, folder, monkeypatch):
    archive = Path(shutil.make_archive(tmp_path / "any", "zip", folder)).read_bytes()
    monkeypatch.setattr(plan, "LARGE_TRANSFER_BYTES", 100)
    with serving({"download": archive}) as server:
        cli("build", "supercloud", "--from", server.url("download"), "--home", tmp_path / "home", expect=2)
        assert server.bytes_sent < 100
        assert gpu_jobs(read(tmp_path, "supercloud", server.url("download"))) == ["1", "2", "3", "4"]


def stream(server, size, etag=""):
    for member in bucket.Bucket(server.url()).members([bucket.Object("object", size, etag)]):
        with member.open() as opened:
            return opened.read()
    raise AssertionError("no member")


@pytest.mark.parametrize(("honours_range", "drops"), [(True, [9000] * 10), (False, [9000, 50_000])])
def test_a_stream_goes_on_after_dropped_connections(monkeypatch, honours_range, drops):
    content = lines(*range(30_000)).encode()
    monkeypatch.setattr(bucket, "SMALL_OBJECT_BYTES", 0)
    with serving({"object": content}) as server:
        server.honours_range, server.drops, server.statuses = honours_range, list(drops), [503]
        assert stream(server, len(content)) == content
        assert server.requests[2] == ("object", f"bytes=9000-{len(content) - 1}")
        assert server.bytes_sent == len(content) + (0 if honours_range else sum(drops))


def test_an_object_that_differs_from_its_listing_is_refused():
    with serving({"object": b"0123456789"}) as server:
        for size, etag in ((10, "older"), (5, ""), (11, "")):
            with pytest.raises(GputraceError, match="not the file that was expected"):
                stream(server, size, etag)
