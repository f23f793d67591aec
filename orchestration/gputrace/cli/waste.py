"""The command that lists idle jobs and mails them to their users."""

from __future__ import annotations

import re
from collections import defaultdict
from contextlib import nullcontext
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from gputrace.cli import output
from gputrace.cli.options import ClusterOption, HomeOption, SourceOption, ZoneOption, locate
from gputrace.errors import GputraceError, UsageError
from gputrace.home import site_file
from gputrace.home.catalog import Catalog
from gputrace.home.ledger import Ledger
from gputrace.home.ownership import require_home
from gputrace.home.removals import ALIAS
from gputrace.progress import count_text, say, warn
from gputrace.safe_text import file_name

if TYPE_CHECKING:
    from email.message import EmailMessage

    from gputrace.reports.waste import IdleJob, Waste

HEADINGS = ["Job", "User", "Account", "Mailed", "Held", "Measured", "Idle", "Idle share", "Mean utilisation"]


def waste(
    cluster: ClusterOption,
    since: Annotated[str, typer.Option(help="From this date or time.")],
    until: Annotated[str | None, typer.Option(help="Before this date or time.", show_default="now")] = None,
    timezone: ZoneOption = None,
    min_idle_hours: Annotated[float, typer.Option(min=0, help="List a job with this many idle GPU-hours...")] = 1,
    min_idle_pct: Annotated[
        float, typer.Option(min=0, max=100, help="...if they are this percentage of its measured time.")
    ] = 50,
    below_util_pct: Annotated[
        float | None, typer.Option(min=0, max=100, help="Also list jobs whose mean utilisation is below this.")
    ] = None,
    out: Annotated[Path | None, typer.Option(metavar="DIR", help="Write each user's mail here, as <user>.eml.")] = None,
    send: Annotated[bool, typer.Option("--send", help="Send the mail. No job is sent twice.")] = False,
    mail_server: Annotated[
        str | None, typer.Option(metavar="HOST[:PORT]", help="The SMTP relay.", show_default="from site.yml")
    ] = None,
    mail_domain: Annotated[
        str | None, typer.Option(help="A user's address is <user>@<this>.", show_default="from site.yml")
    ] = None,
    mail_from: Annotated[str | None, typer.Option(help="The sender's address.", show_default="from site.yml")] = None,
    source: SourceOption = None,
    home: HomeOption = None,
) -> None:
    """List the jobs that left their GPUs idle, and write or send each user their own."""
    from gputrace.exports import destination
    from gputrace.reports import mail
    from gputrace.reports.cluster import choose_zone, find_cluster
    from gputrace.reports.period import Period
    from gputrace.reports.waste import Limits, find_waste
    from gputrace.warehouse.connection import open_published

    located = locate(home)
    site, catalog = site_file.read_site(located), Catalog.load(located)
    choices = site_file.MailChoices(
        site_file.mail_server(mail_server, "--mail-server") if mail_server else site.mail.server,
        site_file.mail_domain(mail_domain, "--mail-domain") if mail_domain else site.mail.domain,
        site_file.mail_address(mail_from, "--mail-from") if mail_from else site.mail.sender,
    )
    folder = destination.checked(out, located, is_folder=True) if out else None
    if send:
        if not (choices.server and choices.domain):
            raise UsageError(
                "--send needs a mail server and the users' domain. Give --mail-server and --mail-domain, or set "
                "`server` and `domain` under `mail` in site.yml."
            )
        require_home(located, "cannot remember what was sent")
    with located.lock() if send else nullcontext():
        with open_published(located) as connection:
            found = find_cluster(connection, source, cluster)
            period = Period.between(since, until, choose_zone(found.source, found.name, timezone, site))
            idle = find_waste(found, period, Limits(min_idle_hours, min_idle_pct, below_util_pct))
        own = catalog.of_cluster(found.source, found.name)
        if send and (not own or any(partition.options.get("hash_users") for partition in own)):
            raise UsageError(f"The user names of {found.name} are hashed or anonymous, so they give no addresses.")
        ledger, is_synthetic = Ledger(located, found.source, found.name), catalog.is_synthetic(located)
        mailed = mail.mailed_jobs(ledger)
        _print(idle, mailed, is_synthetic=is_synthetic)
        if not (folder or send):
            return
        flags = ["--cluster", found.name, *(["--source", found.source] if source else []), "--home", str(located.root)]
        messages = {
            user: (mail.compose(idle, user, jobs, choices, flags, is_synthetic=is_synthetic), jobs)
            for user, jobs in _by_user([job for job in idle.jobs if job.job_key not in mailed]).items()
        }
        if folder:
            files = {f"{file_name(user)}.eml": message.as_string() for user, (message, _) in messages.items()}
            say(f"Wrote {count_text(len(destination.write_texts(folder, files)), 'message')} to {folder}.")
        if send and choices.server:
            _send(choices.server, ledger, messages)


def _print(idle: Waste, mailed: set[int], *, is_synthetic: bool) -> None:
    label = "SYNTHETIC data. " if is_synthetic else ""
    print(output.printable(f"{label}Idle jobs on {idle.cluster} from {idle.period} ({idle.period.zone}), in GPU-hours"))
    rows = [
        [job.job_id, job.user_id or "", job.account or "", "yes" if job.job_key in mailed else "no"]
        + [f"{hours:,.1f}" for hours in (job.gpu_hours, job.measured_gpu_hours, job.idle_gpu_hours)]
        + [job.idle_share, job.utilisation]
        for job in idle.jobs
    ]
    if rows:
        output.print_text_table(HEADINGS, rows, 4)
    if idle.measured_gpu_hours:
        print(f"{count_text(len(rows), 'job')} listed. {idle.limits}")
        print(f"{idle.measured_gpu_hours:,.1f} of the {idle.held_gpu_hours:,.1f} GPU-hours held are measured.")
    elif idle.held_gpu_hours:
        print("No job of that period has a reading, so it is unknown which were idle. --prometheus loads readings.")
    else:
        print("The home has no GPU job of that period.")


def _by_user(jobs: list[IdleJob]) -> dict[str, list[IdleJob]]:
    by_user: dict[str, list[IdleJob]] = defaultdict(list)
    for job in jobs:
        if job.user_id and not re.fullmatch(ALIAS, job.user_id):
            by_user[job.user_id].append(job)
    if nobodys := len(jobs) - sum(map(len, by_user.values())):
        warn(
            f"There is no user to write to about {count_text(nobodys, 'job')}. On Kubernetes, --user-label names users."
        )
    return by_user


def _send(server: tuple[str, int], ledger: Ledger, messages: dict[str, tuple[EmailMessage, list[IdleJob]]]) -> None:
    from gputrace.reports import mail

    failures = {user: "the name is no plain mailbox" for user, (message, _) in messages.items() if not message["To"]}
    if addressed := {user: own for user, own in messages.items() if user not in failures}:
        with mail.connected(server) as smtp:
            for user, (message, jobs) in addressed.items():
                if problem := mail.send(smtp, ledger, message, jobs):
                    failures[user] = problem
    say(f"Sent {count_text(len(messages) - len(failures), 'message')}.")
    if failures:
        lines = [output.printable(f"  {user!r}: {problem}") for user, problem in failures.items()]
        raise GputraceError("\n".join(["These users got no mail, and the next --send tries them again:", *lines]))
