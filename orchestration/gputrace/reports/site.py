"""Writes the site, and keeps its account of the last build true."""

import math
import shutil
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any

from gputrace.errors import GputraceError, UsageError
from gputrace.home.budget import Budget
from gputrace.home.catalog import Catalog
from gputrace.home.last_build import last_build
from gputrace.home.layout import Home, read_disposable, write_json, write_text
from gputrace.home.locks import locked
from gputrace.home.ownership import is_home
from gputrace.home.permissions import narrow_like
from gputrace.home.site_file import read_site
from gputrace.progress import log, say
from gputrace.project import PACKAGE, fingerprint, fingerprint_files
from gputrace.reports.selection import Selection
from gputrace.warehouse.project import Project

DEFAULT_PRICE = 2.0  # US dollars a GPU-hour
STAMP = ".gputrace.json"  # marks a folder as ours to replace, and says what it was made from
EVERYTHING = Selection()
NO_CONTENTS: dict[str, Any] = {"pages": [], "selection": "", "warehouse": None}


def write_site(home: Home, price: float | None = None, selection: Selection = EVERYTHING) -> Path:
    """Bring `<home>/reports/` and `<home>/data_docs/` up to date; return the index page."""
    if price is None:
        price = _site_price(home, DEFAULT_PRICE)
    if not (math.isfinite(price) and price >= 0):
        raise UsageError(f"--price takes US dollars for one GPU-hour, such as 2.5; not {price}.")
    if not (is_home(home) and (home.warehouse.exists() or last_build(home))):
        raise GputraceError(
            f"There is nothing to report in {home.root}, where nothing was built. Run `gputrace build SOURCE` or "
            "`gputrace demo`, or choose --home."
        )
    if not home.warehouse.exists():
        write_status_pages(home)
        return home.reports / "index.html"
    code = fingerprint_files(path for path in PACKAGE.rglob("*") if path.suffix in (".py", ".html", ".css"))
    with _locked(home), ExitStack() as stack:
        warehouse = _warehouse_version(home)
        site_key = fingerprint(
            warehouse, last_build(home), float(price), str(selection), code, Project(home).fingerprint
        )
        docs_key = fingerprint(warehouse, code)
        if needs_docs := not _is_current(home.data_docs, docs_key):
            from gputrace.checks.gx_process import call_gx, gx_started

            stack.enter_context(gx_started(Budget()))
        if not _is_current(home.reports, site_key):
            say("Writing the report")
            with _replacing(home.reports, site_key) as (folder, stamp):
                stamp["contents"] = _write_pages(home, folder, float(price), selection, warehouse)
        if needs_docs:
            from gputrace.warehouse.connection import open_published

            with _replacing(home.data_docs, docs_key) as (folder, _), open_published(home) as connection:
                call_gx("gputrace.reports.data_docs:write_data_docs", connection, folder, _is_synthetic(home))
    return home.reports / "index.html"


def report_state(home: Home) -> str | None:
    """Whether the findings are those of the published warehouse, in words. None if there are no findings."""
    contents = _stamp(home.reports).get("contents", NO_CONTENTS)
    if not contents.get("pages"):
        return None
    return "up to date" if contents.get("warehouse") == _warehouse_version(home) else "from an earlier build"


def lasting_price(home: Home) -> float:
    """For a report that nobody typed a command for: the price in site.yml, or else the last report's."""
    return _site_price(home, _stamp(home.reports).get("contents", {}).get("price", DEFAULT_PRICE))


def _site_price(home: Home, otherwise: float) -> float:
    price = read_site(home).report_price
    return otherwise if price is None else price


@contextmanager
def keeping_status_pages_true(home: Home) -> Iterator[None]:
    """Around a build. A failure is when the quality page is needed, and the next success must not leave it standing."""

    before = last_build(home)
    try:
        yield
    finally:
        after = last_build(home)
        was_failing = before.get("status") == "failed" and home.reports.exists()
        if after != before and (after.get("status") == "failed" or was_failing):
            try:
                write_status_pages(home)
            except Exception:  # the build's own outcome is the one to show
                log.exception("the quality page could not be written")


def write_status_pages(home: Home) -> None:
    """Rewrite only the index and quality pages, which takes a moment and needs no warehouse."""
    from gputrace.reports.pages import status_files
    from gputrace.reports.quality import describe_quality

    with _locked(home):
        _check_is_ours(home.reports)
        contents = _stamp(home.reports).get("contents", NO_CONTENTS)
        contents = contents if "selection" in contents else NO_CONTENTS  # an earlier release's cannot be shown
        # If the new pages cannot be written, an empty one is better than one with the wrong verdict.
        for page in filter(Path.exists, (home.reports / n for n in ("index.html", "quality.html", "quality.json"))):
            page.write_text("")
        write_json(home.reports / STAMP, {"contents": contents})
        is_stale = contents["warehouse"] != _warehouse_version(home)
        files = status_files(describe_quality(home, _is_synthetic(home)), contents | {"is_stale": is_stale})
        for name, text in files.items():
            write_text(home.reports / name, text)


def delete_site(home: Home) -> None:
    for folder in (home.reports, home.data_docs):
        if (folder / STAMP).exists():
            shutil.rmtree(folder.resolve(), ignore_errors=True)


def failure_page(home: Home) -> Path | None:
    """The quality page, if it describes a last build that failed."""
    with suppress(OSError):
        described, last = read_disposable(home.reports / "quality.json"), last_build(home)
        if last.get("status") == "failed" and described.get("last_build", {}).get("error") == last["error"]:
            return home.reports / "quality.html"
    return None


def _write_pages(home: Home, folder: Path, price: float, selection: Selection, warehouse: str | None) -> dict[str, Any]:
    from gputrace.reports.dictionary import describe_tables
    from gputrace.reports.findings.answers import Answers
    from gputrace.reports.findings.periods import Periods
    from gputrace.reports.findings.scope import Scope
    from gputrace.reports.pages import render, status_files
    from gputrace.reports.quality import describe_quality
    from gputrace.warehouse.connection import limit_memory, open_published

    synthetic = _is_synthetic(home)
    with open_published(home) as connection:
        limit_memory(connection, Budget())
        described = describe_quality(home, synthetic)
        is_outdated = Catalog.load(home).project != Project(home).fingerprint
        scope = Scope(connection, selection)
        answers = Answers(connection, folder / "figures", price, synthetic, is_outdated, Periods(connection, scope))
        pages, headlines = answers.pages(scope), answers.headlines(scope)
        schemas = describe_tables(connection, Project(home), [row["source"] for row in described["sources"]])
    contents = {"pages": pages, "price": price, "selection": str(selection), "warehouse": warehouse, "is_stale": False}
    contents["headlines"] = headlines
    files = status_files(described, contents)
    files["dictionary.html"] = render("dictionary", "dictionary", described, contents, schemas=schemas)
    files["glossary.html"] = render("glossary", "glossary", described, contents)
    for page in (page for page in pages if page["findings"]):
        files[f"{page['name']}.html"] = render("findings", page["name"], described, contents, page=page)
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    return contents


def _is_synthetic(home: Home) -> bool:
    return Catalog.load(home).is_synthetic(home)


def _warehouse_version(home: Home) -> str | None:
    found = home.warehouse.stat() if home.warehouse.exists() else None
    return found and f"{found.st_size} {found.st_mtime_ns}"


def _stamp(folder: Path) -> dict[str, Any]:
    return read_disposable(folder / STAMP)


def _is_current(folder: Path, key: str) -> bool:
    stamp = _stamp(folder)
    return stamp.get("key") == key and all((folder / name).exists() for name in stamp["files"])


def _check_is_ours(folder: Path) -> None:
    if folder.exists() and not (folder / STAMP).exists() and any(folder.iterdir()):
        raise GputraceError(f"{folder} holds files that gputrace did not write. Move them, and run the command again.")


@contextmanager
def _locked(home: Home) -> Iterator[None]:
    """Not the home's lock: a build that holds that one writes here too."""
    with locked(home.root / ".reports.lock"):
        yield


@contextmanager
def _replacing(folder: Path, key: str) -> Iterator[tuple[Path, dict[str, Any]]]:
    """Yield an empty folder and its stamp. It takes the place of `folder` only once it is complete."""
    _check_is_ours(folder)
    folder = folder.resolve()
    new, old = (folder.with_name(f".{folder.name}.{state}") for state in ("new", "old"))
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    new.mkdir()
    try:
        stamp: dict[str, Any] = {"key": key}
        yield new, stamp
        write_json(new / STAMP, stamp | {"files": [str(path.relative_to(new)) for path in new.rglob("*")]})
        narrow_like(new, folder)
        if folder.exists():
            folder.rename(old)
        new.rename(folder)
    finally:
        for leftover in (new, old):
            shutil.rmtree(leftover, ignore_errors=True)
