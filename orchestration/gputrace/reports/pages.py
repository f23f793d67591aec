"""Fills the templates."""

import json
import re
from functools import cache
from pathlib import Path
from typing import Any

import jinja2
from markupsafe import Markup, escape

from gputrace.findings import wording
from gputrace.reports import glossary, quality
from gputrace.safe_text import printable
from gputrace.sources import source_styles


def status_files(described: dict[str, Any], contents: dict[str, Any]) -> dict[str, str]:
    """The files that say how the last build went, by name. `contents` is what else the site has."""
    return {
        "quality.html": render("quality", "quality", described, contents),
        "index.html": render("index", "index", described, contents),
        "quality.json": json.dumps(described, indent=1, default=str),
    }


def render(template: str, name: str, described: dict[str, Any], contents: dict[str, Any], **more: Any) -> str:
    return _templates().get_template(f"{template}.html").render(current=name, quality=described, site=contents, **more)


def render_alone(template: str, **values: Any) -> str:
    """A page that is no part of the site."""
    return _templates().get_template(f"{template}.html").render(**values)


def page_groups(pages: list[dict[str, Any]]) -> dict[str, list[dict[str, Any]]]:
    """The pages that have findings, by the heading of their menu."""
    groups: dict[str, list[dict[str, Any]]] = {"Clusters": [], "Findings": [], "Traces": []}
    for page in (page for page in pages if page["findings"]):
        if page["name"].startswith(("cluster-", "capacity-")):
            groups["Clusters"].append(page)
        else:
            groups["Traces" if page["source"] else "Findings"].append(page)
    return {heading: own for heading, own in groups.items() if own}


@cache
def _templates() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        finalize=lambda value: printable(value) if type(value) is str else value,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters |= {
        "cell": wording.cell,
        "rounded": _rounded,
        "with_code": _with_code,
        "explained": lambda text: glossary.linked(_with_code(text)),
        "linked": lambda text: glossary.linked(escape(printable(text))),
        "by_cluster": lambda reading: re.split(r"\n|(?<=\.) (?=In )", reading),
        "page_groups": page_groups,
        "anchor": glossary.anchor,
        "count_statuses": quality.count_statuses,
        "calendar_rows": quality.calendar_rows,
    }
    colours = {name: style.colour for name, style in source_styles().items() if style.colour}
    environment.globals |= {"source_colours": colours, "stages": quality.STAGES}
    environment.globals |= {"terms": glossary.TERMS, "references": glossary.references()}
    return environment


def _rounded(text: str) -> str:
    """Without the last digits of floating point. The JSON keeps them."""
    return re.sub(r"\b\d{1,6}\.\d{10,}\b(?!e)", lambda match: f"{float(match[0]):.7g}", text)


def _with_code(text: str) -> Markup:
    """Backticks as code."""
    return Markup(re.sub(r"`([^`]+)`", r"<code>\1</code>", str(escape(printable(text)))))
