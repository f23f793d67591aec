import pytest
from matplotlib.font_manager import fontManager

from gputrace.findings.charts import Chart
from gputrace.reports import drawing
from gputrace.reports.fonts import LATIN_FONT, add_latin_font


@pytest.mark.parametrize(("name", "needs_whole_font"), [("Zoë\u2019s", False), ("Ελλάδα", True)])
def test_a_pdf_takes_from_the_whole_font_only_what_the_small_one_lacks(tmp_path, name, needs_whole_font):
    chart = Chart("bars", {"jobs": [(name, 3)]}, "User", "Jobs", title="Jobs")
    drawing.save(chart, tmp_path / "chart", {}, note="", bold=[])
    pdf = (tmp_path / "chart.pdf").read_bytes()
    assert b"+ChartLatin" in pdf and b"LastResort" not in pdf
    assert (b"+DejaVuSans" in pdf) == needs_whole_font


def test_the_small_font_has_the_usual_weights_and_no_other_name():
    folder = add_latin_font().name
    added = {(font.name, font.weight) for font in fontManager.ttflist if font.fname.startswith(folder)}
    assert added == {(LATIN_FONT, 400), (LATIN_FONT, 700)}
