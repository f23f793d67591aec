"""Draws a chart as SVG and PDF. The only module that imports Matplotlib."""

import math
import re
import warnings
from collections.abc import Iterator
from itertools import cycle, pairwise
from pathlib import Path
from typing import Any

import matplotlib
from matplotlib.axes import Axes
from matplotlib.axis import Axis
from matplotlib.backends.backend_svg import FigureCanvasSVG
from matplotlib.colors import to_rgb
from matplotlib.figure import Figure
from matplotlib.ticker import FuncFormatter, LogLocator, MaxNLocator, NullLocator

from gputrace.findings.charts import Chart
from gputrace.findings.colours import CATEGORY_COLOURS, Style
from gputrace.findings.wording import compact, number
from gputrace.safe_text import printable

WIDTH_IN = 4.6  # readable both in a paper's column and on a phone
LEGEND_CHARACTERS = 68
SIDEWAYS = ("bars", "shares", "boxes", "dots")
STYLE: dict[Any, Any] = {
    "font.size": 9,
    "font.family": "sans-serif",
    "font.sans-serif": ["DejaVu Sans", "Helvetica", "Arial"],
    "text.parse_math": False,  # a name may contain `$`
    "text.usetex": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "gputrace",
    "pdf.fonttype": 42,  # publishers refuse Type 3 fonts
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.edgecolor": "#666666",
    "axes.axisbelow": True,
    "grid.color": "#E8E8E8",
    "xtick.labelsize": 8,
    "ytick.labelsize": 8,
    "legend.fontsize": 8,
    "legend.frameon": False,
    "legend.columnspacing": 1.1,
    "legend.handletextpad": 0.5,
    "legend.borderpad": 0,
}


def save(chart: Chart, stem: Path, styles: dict[str, Style], *, synthetic: bool) -> tuple[int, int]:
    """Write `<stem>.svg` and `<stem>.pdf`; return the size in points."""
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = _figure(chart, [styles.get(name, Style()) for name in chart.series], synthetic)
        figure.savefig(f"{stem}.svg", metadata={"Date": None})
        figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
    return round(figure.get_figwidth() * 72), round(figure.get_figheight() * 72)


def _figure(chart: Chart, styles: list[Style], synthetic: bool) -> Figure:
    categories = list(dict.fromkeys(x for points in chart.series.values() for x, _ in points))
    categories = [x for x in chart.order if x in categories] + [x for x in categories if x not in chart.order]
    is_sideways = chart.kind in SIDEWAYS
    labels = [_label(name) for name in chart.series]
    legend_columns = _legend_columns(labels)
    legend_in = 0.18 * -(-len(labels) // legend_columns) + 0.22 * bool(chart.title)
    body_in = 0.7 + len(categories) * (0.1 + 0.12 * _side_by_side(chart)) if is_sideways else 2.75
    height_in = body_in + legend_in + 0.12 * synthetic
    figure = Figure(figsize=(WIDTH_IN, height_in), dpi=72)
    FigureCanvasSVG(figure)
    axes = figure.add_subplot()
    taken = {chart.colours.get(name) for name in chart.series}
    spare = cycle(colour for colour in CATEGORY_COLOURS if colour not in taken)
    colours = [
        chart.colours.get(name) or style.colour or next(spare) for name, style in zip(chart.series, styles, strict=True)
    ]
    if chart.kind in ("lines", "steps", "points"):
        handles = _draw_lines(axes, chart, colours, styles)
    else:
        handles = {"boxes": _draw_boxes, "dots": _draw_dots}.get(chart.kind, _draw_bars)(
            axes, chart, colours, categories
        )
        (axes.yaxis if is_sideways else axes.xaxis).set_ticks(range(len(categories)), [*map(_label, categories)])
        axes.tick_params(axis="y" if is_sideways else "x", length=0)
    _scale_values(axes, chart)
    if is_sideways:
        axes.set(ylim=(len(categories) - 0.4, -0.6), ylabel=chart.x_label)
        # Set from the right, since long names leave the axes too narrow to centre it under.
        figure.text(0.98, (0.06 + 0.12 * synthetic) / height_in, chart.y_label, ha="right", va="bottom")
    else:
        axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    if chart.kind == "columns":
        axes.set_xlim(-0.55, len(categories) - 0.45)
    title = {"title": _label(chart.title) or None, "title_fontproperties": {"weight": "bold", "size": 9}}
    figure.legend(handles, labels, loc="upper center", ncols=legend_columns, handlelength=1.6, **title)
    if synthetic:
        figure.text(0.005, 0.02 / height_in, "SYNTHETIC DATA", size=7, color="#A32020", va="bottom")
    _fit_margins(figure, axes, legend_in, synthetic)
    return figure


def _fit_margins(figure: Figure, axes: Axes, legend_in: float, synthetic: bool) -> None:
    """Only the left margin needs measuring, which is several times quicker than a layout engine."""
    height_in = figure.get_figheight()
    figure.subplots_adjust(right=0.965, top=1 - (legend_in + 0.14) / height_in)
    figure.subplots_adjust(bottom=(0.45 + 0.12 * synthetic) / height_in)
    labels = axes.yaxis.get_tightbbox()
    figure.subplots_adjust(left=min(0.6, (axes.bbox.x0 - (labels or axes.bbox).x0 + 4) / figure.bbox.width))


def _draw_lines(axes: Axes, chart: Chart, colours: list[str], styles: list[Style]) -> list[Any]:
    handles = []
    for (name, points), colour, style in zip(chart.series.items(), colours, styles, strict=True):
        drawn = list(_broken_at_gaps(points, chart.max_gap))
        # A point between two gaps has no line to show it.
        is_sparse = len(drawn) > len(points) or len(points) <= (12 if chart.kind == "lines" else 1)
        has_markers = chart.kind == "points" or is_sparse
        handles += axes.plot(
            *zip(*drawn, strict=True),
            color=colour,
            linewidth=0 if chart.kind == "points" else chart.widths.get(name, 1.5),
            dashes=style.dashes if len(chart.series) > 1 else (),
            drawstyle="steps-post" if chart.kind == "steps" else "default",
            marker=style.marker if has_markers else "",
            markersize=3.5 if chart.kind == "points" or len(points) <= 12 else 2,
        )
    if chart.log_x:
        axes.set_xscale("log")
    _tick(axes.xaxis, chart.log_x, chart.x_unit)
    low, high = axes.get_xlim()
    if len(ticks := {x: text for x, text in chart.x_ticks.items() if low <= x <= high}) >= (2 if chart.log_x else 1):
        axes.set_xticks(list(ticks), list(ticks.values()))
    return handles


def _broken_at_gaps(points: list[tuple[Any, Any]], max_gap: float) -> Iterator[tuple[float, float]]:
    yield points[0]
    for (before, _), (x, y) in pairwise(points):
        if x - before > max_gap:
            yield x, math.nan
        yield x, y


def _draw_bars(axes: Axes, chart: Chart, colours: list[str], categories: list[Any]) -> list[Any]:
    slots, handles = _side_by_side(chart), []
    stacked = dict.fromkeys(categories, 0.0)
    thickness = 0.78 / slots
    for slot, (points, colour) in enumerate(zip(chart.series.values(), colours, strict=True)):
        places = [categories.index(x) + (slot - (slots - 1) / 2) * thickness * (slots > 1) for x, _ in points]
        values, starts = [float(y) for _, y in points], [stacked[x] for x, _ in points]
        draw = axes.bar if chart.kind == "columns" else axes.barh
        handles.append(draw(places, values, thickness, starts, color=colour))
        for (x, _), place, value in zip(points, places, values, strict=True):
            if chart.kind == "bars":
                axes.annotate(number(value), (value, place), (3, 0), textcoords="offset points", size=7, va="center")
            elif chart.kind == "shares":
                ink = "white" if sum(to_rgb(colour)) < 1.4 else "black"
                if value >= 8:
                    axes.text(stacked[x] + value / 2, place, f"{value:.0f}", size=7, ha="center", va="center", c=ink)
                stacked[x] += value
    axes.set_xmargin(0.16)  # room for the numbers
    return handles


def _draw_dots(axes: Axes, chart: Chart, colours: list[str], categories: list[Any]) -> list[Any]:
    """Each series sits a little lower in its row, so that equal values do not hide each other."""
    handles = []
    for slot, (points, colour, marker) in enumerate(zip(chart.series.values(), colours, cycle("osD^v"))):
        places = [categories.index(x) + 0.6 * ((slot + 0.5) / len(colours) - 0.5) for x, _ in points]
        handles += axes.plot([y for _, y in points], places, marker, color=colour, markersize=4.5, clip_on=False)
    axes.hlines(
        [place + 0.5 for place in range(len(categories) - 1)],
        0,
        1,
        "#E8E8E8",
        linewidth=0.8,
        transform=axes.get_yaxis_transform(),
    )
    return handles


def _draw_boxes(axes: Axes, chart: Chart, colours: list[str], categories: list[Any]) -> list[Any]:
    handles = []
    for points, colour in zip(chart.series.values(), colours, strict=True):
        for x, (low, first, median, third, high) in points:
            place = categories.index(x)
            axes.plot([low, high], [place, place], color="black", linewidth=0.8, zorder=1)
            box = axes.barh(place, third - first, 0.6, first, color=colour)
            axes.plot([median, median], [place - 0.3, place + 0.3], color="black")
        handles.append(box)
    axes.use_sticky_edges = False
    return handles


def _scale_values(axes: Axes, chart: Chart) -> None:
    name = "x" if chart.kind in SIDEWAYS else "y"
    if chart.log_y:
        axes.set(**{f"{name}scale": "log"})
    else:
        top = 100 if chart.kind == "shares" else chart.y_max and chart.y_max * 1.02
        is_all_zero = not any(y for points in chart.series.values() for _, y in points)
        lowest = min(0, *(y for points in chart.series.values() for _, y in points)) if chart.kind == "dots" else 0
        axes.set(**{f"{name}lim": (lowest, top or (1 if is_all_zero else None))})
    _tick(getattr(axes, f"{name}axis"), chart.log_y)
    getattr(axes, f"{name}axis").grid(True)


def _tick(axis: Axis, is_log: bool, unit: str = "") -> None:
    low, high = axis.get_view_interval()
    steps = (1.0,) if is_log and high > 30 * low else (1.0, 2.0, 5.0)
    axis.set_major_locator(LogLocator(subs=steps, numticks=7) if is_log else MaxNLocator(6, steps=[1, 2, 5, 10]))
    axis.set_minor_locator(NullLocator())
    axis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,.7g} {unit}" if unit else compact(value)))


def _side_by_side(chart: Chart) -> int:
    """How many bars share a category."""
    places = [x for points in chart.series.values() for x, _ in points]
    if chart.kind == "dots":
        return 2
    return 1 if chart.kind == "shares" or len(places) == len(set(places)) else len(chart.series)


def _legend_columns(labels: list[str]) -> int:
    for columns in range(len(labels), 1, -1):
        rows = -(-len(labels) // columns)
        if sum(sorted((len(label) + 5 for label in labels), reverse=True)[:columns]) <= LEGEND_CHARACTERS:
            return -(-len(labels) // rows)
    return 1


def _label(value: Any) -> str:
    """Short enough to leave room for the data. The CSV has names in full."""
    text = re.sub(r"([0-9a-f]{6})[0-9a-f]{10,}", "\\1\N{HORIZONTAL ELLIPSIS}", printable(str(value)).replace("\n", " "))
    return text if len(text) <= 32 else f"{text[:20]}\N{HORIZONTAL ELLIPSIS}{text[-11:]}"
