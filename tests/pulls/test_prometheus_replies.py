"""Each kind of reply. A real server gives those that it can, and a mock the rest."""

import base64
import json
import shutil
import threading
from contextlib import contextmanager
from datetime import timedelta
from http.server import BaseHTTPRequestHandler, HTTPServer
from urllib.parse import parse_qs

import pyarrow.parquet as pq
import pytest

from gputrace.errors import GputraceError
from gputrace.home.pulls import load_pulls
from gputrace.ingest.prometheus import gaps, pulling, server
from gputrace.ingest.source import Request
from gputrace.window import parse_time
from support.homes import ingest
from support.prometheus import TEN, dcgm, pod, real_prometheus, reply

# Two hours of two GPUs, with a sample exactly on each page's edge.
GPUS = [dcgm("gpu01", gpu, [gpu] * 240, start=TEN - 5, site=site) for gpu, site in enumerate("ab")]
PERIOD = {"since": "2026-01-05T10:00", "until": "2026-01-05T12:00"}
# The password is "open sesame".
USERS = "basic_auth_users: {ada: '$2b$04$yHJmtXTFuxzFNmBl5C0JAOLpUDL7HE0rUKOjWXzK7jHPXWToOgX3u'}\n"


def pull(opened, url, **options):
    return ingest(opened, "kubernetes", prometheus=url, cluster="pool", **PERIOD | options)


def samples(opened):
    files = (opened.home.root / partition.file("gpu_samples") for partition in opened.catalog().of("kubernetes"))
    return [row for file in files for row in pq.ParquetFile(file).read().to_pylist()]


@contextmanager
def mock_server(answer, pages=()):
    """`answer(query, headers)` gives the status, the body and any headers. `pages` has the data of other API pages."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            form = parse_qs(self.rfile.read(int(self.headers["Content-Length"])).decode())
            status, body, *headers = answer(form["query"][0], self.headers)
            self.send_response(status)
            for header in headers:
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(body)

        def do_GET(self):
            name = self.path.removeprefix("/api/v1/").partition("?")[0]
            self.send_response(200 if name in pages else 404)
            self.end_headers()
            self.wfile.write(json.dumps({"data": pages[name]}).encode() if name in pages else b"not found")

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Handler) as http:
        http.handle_error = lambda *_: None
        threading.Thread(target=http.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield f"http://127.0.0.1:{http.server_port}"
        finally:
            http.shutdown()


def gpus_for(query, gpus=GPUS, **more):
    return 200, reply(*(one for one in gpus if f"{one['metric']['__name__']}{{" in query), **more)


@pytest.mark.slow
def test_too_many_samples_halve_the_page_and_each_sample_counts_once(opened, tmp_path, capsys):
    with real_prometheus(tmp_path / "server", GPUS, "--query.max-samples=50", path="/metrics") as url:
        pull(opened, url)
        assert len(samples(opened)) == 480
        assert pull(opened, f"{url}/api/v1/") == []
        with pytest.raises(GputraceError, match=r"answered 404.*base address"):
            pull(opened, url.removesuffix("/metrics"))
        with pytest.raises(GputraceError, match=r"answered 400.*parse error.*Check --match"):
            pull(opened, url, match="site=a")
        assert pull(opened, url, match='site="c"') == []
        assert "has no samples for pool" in capsys.readouterr().err
        assert pull(opened, url, match='{site="a"}') == []  # a shorter page
        assert len(samples(opened)) == 480


@pytest.mark.slow
def test_credentials_come_from_a_file_or_the_environment_and_stay_out_of_the_home(
    opened, tmp_path, monkeypatch, capsys
):
    (tmp_path / "web.yml").write_text(USERS)
    (tmp_path / "login").write_text("GPUTRACE_PROMETHEUS_USER=ada\nGPUTRACE_PROMETHEUS_PASSWORD='open sesame'\n")
    with real_prometheus(tmp_path / "server", GPUS, f"--web.config.file={tmp_path}/web.yml") as url:
        with pytest.raises(GputraceError, match=r"answered 401.*Check the credentials"):
            pull(opened, url)
        monkeypatch.setenv("GPUTRACE_PROMETHEUS_USER", "ada")
        monkeypatch.setenv("GPUTRACE_PROMETHEUS_PASSWORD", "open sesame")
        pull(opened, url, match='site="a"')
        assert pull(opened, url) == []  # the matcher is remembered
        monkeypatch.setenv("GPUTRACE_PROMETHEUS_PASSWORD", "wrong")
        pull(opened, url, credentials=tmp_path / "login", match="")
    assert len(samples(opened)) == 480
    kept = b"".join(file.read_bytes() for file in opened.home.root.rglob("*") if file.is_file())
    for secret in (b"open sesame", base64.b64encode(b"ada:open sesame")):
        assert secret not in kept + capsys.readouterr().err.encode()


@pytest.mark.parametrize(
    ("answer", "message"),
    [
        ((503, b'{"errorType": "timeout", "error": "query timed out"}'), r"query timed out. That was for only \d+ s"),
        ((200, b"<html>Sign in</html>"), "no reply of Prometheus' query API"),
        ((200, b"[" * 100_000), "no reply of Prometheus' query API"),
        ((302, b"", ("Location", "http://127.0.0.1:1/login?s3cret")), "redirects to http://127.0.0.1:1/login. Give"),
        ((403, b"bad header: Bearer s3cret"), r"answered 403: bad header: Bearer\W+Check the credentials"),
    ],
)
def test_a_refusal_names_its_cause_and_sets_nothing_up(opened, monkeypatch, answer, message):
    monkeypatch.setenv("GPUTRACE_PROMETHEUS_TOKEN", "s3cret")
    with mock_server(lambda *_: answer) as url, pytest.raises(GputraceError, match=message) as caught:
        pull(opened, url)
    assert "s3cret" not in str(caught.value) and not load_pulls(opened.home)


def test_a_timeout_a_limit_or_a_huge_reply_halves_the_page_and_the_token_and_tenant_are_sent(opened, monkeypatch):
    monkeypatch.setenv("GPUTRACE_PROMETHEUS_TOKEN", "s3cret")
    monkeypatch.setenv("GPUTRACE_PROMETHEUS_TENANT", "lab")
    monkeypatch.setattr(server, "LARGEST_REPLY_BYTES", 50_000)

    def answer(query, headers):
        assert (headers["Authorization"], headers["X-Scope-OrgID"]) == ("Bearer s3cret", "lab")
        assert headers["THANOS-TENANT"] == "lab"
        refusals = {
            "[3601s]": (503, b'{"errorType": "timeout", "error": "query timed out"}'),
            "[1801s]": (200, b" " * 60_000),
            "[901s]": (200, reply(warnings=["rpc error: code = ResourceExhausted desc = exceeded chunks limit"])),
        }
        return next((refusal for window, refusal in refusals.items() if window in query), gpus_for(query))

    with mock_server(answer) as url:
        [day] = pull(opened, url)
    assert len(samples(opened)) == 480 and day.facts["periods"]


@pytest.mark.parametrize("status", [422, 503])
def test_a_server_that_is_not_ready_is_asked_for_the_same_page_again(opened, monkeypatch, status):
    monkeypatch.setattr(server, "PAUSE_S", 0.001)
    asked, refusal = [], (status, b'{"errorType": "unavailable", "error": "TSDB not ready"}')

    def answer(query, _):
        asked.append(query)
        return refusal if len(asked) < 3 else gpus_for(query)

    with mock_server(answer) as url:
        pull(opened, url)
    assert len(set(asked[:3])) == 1 and len(samples(opened)) == 480
    with mock_server(lambda *_: refusal) as url, pytest.raises(GputraceError, match=r"TSDB not ready\.$"):
        pull(opened, url)


@pytest.mark.parametrize("mark", [{"isPartial": True}, {"warnings": ["a store is down"]}])
def test_a_partial_reply_leaves_the_day_open_and_the_page_as_long(opened, mark):
    asked = []

    def answer(query, _):
        asked.append(query)
        return gpus_for(query, **mark)

    with mock_server(answer) as url:
        [day] = pull(opened, url, until="2026-01-05T14:00")
    assert day.facts["periods"] == [] and "may lack samples" in day.warnings[0]
    assert all("[3601s]" in query for query in asked)


def test_a_day_without_readings_names_the_metrics_and_is_asked_for_again_while_the_server_keeps_it(opened, monkeypatch):
    held, asked = pod("train", "RRS", started=TEN), []
    pages = {"label/__name__/values": ["up", "DCGM_FI_DEV_BUSY"], "status/runtimeinfo": {"storageRetention": "6w"}}

    def answer(query, _):
        asked.append(query)
        return gpus_for(query, held)

    def refresh(day):
        asked.clear()
        monkeypatch.setattr(pulling, "now", lambda: parse_time(day, ""))
        return [p.facts["day"] for p in opened.ingest("kubernetes", opened.plan_refresh("kubernetes"))]

    with mock_server(answer, pages) as url:
        monkeypatch.setattr(pulling, "now", lambda: parse_time("2026-01-06T00:05", ""))
        [day] = pull(opened, url, until=None)
        assert "DCGM_FI_DEV_GPU_UTIL_RATIO" in day.warnings[-1] and "are DCGM_FI_DEV_BUSY." in day.warnings[-1]
        assert refresh("2026-01-06T00:05") == [] and not any("kube_" in query for query in asked)
        held += [dcgm("k1", 0, [0], start=TEN + 86400)]
        assert refresh("2026-01-07T00:05") == ["2026-01-06"]
        held += GPUS
        monkeypatch.setattr(gaps, "RETENTION", timedelta(0))  # keeps the test's pulls short
        pages["status/runtimeinfo"] = {"storageRetention": "1d or 5GiB"}
        assert refresh("2026-01-08T00:05") == []
        pages["status/runtimeinfo"] = {"storageRetention": "6w"}
        assert refresh("2026-01-08T00:05") == ["2026-01-05"]
    assert len(samples(opened)) == 481


def test_a_refresh_asks_again_for_a_partial_day_and_outlives_the_server(opened, monkeypatch, capsys):
    later = dcgm("gpu01", 0, [5], start=TEN + 86400)
    state = {"gpus": [later], "warnings": ["a store is down"]}

    def refresh():
        return [p.facts["day"] for p in opened.ingest("kubernetes", opened.plan_refresh("kubernetes"))]

    def answer(query, _):
        return gpus_for(query, **state)

    with mock_server(answer) as url:
        monkeypatch.setattr(pulling, "now", lambda: parse_time("2026-01-06T23:00", ""))
        [first, _] = pull(opened, url, until=None)
        assert "may lack samples, because the server warned: a store is down" in first.warnings[0]
        state = {"gpus": [*GPUS, later]}
        monkeypatch.setattr(pulling, "now", lambda: parse_time("2026-01-07T02:00", ""))
        assert refresh() == ["2026-01-05", "2026-01-06"]
        assert len(samples(opened)) == 481
        assert refresh() == []
    assert refresh() == []
    assert f"{url} cannot be reached: Connection refused" in capsys.readouterr().err
    assert "cannot be reached" in load_pulls(opened.home)[0].error


def test_a_bad_day_holds_back_no_later_one_and_is_asked_for_again(opened, monkeypatch):
    days = [dcgm("gpu01", 0, [5], start=TEN + day * 86400) for day in range(3)]
    pull_day, broken = pulling._pull_day, {TEN // 86400 + 1}

    def failing(source, pull, home, server, period, stored):
        if period[0] // 86400 in broken:
            raise GputraceError("a bad block")
        return pull_day(source, pull, home, server, period, stored)

    def refresh():
        return [p.facts["day"] for p in opened.ingest("kubernetes", opened.plan_refresh("kubernetes"))]

    monkeypatch.setattr(pulling, "_pull_day", failing)
    with mock_server(lambda query, _: gpus_for(query, days)) as url:
        monkeypatch.setattr(pulling, "now", lambda: parse_time("2026-01-06T00:05", ""))
        pull(opened, url, until=None)
        monkeypatch.setattr(pulling, "now", lambda: parse_time("2026-01-08T00:05", ""))
        assert (refresh(), load_pulls(opened.home)[0].error) == (["2026-01-07"], "a bad block")
        broken.clear()
        assert (refresh(), load_pulls(opened.home)[0].error) == (["2026-01-06"], None)


def test_a_fetched_day_outlives_the_warehouses_copy_and_is_never_stored_without_its_files(opened):
    with mock_server(lambda query, headers: gpus_for(query)) as url:
        tasks = opened.plan("kubernetes", Request(None, {"prometheus": url, "cluster": "pool", **PERIOD}), print)
    opened.start_copy()
    assert any(opened.home.scratch.rglob("*.parquet"))
    shutil.rmtree(opened.home.scratch)
    with pytest.raises(FileNotFoundError):
        opened.ingest("kubernetes", tasks)
    assert not opened.catalog().partitions
