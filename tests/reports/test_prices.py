from datetime import datetime
from decimal import Decimal

import pytest
from hypothesis import given
from hypothesis import strategies as st

from gputrace.errors import GputraceError
from gputrace.reports.statement.amounts import amounts_of
from gputrace.reports.statement.charges import Charge, Owner
from gputrace.reports.statement.lines import percentile
from gputrace.reports.statement.prices import PriceLine, read_prices

HEADER = "gpu_model,partition,qos,valid_from,price_per_gpu_hour\n"
MARCH = datetime(2026, 3, 20)


@pytest.fixture
def prices(tmp_path):
    def read(text, zone="UTC"):
        (tmp_path / "prices.csv").write_text(text)
        return read_prices(tmp_path / "prices.csv", zone)

    return read


def price_of(prices, model, partition="gpu", qos="normal", at=MARCH):
    line = prices.line_for(model, partition, qos, at)
    return line and line.price


@pytest.mark.parametrize(
    ("model", "price"),
    [("NVIDIA A100-SXM4-80GB", 4), ("a100_80", 3), ("A100", 3), ("a1000", 1), ("NVIDIA A100 1g.10gb", 0.5)],
)
def test_a_model_matches_by_whole_words(prices, model, price):
    listed = prices("gpu_model,price_per_gpu_hour\n*,1\na100,3\n80GB a100,4\n1g.10gb,0.5\n")
    assert price_of(listed, model) == price


@pytest.mark.parametrize(
    ("winner", "loser"),
    [
        ("1g.10gb,,,", "nvidia a100,gpu,normal,2026-03-01"),
        (",gpu,normal,", "nvidia a100,,,2026-03-01"),
        ("nvidia a100,,,", "a100,,,2026-03-01"),
        ("a100,,,", "*,GPU,*,2026-03-01"),
        ("a100,,,2026-03-20", "a100,,,2026-03-01"),
        ("a100,,,*", "a100,,,2026-03-21"),
        ("*,,,", "a100,other,,"),
    ],
)
def test_which_line_wins_whatever_their_order(prices, winner, loser):
    for lines in (f"{winner},7\n{loser},1\n", f"{loser},1\n{winner},7\n"):
        assert price_of(prices(HEADER + lines), "NVIDIA A100 1g.10gb") == 7


def test_a_tie_is_refused(prices):
    with pytest.raises(GputraceError, match="lines 2 and 3"):
        price_of(prices(f"{HEADER}a100,gpu,,,1\na100,,normal,,2\n"), "a100")


@pytest.mark.parametrize(
    ("lines", "price"),
    [("*,,,,1", 1), ("*,,,,1\na100,,,,3", None), ("*,,,,1\na100,,,,3\nUnknown,,,,2", 2), ("*,,,,1\nunknown,x,,,2", 1)],
)
def test_an_unknown_model_needs_its_own_line_once_a_model_is_named(prices, lines, price):
    assert price_of(prices(f"{HEADER}{lines}\n"), None) == price


def test_valid_from_is_in_the_zone_unless_it_states_an_offset(prices):
    listed = prices(f"{HEADER}a,,,2026-07-01,1\nb,,,2026-07-01T00:00Z,1\nc,,,15/01/2026,1\n", "Europe/Oslo")
    assert [str(line.valid_from) for line in listed.lines] == [
        "2026-06-30 22:00:00",
        "2026-07-01 00:00:00",
        "2026-01-14 23:00:00",
    ]


def test_a_file_from_a_european_spreadsheet(prices):
    listed = prices("\ufeffGPU model;Price per GPU hour;Currency;\r\nA100;1,80;EUR;\r\n;;;\r\n")
    assert (price_of(listed, "a100"), listed.currency) == (1.8, "EUR")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("gpu_model,price,currency\na100,1,80\n", "line 2: '80' is no currency"),
        ("gpu_model,price\na100,1,80\n", "line 2: the row has 3 fields"),
        ("gpu_model,price,\na100,1,80\n", "line 2: the row has a value in a column with no name"),
        ("gpu_model,price,discount\n*,1,10\n", "the column 'discount'"),
        ("gpu_model,price,rate\n*,1,10\n", "the column 'price'"),
        ("gpu_model,price\n*,free\n", "line 2"),
        ("gpu_model,price\n*,-1\n", "0 or more"),
        ("gpu_model,price\n-,1\n", "no letter or digit"),
        ("gpu_model,price\na100 80,1\n80_A100,2\n", "line 3: 80_A100 already has another price"),
        ("gpu_model,price,currency\na,1,EUR\nb,1,USD\n", "'EUR' and 'USD'"),
        ("gpu_model,price,valid_from\n*,1,03/04/2026\n", "day or the month first"),
        ("gpu_model,price,valid_from\n*,1,soon\n", "'soon' is not a date"),
        ("gpu_model,price\n", "has no price"),
        ("gpu_model,price\n" + "a,1\n" * 60_000, "larger than the limit"),
    ],
    ids=lambda value: value[-30:],
)
def test_a_file_that_could_bill_wrongly_is_refused(prices, text, message):
    with pytest.raises(GputraceError, match=message):
        prices(text)


def test_a_slice_is_billed_as_its_part_of_a_card_unless_the_line_names_its_profile():
    owner = Owner("lab", "ada", "gpu", None, "1g.10gb")
    assert Charge(owner, PriceLine(0.7), 7, 1).cost == 0.7
    assert Charge(owner, PriceLine(0.5, "1g.10gb"), 7, 1).cost == 3.5
    assert Charge(owner, PriceLine(0.7), 7, None).cost is None


@given(st.floats(0.001, 1e7), st.decimals(0, 100, places=4))
def test_a_printed_cost_is_its_printed_hours_times_its_price(hours, price):
    [amount] = amounts_of([Charge(Owner("lab", "ada", None, None, "a100"), PriceLine(float(price)), hours, hours)])
    assert abs(amount.cost - amount.hours * price) <= Decimal("0.005")
    assert float(amount.cost) == pytest.approx(hours * float(price), abs=0.0101)


@given(st.lists(st.integers(0, 1000), min_size=1).map(sorted), st.sampled_from([50, 90]))
def test_a_percentile_is_the_shortest_wait_that_enough_jobs_kept_within(waits, percent):
    enough = [wait for wait in waits if 100 * sum(other <= wait for other in waits) >= percent * len(waits)]
    assert percentile(waits, percent) == enough[0]
