"""`<home>/site.yml`, which holds a site's lasting choices. Every value is read as text and then checked."""

import os
import re
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import yaml

from gputrace.errors import GputraceError, UsageError
from gputrace.home.layout import Home
from gputrace.zones import zone_name

MAX_BYTES = 100_000
MAILBOX = r"[A-Za-z0-9_][A-Za-z0-9_+-]*(\.[A-Za-z0-9_+-]+)*"
DOMAIN = r"[A-Za-z0-9-]+(\.[A-Za-z0-9-]+)*"
Check = Callable[[str, str], Any]  # takes the text and the setting's name, and raises UsageError


@dataclass(frozen=True)
class ClusterChoices:
    timezone: str | None = None
    prices: Path | None = None
    stale_after_hours: float | None = None


@dataclass(frozen=True)
class MailChoices:
    server: tuple[str, int] | None = None
    domain: str | None = None
    sender: str | None = None


@dataclass(frozen=True)
class Site:
    clusters: dict[str, ClusterChoices] = field(default_factory=dict)  # by name, in lower case
    report_price: float | None = None
    mail: MailChoices = field(default_factory=MailChoices)

    def of(self, cluster: str | None) -> ClusterChoices:
        return self.clusters.get((cluster or "").casefold(), ClusterChoices())


def read_site(home: Home) -> Site:
    path = home.site_file
    if not path.exists():
        return Site()
    if path.stat().st_size > MAX_BYTES:
        raise GputraceError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes. Check that it is the right file.")
    try:
        return _site(home, yaml.compose(path.read_bytes(), yaml.BaseLoader))
    except RecursionError:
        raise GputraceError(f"{path} is nested too deeply. docs/your-site.md shows its form.") from None
    except yaml.MarkedYAMLError as error:
        place = f", line {error.problem_mark.line + 1}" if error.problem_mark else ""
        raise GputraceError(f"{path}{place}: {error.problem}. docs/your-site.md shows the file's form.") from None
    except yaml.YAMLError:
        raise GputraceError(f"{path} is not plain text in UTF-8. Save it again as that.") from None


def mail_server(text: str, setting: str) -> tuple[str, int]:
    match = re.fullmatch(rf"(?P<host>{DOMAIN})(:(?P<port>[0-9]{{1,5}}))?", text)
    if not match or not 0 < int(match["port"] or 25) < 2**16:
        raise UsageError(f"{setting} takes a host and perhaps a port, such as localhost:25, not {text!r}.")
    return match["host"], int(match["port"] or 25)


def mail_domain(text: str, setting: str) -> str:
    if not re.fullmatch(DOMAIN, text):
        raise UsageError(f"{setting} takes what follows the @ in the users' addresses, not {text!r}.")
    return text


def mail_address(text: str, setting: str) -> str:
    if not re.fullmatch(f"{MAILBOX}@{DOMAIN}", text):
        raise UsageError(f"{setting} takes one address such as hpc@example.org, not {text!r}.")
    return text


def _site(home: Home, root: yaml.Node | None) -> Site:
    sections = _entries(root, ["clusters", "report", "mail"])
    checks: dict[str, Check] = {"timezone": zone_name, "stale_after_hours": _amount}
    checks["prices"] = lambda text, _: home.root / os.path.expanduser(text)
    clusters = {
        name: ClusterChoices(**_values(node, checks)) for name, node in _entries(sections.get("clusters")).items()
    }
    report = _values(sections.get("report"), {"price": _amount})
    mail = _values(sections.get("mail"), {"server": mail_server, "domain": mail_domain, "from": mail_address})
    return Site(clusters, report.get("price"), MailChoices(mail.get("server"), mail.get("domain"), mail.get("from")))


def _entries(node: yaml.Node | None, allowed: list[str] | None = None) -> dict[str, yaml.Node]:
    if node is None or node.value == "":
        return {}
    if not isinstance(node, yaml.MappingNode) or not all(isinstance(key, yaml.ScalarNode) for key, _ in node.value):
        raise _wrong(node, "lines of the form `name: value` are expected here")
    entries = {}
    for key, value in node.value:
        name = key.value.casefold()
        if allowed and name not in allowed:
            raise _wrong(key, f"there is no setting {key.value!r} here, only {', '.join(allowed)}")
        if name in entries:
            raise _wrong(key, f"{key.value!r} is given twice")
        entries[name] = value
    return entries


def _values(section: yaml.Node | None, checks: dict[str, Check]) -> dict[str, Any]:
    values = {}
    for name, node in _entries(section, list(checks)).items():
        if not isinstance(node, yaml.ScalarNode) or not node.value:
            raise _wrong(node, f"{name} needs one value")
        try:
            values[name] = checks[name](node.value, name)
        except UsageError as error:
            raise _wrong(node, str(error).removesuffix(".")) from None
    return values


def _amount(text: str, setting: str) -> float:
    if not re.fullmatch(r"[0-9]{1,7}(\.[0-9]+)?", text):
        raise UsageError(f"{setting} takes a number such as 2.5, not {text!r}.")
    return float(text)


def _wrong(node: yaml.Node, problem: str) -> yaml.MarkedYAMLError:
    return yaml.MarkedYAMLError(problem=problem, problem_mark=node.start_mark)
