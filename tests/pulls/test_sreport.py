"""How a difference from sreport is judged. test_real_slurm.py compares with the real one."""

from datetime import date

import pytest

from gputrace.errors import GputraceError
from gputrace.sources.slurm.sreport import parse_report
from gputrace.studies.sreport import Line

REPORT = """Usage reported in TRES Minutes
Cluster|Account|Login|Proper Name|TRES Name|Used
c|science|||gres/gpu|9
c|science|ada|Ada | L|gres/gpu|2
c|physics|||gres/gpu|7
c|physics|ada||gres/gpu|3
c|physics|bob||gres/gpu|4
c|physics|bob||gres/gpu:a100|4
"""


def test_an_account_has_its_own_users_time_and_not_that_of_the_accounts_below_it():
    assert parse_report(REPORT) == {"science": (120, 30), "physics": (420, 60)}
    with pytest.raises(GputraceError, match="no table of accounts: No valid TRES"):
        parse_report("No valid TRES given")


@pytest.mark.parametrize(
    ("slurms", "more", "reason"),
    [
        (150, {}, None),
        (50, {"unfinished_later": 60}, None),
        (150, {"unfinished_later": 60}, "ran on"),
        (170, {"unfinished_later": 60}, None),
        (600, {"runaways_later": 500, "runaways_held": 40}, "beyond their time limit"),
        (300, {"runaways_later": 500, "runaways_held": 40}, None),
        (60, {"runaways_later": 500, "runaways_held": 40}, "after their fix"),
    ],
)
def test_a_difference_is_explained_only_if_it_has_the_size_of_its_cause(slurms, more, reason):
    line = Line("c", date(2026, 1, 1), "physics", ours=100, slurms=slurms, **more)
    assert not line.matches
    assert reason in line.explanation if reason else line.explanation is None
