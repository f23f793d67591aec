import csv
import shutil
from datetime import date
from decimal import Decimal

import pytest
from bs4 import BeautifulSoup

from gputrace.reports.period import Period
from gputrace.reports.statement.charges import Charge, Owner
from gputrace.reports.statement.figures import Figures, Use
from gputrace.reports.statement.layout import document
from gputrace.reports.statement.lines import Statement
from gputrace.reports.statement.prices import PriceLine, Prices
from support.browser import chromium_page
from support.campus import EXPORT_COLUMNS, MARKUP, V100
from support.homes import build, cli, rows
from support.sacct import record, write_export

PRICES = "GPU_Model,price_per_gpu_hour,currency\nA100,3,EUR\n*,0.5,EUR\n"


@pytest.fixture
def statement(campus, tmp_path):
    def run(*flags, month="2026-02", prices=PRICES, expect=0):
        (tmp_path / "prices.csv").write_text(prices)
        flags += ("--prices", tmp_path / "prices.csv") * bool(prices) + ("--month", month) * bool(month)
        return cli("statement", "--cluster", "ours", *flags, "--home", campus, expect=expect)

    return run


@pytest.fixture
def lines(statement, tmp_path):
    def read(names, *flags, **options):
        statement("--out", tmp_path / "out.csv", *flags, **options)
        with (tmp_path / "out.csv").open() as file:
            return [[value_of(row[name]) for name in names.split()] for row in csv.DictReader(file)]

    return read


def value_of(text):
    try:
        return round(float(text), 4)
    except ValueError:
        return text or None


def page_of(path):
    return BeautifulSoup(path.read_text(), "html.parser")


def test_a_month_is_priced_by_model_beside_the_month_before(lines):
    names = "account gpu_hours observed_gpu_hours idle_gpu_hours cost idle_cost previous_cost median_wait_s is_partial"
    assert lines(names) == [
        ["physics", 5, 1, 0.5, 12.5, 1.5, 6, 600, "true"],
        [f"'{MARKUP}", 1, None, None, 0.5, None, 0, 0, "true"],
        ["gone", 0, None, None, 0, None, 0.25, None, "true"],
        ["optics", 0, None, None, 0, None, 12.875, None, "true"],
        ["speech", 0, None, None, 0, None, 2, None, "true"],
    ]


def test_a_whole_month_in_utc_equals_the_mart(lines, statement, campus):
    names = "account user_id gpu_model gpu_hours observed_gpu_hours idle_gpu_hours shared_idle_gpu_hours card_hours"
    found = lines(f"{names} cost is_partial", "--by", "account,user,gpu-model", month="2026-01", prices="")
    mart = rows(campus, f"select {names.replace(' ', ', ')} from marts.monthly_usage where month = '2026-01-01'")
    assert sorted(found) == sorted(
        [*(value_of(str(v)) if v is not None else v for v in r), None, "false"] for r in mart
    )
    out = statement(month="2026-01", prices="").out
    assert "This month is only partly" not in out and "give --prices" in out


def test_a_zone_moves_the_months_edges(lines):
    names = "account gpu_hours period_start_utc"
    assert ["physics", 7, "2026-01-31 23:00:00"] in lines(names, "--timezone", "europe/oslo")
    assert ["physics", 1, "2026-02-01 08:00:00"] in lines(names, "--timezone", "America/Los_Angeles")


def test_readings_go_to_their_own_side_of_an_edge_inside_an_hour(lines):
    names = "user_id gpu_hours observed_gpu_hours idle_gpu_hours shared_idle_gpu_hours"
    flags = ("--by", "user", "--timezone", "Asia/Kolkata", "--since", "2026-01-05T15:40", "--until", "2026-01-05T16:45")
    bo, _, cy = lines(names, *flags, month=None)
    # From 10:10 to 11:15 UTC. The job 40 has two GPUs, and 43 waits for a quarter of an hour.
    assert bo == ["bo", 3, 3, round((50 + 65) / 60, 4), None]
    assert cy == ["cy", round(65 / 60, 4), None, None, round(55 / 60, 4)]


def test_a_span_is_split_where_its_price_changes(lines):
    prices = "gpu_model,qos,valid_from,price\n*,,,1\na100,,,2\na100,,2026-02-01 00:15,4\n*,high,,10\n"
    found = lines("qos gpu_model cost idle_cost", "--by", "qos,gpu-model", "--account", "physics", prices=prices)
    assert found == [[None, "a100", 0.5 * 2 + 3.5 * 4, 0.5 * 2], ["high", "v100", 10, None]]


def test_the_site_file_gives_the_zone_and_prices_and_a_flag_overrides_them(lines, statement, campus):
    (campus / "rates.csv").write_text("gpu_model,price\n*,100\n")
    (campus / "site.yml").write_text("clusters:\n  OURS: {timezone: Europe/Oslo, prices: rates.csv}\n  uors:\n")
    assert lines("gpu_hours cost", prices="")[0] == [7, 700]
    assert lines("gpu_hours cost", "--timezone", "UTC")[0] == [5, 12.5]
    assert "site.yml names the cluster 'uors'" in statement().err


def test_the_page_stands_alone_says_what_is_missing_and_adds_up(statement, tmp_path):
    prices = "gpu_model,valid_from,price,currency\n*,,0.333,EUR\na100,2026-02-01 00:07,1.111,EUR\nh100,,9,EUR\n"
    assert "line 4 (h100) matches nothing" in statement("--out", tmp_path / "out.html", prices=prices).err
    page = page_of(tmp_path / "out.html")
    assert not page.select("script, b, [src], a") and page.link["href"] == "data:,"
    assert "The logs cover 59 of its 672 hours" in page.text and "1 GPU job had not ended" in page.text
    assert "leaves out 1 job still in the queue" in page.text and "Cost (EUR)" in page.text

    def numbers(kind):
        return [[Decimal(cell.text or 0) for cell in row.select("td")[1:]] for row in page.table.select(f"tr.{kind}")]

    assert len(numbers("item")) == 4 and all(round(hours * price, 2) == cost for hours, price, cost in numbers("item"))
    [(hours, _, total)] = numbers("total")
    for kind in ("item", "heading"):
        assert (sum(row[0] for row in numbers(kind)), sum(row[2] for row in numbers(kind))) == (hours, total)
    assert f"Total: {total} EUR" in page.text


def test_hours_billed_outside_the_covered_ones_are_stated(statement):
    out = statement("--since", "2025-12-31T12:00", "--until", "2026-01-01T06:30", month=None).out
    assert "The logs cover 6.5 of its 18.5 hours: 2026-01-01 00:00 to 2026-01-01 06:30." in out
    assert "Of the 2.50 GPU-hours held, 0.50 lie in those hours. The other 2.00 are" in out


def test_an_unknown_share_has_no_cost_and_the_total_says_so():
    period, line = Period.of_month(date(2026, 3, 1), "UTC"), PriceLine(2)
    owner = Owner("lab", "ada", None, None, "a100")
    use = Use(period, [Charge(owner, line, 3, 3), Charge(owner, line, 0, None)], [(period.since, period.until)])
    made = Statement(Figures("slurm", "ours", use, Prices((line,)), period.until), ["account"])
    shown = document(made)
    assert made.numbers(made.total)["cost"] is None and "share of it is unknown" in shown.cautions[0]
    assert shown.lead.startswith("Total: 6.00, without") and shown.tables[0].rows[-1].cells[-1] == "6.00 + n/a"


def test_each_account_gets_a_page_with_nothing_of_the_others(statement, tmp_path):
    statement("--out", tmp_path / "january", "--by", "user", month="2026-01")
    pages = {path.stem: path.read_text() for path in (tmp_path / "january").iterdir()}
    assert pages.keys() == {"gone", "physics", "optics", "speech"}
    for account, text in pages.items():
        assert [name for name in pages if name in text] == [account]
    assert ">bo<" in pages["optics"] and ">bo<" not in pages["speech"] and "Total: 12.88 EUR" in pages["optics"]
    statement("--out", tmp_path / "february")
    assert {path.name for path in (tmp_path / "february").iterdir()} == {"physics.html", "%3D%3Cb%3Ex%3C%2Fb%3E.html"}


@pytest.mark.slow
def test_the_cost_is_in_view_on_a_phone(statement, tmp_path):
    statement("--out", tmp_path / "out.html", "--by", "account,user", prices="gpu_model,price\n*,123456.789\n")
    with chromium_page(360, 640) as page:
        page.goto((tmp_path / "out.html").as_uri())
        assert page.evaluate("document.documentElement.scrollWidth") == 360
        assert page.evaluate("document.querySelector('table').getBoundingClientRect().right") <= 360


@pytest.mark.parametrize(
    ("flags", "options", "message"),
    [
        ((), {"prices": "gpu_model,price\na100,3\n"}, "no price for v100"),
        ((), {"prices": "gpu_model,price,valid_from\n*,3,2026-02-02\n"}, "no price for a100"),
        ((), {"month": "2025-06"}, "It has GPU time from 2025-12 to 2026-02"),
        (("--account", "fysics"), {}, "account 'fysics'"),
    ],
)
def test_what_cannot_be_billed_is_refused(statement, flags, options, message):
    assert message in statement(*flags, expect=1, **options).err


@pytest.mark.parametrize(
    ("flags", "message"),
    [
        (("--cluster", "theirs"), "Its clusters: ours"),
        (("--out", "bill.pdf"), ".csv, .html or .txt"),
        (("--by", "account,colour"), "not 'colour'"),
        (("--since", "2026-01-01", "--until", "2026-01-09"), "either --month"),
        (("--close", "--account", "physics"), "whole month"),
        (("--timezone", "Mars/Olympus"), "zone's name"),
    ],
)
def test_wrong_usage_is_refused(statement, flags, message):
    assert message in statement(*flags, expect=2).err


def test_a_closed_month_keeps_its_prices_and_zone_and_its_neighbour_meets_it(statement, lines, campus):
    open_lines = lines(
        "account user_id gpu_hours cost", "--by", "account,user", "--timezone", "Europe/Oslo", month="2026-01"
    )
    assert "partly covered" in statement("--close", "--timezone", "Europe/Oslo", month="2026-01").err
    assert lines("account user_id gpu_hours cost", "--by", "account,user", month="2026-01", prices="") == open_lines
    assert lines("gpu_hours adjustment_gpu_hours adjustment_cost")[0] == [7, 0, 0]
    assert "closed in another zone" in statement().out
    [file] = campus.glob("lake/*/*/2026-01.json")
    file.write_text(file.read_text()[:-9])
    assert "Restore it from a backup" in statement(expect=1).err


@pytest.mark.slow
def test_a_change_is_billed_once_in_the_next_open_month_also_after_a_restore(statement, lines, campus, tmp_path):
    def load(name, *jobs):
        build(campus, "slurm", write_export(tmp_path / name, *jobs, columns=EXPORT_COLUMNS), cluster="ours")

    def adjustments(month):
        found = lines(
            "account adjustment_gpu_hours adjustment_cost", month=month, prices="gpu_model,price,currency\n*,99,EUR\n"
        )
        return sorted(line for line in found if line[1])

    assert "partly covered" not in statement("--close", month="2026-01").err
    closed = statement(month="2026-01").out
    moved = record(
        1, "COMPLETED", "22:00", "22:00", "2026-01-01T00:30:00", "2025-12-31", Account="found", AllocTRES=V100
    )
    load("late.txt", record(50, day="2026-01-09", Account="late", AllocTRES=V100), moved, record(51, day="2026-03-02"))
    assert adjustments("2026-02") == [["found", 0.5, 0.25], ["gone", -0.5, -0.25], ["late", 1, 0.5]]
    assert adjustments("2026-03") == [] and statement(month="2026-01").out == closed
    assert "--inventory" in statement(month="2026-03", expect=1).err
    assert "same currency" in statement(prices="gpu_model,price,currency\n*,1,USD\n", expect=1).err
    assert "needs --prices" in statement("--close", prices="", expect=2).err
    assert "Total: 13.50 EUR (13.00 for this month and 0.50 in adjustments)" in statement("--close").out

    for path in set(campus.iterdir()) - {campus / "lake"}:
        shutil.rmtree(path) if path.is_dir() else path.unlink()
    load("later.txt", record(52, day="2026-01-10", Account="late", AllocTRES=V100))
    assert adjustments("2026-03") == [["late", 1, 0.5]]
    assert len(adjustments("2026-02")) == 3


@pytest.mark.slow
@pytest.mark.usefixtures("without_dagster")
def test_what_a_closed_month_had_no_price_for_keeps_the_price_that_it_was_billed_at(statement, lines, campus, tmp_path):
    def prices(h100):
        return f"gpu_model,qos,price\na100,,3\nv100,,1\nv100,high,7\nh100,,{h100}\n"

    statement("--close", month="2026-01", prices="gpu_model,price\na100,3\nv100,1\n")
    late = [record(50, day="2026-01-09", AllocTRES="gres/gpu:h100=1"), record(51, day="2026-03-02", AllocTRES=V100)]
    build(campus, "slurm", write_export(tmp_path / "late.txt", *late), cluster="ours")
    assert lines("cost adjustment_cost", prices=prices(4))[0] == [19, 4]
    cli("remove", "slurm", "--user", "high", "--yes", "--home", campus)  # a QOS that is named after its user
    assert lines("cost adjustment_cost", "--close", prices=prices(4))[0] == [19, 4]
    assert {line[0] for line in lines("adjustment_cost", month="2026-03", prices=prices(9))} == {0}
