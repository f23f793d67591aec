import csv

import pytest
from bs4 import BeautifulSoup

from support.homes import cli
from support.sacct import COLUMNS, load_all, record, waiting, write_export, write_log

A100, V100 = "gres/gpu:a100=2,gres/gpu=2", "gres/gpu:v100=1,gres/gpu=1"
JOBS = [
    record(1, "COMPLETED", "00:00", "00:00", "00:30", "2026-01-01", Account="gone", AllocTRES=V100),
    record(2, "COMPLETED", "23:00", "23:00", "2026-02-01T02:00:00", "2026-01-31", AllocTRES=A100),
    record(3, "FAILED", "06:00", day="2026-02-02", Eligible="2026-02-02T09:50:00", AllocTRES=V100),
    record(4, "RUNNING", end="Unknown", day="2026-02-03", Account="=<b>x</b>", AllocTRES=V100),
    waiting(5, day="2026-02-03"),
    # A week with no event would not be covered.
    *(record(10 + day, day=f"2026-01-{day:02}", AllocTRES="cpu=1") for day in (6, 11, 16, 21, 26)),
]


@pytest.fixture(scope="module")
def home(built_once):
    def make(folder):
        samples = ((f"00:{minute:02}:00", gpu, minute // 15) for minute in range(30) for gpu in (0, 1))
        logs = write_log(folder / "logs/2-gpu01.csv", *samples, day="2026/02/01").parent
        export = write_export(folder / "sacct.txt", *JOBS, columns=f"{COLUMNS}|Eligible")
        load_all(folder / "home", (export, {"cluster": "ours", "gpu_logs": logs}))

    return built_once("statement", make) / "home"


@pytest.fixture
def statement(home, tmp_path):
    def run(*flags, month="2026-02", prices="GPU_Model,price_per_gpu_hour,currency\nA100,3,EUR\n*,0.5,EUR\n", expect=0):
        (tmp_path / "prices.csv").write_text(prices)
        priced = ["--prices", tmp_path / "prices.csv"] * bool(prices)
        return cli("statement", "--cluster", "ours", "--month", month, *priced, *flags, "--home", home, expect=expect)

    return run


def lines(statement, tmp_path, names, *flags, **options):
    statement("--out", tmp_path / "out.csv", *flags, **options)
    with (tmp_path / "out.csv").open() as file:
        return [[row[name] for name in names.split()] for row in csv.DictReader(file)]


def test_a_month_is_priced_by_model_beside_the_month_before(statement, tmp_path):
    names = "account gpu_hours observed_gpu_hours idle_gpu_hours cost idle_cost previous_cost median_wait_s is_partial"
    assert lines(statement, tmp_path, names) == [
        ["physics", "5.0", "1.0", "0.5", "12.5", "1.5", "6.0", "600.0", "true"],
        ["'=<b>x</b>", "1.0", "", "", "0.5", "", "0.0", "0.0", "true"],
        ["gone", "0.0", "", "", "0.0", "", "0.25", "", "true"],
    ]


def test_a_whole_month_with_nothing_before_it_and_no_prices(statement, tmp_path):
    names = "gpu_model gpu_hours cost previous_gpu_hours is_partial"
    found = lines(statement, tmp_path, names, "--by", "gpu-model", month="2026-01", prices="")
    assert found == [["a100", "2.0", "", "", "false"], ["v100", "0.5", "", "", "false"]]
    assert "partly" not in statement(month="2026-01").out


def test_the_page_stands_alone_and_says_what_is_missing(statement, tmp_path):
    statement("--out", tmp_path / "out.html")
    page = BeautifulSoup((tmp_path / "out.html").read_text(), "html.parser")
    assert not page.select("script, b, [src], a") and page.link["href"] == "data:,"
    assert "The logs cover 59 of its 672 hours" in page.text and "1 GPU job had not ended" in page.text
    assert "leaves out 1 job still in the queue" in page.text and "Cost (EUR)" in page.text
    assert [cell.text for cell in page.select("table")[2].select("td")] == [
        "2",
        "ada",
        "physics",
        "4.0",
        "1.0",
        "0.5",
        "50%",
    ]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"prices": "gpu_model,price\na100,3\n"}, "no price for v100"),
        ({"prices": "gpu_model,price\n*,free\n"}, "prices.csv, line 2"),
        ({"prices": "gpu_model,price\n*,-1\n"}, "0 or more"),
        ({"prices": "gpu_model,price\n*,1\n*,2\n"}, "line 3: * already has another price"),
        ({"month": "2025-06"}, "It has GPU time from 2026-01 to 2026-02"),
    ],
)
def test_what_cannot_be_billed_is_refused(statement, options, message):
    assert message in statement(expect=1, **options).err


def test_wrong_usage_is_refused(statement):
    assert "Its clusters: ours" in statement("--cluster", "theirs", expect=2).err
    assert ".csv, .html or .txt" in statement("--out", "bill.pdf", expect=2).err
