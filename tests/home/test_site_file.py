import json

import pytest

from gputrace.errors import GputraceError
from gputrace.home.layout import Home
from gputrace.home.site_file import ClusterChoices, MailChoices, Site, read_site
from gputrace.reports.site import STAMP, lasting_price


def read(folder, text, encoding="utf-8"):
    (folder / "site.yml").write_text(text, encoding)
    return read_site(Home(folder))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_every_setting(tmp_path, encoding):
    text = (
        "clusters:\r\n  No:\r\n    timezone: europe/oslo\r\n    prices: p.csv\r\n    stale_after_hours: 48\r\n"
        "report:\r\n  price: 0\r\nmail:\r\n  server: relay\r\n  domain: example.org\r\n  from: hpc@example.org\r\n"
    )
    assert read(tmp_path, text, encoding) == Site(
        {"no": ClusterChoices("Europe/Oslo", tmp_path / "p.csv", 48)},
        0,
        MailChoices(("relay", 25), "example.org", "hpc@example.org"),
    )


@pytest.mark.parametrize("text", ["", "# nothing yet\n", "clusters:\nmail:\n"])
def test_an_empty_file_chooses_nothing(tmp_path, text):
    assert read(tmp_path, text) == Site()


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("clusters:\n  a:\n    timezon: UTC\n", "line 3: there is no setting 'timezon' here, only timezone"),
        ("clusters:\n  a:\n    timezone: Oslo\n", "line 3: timezone takes a zone's name"),
        ("clusters:\n  a: {}\n  A: {}\n", "line 3: 'A' is given twice"),
        ("clusters: [a]\n", "line 1: lines of the form"),
        ("report:\n  price: 1,80\n", "line 2: price takes a number"),
        ("report:\n  price:\n", "price needs one value"),
        ("mail:\n  server: relay:99999\n", "takes a host"),
        ('mail:\n  from: "a@b\\nBcc: c@d"\n', "takes one address"),
        ("mail:\n\tserver: x\n", "line 2"),
        ("\0", "not plain text"),
        ("[" * 5000, "nested too deeply"),
        ("#" * 200_000, "larger than the limit"),
    ],
    ids=lambda value: repr(value[:20]),
)
def test_a_mistake_is_refused_with_its_place(tmp_path, text, message):
    with pytest.raises(GputraceError, match=message) as refusal:
        read(tmp_path, text)
    assert "site.yml" in str(refusal.value) and refusal.value.exit_status == 1


def test_an_automatic_report_has_the_sites_price_or_else_the_last_one(tmp_path):
    home = Home(tmp_path)
    assert lasting_price(home) == 2
    home.reports.mkdir()
    (home.reports / STAMP).write_text(json.dumps({"contents": {"price": 5}}))
    assert lasting_price(home) == 5
    read(tmp_path, "report: {price: 3.5}")
    assert lasting_price(home) == 3.5
