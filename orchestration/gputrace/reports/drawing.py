"""Draws a chart as SVG and PDF."""

import math
import re
import warnings
from collections.abc import Collection, Iterator
from dataclasses import replace
from itertools import cycle, pairwise
from pathlib import Path
from textwrap import wrap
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
from gputrace.reports.fonts import LATIN_FONT, add_latin_font
from gputrace.safe_text import printable

WIDTH_IN = 3.7  # a paper's column. On a phone, text of 8 points is then about 11 pixels high
LEGEND_CHARACTERS, LABEL_CHARACTERS, NOTE_CHARACTERS = 56, 26, 58
LINE_IN = 0.14
SIDEWAYS = ("bars", "shares", "boxes", "dots", "ranges")
STYLE: dict[Any, Any] = {
    "font.size": 8.5,
    "font.family": [LATIN_FONT, "sans-serif"],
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


def save(chart: Chart, stem: Path, styles: dict[str, Style], *, note: str, bold: Collection[str]) -> tuple[int, int]:
    """Write `<stem>.svg` and `<stem>.pdf`; return the size in points. The lines of the `bold` series stand out."""
    if bold := [name for name in chart.series if name in bold]:
        chart = replace(chart, widths={name: 2.8 if name in bold else 1.0 for name in chart.series})
    add_latin_font()
    with matplotlib.rc_context(STYLE), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure = _figure(chart, [styles.get(name, Style()) for name in chart.series], wrap(note, NOTE_CHARACTERS), bold)
        figure.savefig(f"{stem}.svg", metadata={"Date": None})
        figure.savefig(f"{stem}.pdf", metadata={"CreationDate": None})
    return round(figure.get_figwidth() * 72), round(figure.get_figheight() * 72)


def _figure(chart: Chart, styles: list[Style], note: list[str], bold: Collection[str]) -> Figure:
    categories = list(dict.fromkeys(x for points in chart.series.values() for x, _ in points))
    categories = [x for x in chart.order if x in categories] + [x for x in categories if x not in chart.order]
    is_sideways, note_in = chart.kind in SIDEWAYS, LINE_IN * len(note)
    labels = [_label(name) for name in chart.series]
    legend_columns = _legend_columns(labels)
    legend_in = 0.17 * -(-len(labels) // legend_columns) + 0.22 * bool(chart.title)
    body_in = 0.7 + len(categories) * (0.1 + 0.12 * _side_by_side(chart)) if is_sideways else 2.7
    if chart.kind == "grid":
        legend_in, body_in = 0.15, 0.75 + 0.24 * len(labels)
    height_in = body_in + legend_in + note_in
    figure = Figure(figsize=(WIDTH_IN, height_in), dpi=72)
    FigureCanvasSVG(figure)
    axes = figure.add_subplot()
    figure.text(0.005, 0.02 / height_in, "\n".join(note), size=8, color="#A32020", va="bottom")
    if chart.kind == "grid":
        _draw_grid(axes, chart, categories)
        figure.text(0.5, 1 - 0.05 / height_in, chart.y_label, ha="center", va="top", weight="bold")
        figure.text(0.98, (0.04 + note_in) / height_in, chart.x_label, ha="right", va="bottom")
        _fit_margins(figure, axes, legend_in, note_in + 0.12)
        return figure
    taken = {chart.colours.get(name) for name in chart.series}
    spare = cycle(colour for colour in CATEGORY_COLOURS if colour not in taken)
    colours = [
        chart.colours.get(name) or style.colour or next(spare) for name, style in zip(chart.series, styles, strict=True)
    ]
    if chart.kind in ("lines", "steps", "points"):
        handles = _draw_lines(axes, chart, colours, styles, bold)
    else:
        draw = {"boxes": _draw_boxes, "dots": _draw_dots, "ranges": _draw_ranges}.get(chart.kind, _draw_bars)
        handles = draw(axes, chart, colours, categories)
        (axes.yaxis if is_sideways else axes.xaxis).set_ticks(range(len(categories)), [*map(_label, categories)])
        axes.tick_params(axis="y" if is_sideways else "x", length=0)
    _scale_values(axes, chart)
    if is_sideways:
        axes.set(ylim=(len(categories) - 0.4, -0.6), ylabel=chart.x_label)
        # Set from the right, since long names leave the axes too narrow to centre it under.
        figure.text(0.98, (0.06 + note_in) / height_in, chart.y_label, ha="right", va="bottom")
    else:
        axes.set(xlabel=chart.x_label, ylabel=chart.y_label)
    if chart.kind == "columns":
        axes.set_xticks(range(len(categories)), [_label(x).replace(" ", "\n", len(categories) > 4) for x in categories])
        axes.set_xlim(-0.55, len(categories) - 0.45)
    title = {"title": _label(chart.title) or None, "title_fontproperties": {"weight": "bold", "size": 9}}
    figure.legend(handles, labels, loc="upper center", ncols=legend_columns, handlelength=1.6, **title)
    _fit_margins(figure, axes, legend_in, note_in + 0.12 * (chart.kind == "columns"))
    return figure


def _fit_margins(figure: Figure, axes: Axes, legend_in: float, note_in: float) -> None:
    """Only the left margin needs measuring, which is several times quicker than a layout engine."""
    height_in = figure.get_figheight()
    figure.subplots_adjust(right=0.965, top=1 - (legend_in + 0.14) / height_in)
    figure.subplots_adjust(bottom=(0.45 + note_in) / height_in)
    labels = axes.yaxis.get_tightbbox()
    figure.subplots_adjust(left=min(0.6, (axes.bbox.x0 - (labels or axes.bbox).x0 + 4) / figure.bbox.width))


def _draw_lines(axes: Axes, chart: Chart, colours: list[str], styles: list[Style], bold: Collection[str]) -> list[Any]:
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
            dashes=style.dashes if len(chart.series) > 1 and list(bold) != [name] else (),
            zorder=3 if name in bold else 2,
            clip_on=chart.kind != "points",
            drawstyle="steps-post" if chart.kind == "steps" else "default",
            marker=style.marker if has_markers else "",
            markersize=3.5 if chart.kind == "points" or len(points) <= 12 else 2,
        )
    if chart.log_x:
        axes.set_xscale("log")
    elif len(places := {x for points in chart.series.values() for x, _ in points}) == 1:
        axes.set_xlim(min(places) - 1, min(places) + 1)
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
            if chart.kind == "columns":  # so that 0 does not look like no data
                axes.annotate(f"{value:.0f}", (place, value), (0, 2), textcoords="offset points", size=8, ha="center")
            elif chart.kind == "bars":
                axes.annotate(number(value), (value, place), (3, 0), textcoords="offset points", size=8, va="center")
            elif chart.kind == "shares":
                ink = "white" if sum(to_rgb(colour)) < 1.4 else "black"
                if value >= 12:
                    axes.text(stacked[x] + value / 2, place, f"{value:.0f}", size=8, ha="center", va="center", c=ink)
                stacked[x] += value
    for place in (place for place, x in enumerate(categories) if chart.kind == "shares" and not stacked[x]):
        axes.text(1, place, "0", size=8, va="center")
    axes.margins(0.24 if chart.kind == "bars" else 0.05, 0.12)  # room for the numbers
    return handles


def _draw_grid(axes: Axes, chart: Chart, categories: list[Any]) -> None:
    """A cell with no data stays white and has a dash, where 0 is coloured and has its number."""
    shades = matplotlib.colormaps["Blues"]
    for row, points in enumerate(map(dict, chart.series.values())):
        for column, value in enumerate(map(points.get, categories)):
            if value is not None:
                axes.barh(row, 0.95, 0.9, column - 0.475, color=shades(0.15 + 0.008 * float(value)))
            text = "\N{EN DASH}" if value is None else f"{value:.0f}"
            axes.text(column, row, text, size=8, ha="center", va="center", c="white" if (value or 0) > 55 else "black")
    axes.set(xlim=(-0.5, len(categories) - 0.5), ylim=(len(chart.series) - 0.5, -0.5), frame_on=False)
    axes.set_xticks(range(len(categories)), [str(category).replace(" ", "\n") for category in categories])
    axes.set_yticks(range(len(chart.series)), [*map(_label, chart.series)])
    axes.tick_params(length=0)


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


def _draw_ranges(axes: Axes, chart: Chart, colours: list[str], categories: list[Any]) -> list[Any]:
    handles = []
    for points, colour in zip(chart.series.values(), colours, strict=True):
        handles += axes.plot([], [], "o-", color=colour, markersize=4.5)
        for x, (low, estimate, high) in points:
            place = categories.index(x)
            if estimate is None:
                axes.plot(low, place, ">", color=colour, markerfacecolor="white")
            else:
                axes.plot([low, estimate, high], [place] * 3, "o-", color=colour, markersize=4.5, markevery=[1])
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
    axis.set_major_locator(LogLocator(subs=steps, numticks=6) if is_log else MaxNLocator(5, steps=[1, 2, 2.5, 5, 10]))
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
    return text if len(text) <= LABEL_CHARACTERS else f"{text[:15]}\N{HORIZONTAL ELLIPSIS}{text[-10:]}"
