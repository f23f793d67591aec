from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import pytest

from support.browser import chromium_page
from support.homes import rows


@pytest.fixture
def page():
    """A phone-sized page on which any error, dialog or network request fails the test."""
    troubles = []
    with chromium_page(width=375) as opened:
        opened.on("console", lambda message: troubles.append(message.text))
        opened.on("pageerror", troubles.append)
        opened.on("dialog", lambda dialog: (troubles.append(dialog.message), dialog.dismiss()))
        opened.on("requestfailed", lambda request: troubles.append(request.url))
        opened.on("request", lambda request: request.url.startswith("file:") or troubles.append(request.url))
        yield opened
    assert troubles == []


def test_every_page_opens_offline_and_fits_a_phone(demo_home, page):
    paths = sorted((demo_home / "reports").glob("*.html"))
    assert len(paths) == 19
    anchors, links = set(), set()
    for path in paths:
        page.goto(path.as_uri())
        page.evaluate("document.querySelectorAll('details').forEach(details => details.open = true)")
        assert "Synthetic data" in page.inner_text(".synthetic")
        assert page.evaluate("document.documentElement.scrollWidth") == 375, path.name
        assert page.evaluate("[...document.images].every(image => image.naturalWidth > 0)")
        # A chart's smallest text is 8 points, and its width attribute is in points.
        assert page.evaluate("[...document.images].every(i => 8 * i.clientWidth / i.getAttribute('width') >= 10)")
        anchors |= {
            f"{page.url}#{name}" for name in page.evaluate("[...document.querySelectorAll('[id]')].map(e => e.id)")
        }
        links |= set(page.evaluate("[...document.links].map(link => link.href)"))
    broken = [link for link in links - anchors if "#" in link or not Path(url2pathname(urlsplit(link).path)).exists()]
    assert broken == []


@pytest.mark.parametrize("width", [768, 1000, 1280])
def test_the_quality_tables_stay_inside_their_cards(demo_home, page, width):
    page.set_viewport_size({"width": width, "height": 900})
    page.goto((demo_home / "reports/quality.html").as_uri())
    page.evaluate("document.querySelectorAll('main details').forEach(details => details.open = true)")
    spilling = "[...document.querySelectorAll('section')].filter(s => s.scrollWidth > s.clientWidth).map(s => s.id)"
    assert page.evaluate(spilling) == []


def test_markup_in_the_data_is_shown_as_text(small_home, script, page):
    page.goto((small_home / "reports/reclaim.html").as_uri())
    assert script in page.inner_text("#idle-users table")
    assert page.locator("script").count() == 0
    page.goto((small_home / "reports/quality.html").as_uri())
    assert "cluster_gpu_util, line 252" in page.inner_text("#rejects")
    assert script in page.inner_text("#rejects")
    assert script in page.inner_text("#checks")
    assert page.locator("script, .synthetic").count() == 0


def test_the_dictionary_has_every_column_and_who_fills_it(demo_home, page):
    page.goto((demo_home / "reports/dictionary.html").as_uri())
    listed = page.evaluate(
        """Object.fromEntries([...document.querySelectorAll('.entry tbody tr')].map(
            row => [row.closest('.entry').id + '.' + row.cells[0].textContent, row.lastElementChild.textContent]))"""
    )
    columns = "select concat_ws('.', schema_name, table_name, column_name) from duckdb_columns()"
    stored = {name for (name,) in rows(demo_home, f"{columns} where not internal and schema_name != 'meta'")}
    assert stored - listed.keys() == set()
    assert "philly" in listed["marts.hourly_pod_usage.idle_gpu_hours"]
    assert "helios" not in listed["marts.hourly_pod_usage.idle_gpu_hours"]
    unexplained = page.evaluate(
        """[...document.querySelectorAll('#marts tbody tr, #staging tbody tr')]
            .filter(row => !row.cells[2].textContent).map(row => row.cells[0].textContent)"""
    )
    assert unexplained == []
    assert "marts.job_spans" in page.inner_text('[id="marts.jobs"]')


def test_data_docs_show_a_failed_expectation_with_its_values_as_text(small_home):
    text = "".join(path.read_text(encoding="utf-8") for path in (small_home / "data_docs").rglob("*.html"))
    assert "cluster_job_log" in text
    assert "&lt;script&gt;alert(1)" in text
    assert "<script>alert(1)" not in text
