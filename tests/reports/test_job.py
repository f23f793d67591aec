import shutil

import pytest
from bs4 import BeautifulSoup

from gputrace.sources import source_names
from support.homes import cli, rows


def job(home, *words, expect=0):
    return cli("job", *words, "--home", home, expect=expect)


def flat(outcome):
    return " ".join(outcome.out.split())


def test_the_terminal_shows_each_gpu_over_time(campus_home):
    shown = job(campus_home, 40)
    for part in (
        "User bo Account optics",
        "4 held, 3.5 measured, 2.5 idle",
        "0.3 kWh measured, of which 0.05 while idle",
        "2026-01-05 10:00 gpu02 before any work 60 min",
        "gpu02 GPU 0: 40% used, idle 60 min of 2.0 h (longest 60 min), up to 8 GiB, 0.3 kWh",
    ):
        assert part in flat(shown)
    assert f"utilisation |{'·' * 30}{'▇' * 30}|\n  memory      |{'▁' * 30}{'█' * 30}|" in shown.out
    assert f"utilisation |{'·' * 45}{' ' * 15}|" in shown.out
    assert job(campus_home, "39_1").out == shown.out


def test_attempts_have_their_own_waits_and_charts_in_the_zone(campus_home):
    shown = flat(job(campus_home, 43, "--timezone", "Europe/Oslo"))
    assert "1. node_failed from 2026-01-05 11:00 to 2026-01-05 11:30 on gpu04 0 s 30 min 1" in shown
    assert "2. completed from 2026-01-05 11:45 to 2026-01-05 13:00 on gpu04 15 min 75 min 1" in shown
    assert "in attempt 1" in shown and "in attempt 2" in shown


@pytest.mark.parametrize(
    ("job_id", "verdict"),
    [(1, "idle time is unknown"), (5, "has not started"), (16, "held no GPU"), (42, "all idle for 1.67 GPU-hours")],
)
def test_a_job_with_no_readings_of_its_own_says_why(campus_home, job_id, verdict):
    assert verdict in job(campus_home, job_id).out


def test_an_id_of_several_jobs_lists_them_and_an_unknown_one_fails(campus_home, tmp_path):
    keys = [key for (key,) in rows(campus_home, "select job_key from marts.jobs where job_id = '41' order by user_id")]
    assert len(keys) == 2 and all(str(key) in job(campus_home, 41).out for key in keys)
    assert "User cy" in flat(job(campus_home, 41, "--key", keys[1]))
    job(campus_home, 41, "--out", tmp_path / "job.html", expect=2)
    assert "no job \"9' or ''='\"" in job(campus_home, "9' or ''='", expect=1).err
    job(campus_home, 40, "--cluster", "theirs", expect=1)


def test_the_page_has_charts_and_keeps_names_as_text(campus_home, tmp_path):
    job(campus_home, 40, "--out", tmp_path / "40.html")
    job(campus_home, 4, "--out", tmp_path / "4.html")
    charted, odd = (BeautifulSoup((tmp_path / f"{name}.html").read_text(), "html.parser") for name in (40, 4))
    utilisation, idle, _, second_gpu, _ = charted.select("svg")
    assert utilisation.select("path")[1]["d"] == "M0 100V100h60V100zM60 100V20h60V100z"
    assert idle.path["d"] == "M0 100V0h60V100z"
    assert second_gpu.path["d"] == "M0 100V0h90V100z"  # the measured part
    assert "=<b>x</b>" in odd.text and not odd.select("script, b, [src], a")


def test_without_the_lake_only_the_charts_are_missing(campus):
    shutil.rmtree(campus / "lake")
    shown = flat(job(campus, 40))
    assert "the lake cannot be read" in shown and "2.5 idle" in shown


@pytest.mark.parametrize("source", source_names())
def test_every_source_has_its_jobs_shown(demo_home, tmp_path, source):
    [(job_id, key, measured, period_s)] = rows(
        demo_home,
        "select job_id, job_key, sum(observed_gpu_hours), max(sample_period_s) from marts.jobs"
        " left join marts.idle_fractions using (source, job_id, job_key) where source = ? and gpus > 0"
        " group by all order by 3 desc nulls last, 2 limit 1",
        source,
    )
    shown = job(demo_home, job_id, "--key", key).out
    assert "SYNTHETIC" in shown and ("were idle for" in shown) == bool(measured)
    assert ("utilisation |" in shown) == bool(period_s)
    job(demo_home, job_id, "--key", key, "--out", tmp_path / "job.html")
    assert ("<svg" in (tmp_path / "job.html").read_text()) == bool(period_s)
