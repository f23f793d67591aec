"""The mail that tells each user of their own idle jobs, and the record of which jobs were sent."""

import re
import shlex
import smtplib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from email import policy
from email.message import EmailMessage
from email.utils import formatdate, make_msgid
from textwrap import fill

from gputrace.errors import GputraceError
from gputrace.home.layout import write_text
from gputrace.home.ledger import Ledger
from gputrace.home.site_file import MAILBOX, MailChoices
from gputrace.progress import count_text
from gputrace.reports.waste import IdleJob, Waste
from gputrace.safe_text import printable
from gputrace.zones import local_text

TIMEOUT_S, MAX_MAILBOX = 60, 64
# Lines may be as long as mail allows, so that no command is broken in two.
POLICY = policy.default.clone(max_line_length=998)


def address_of(user: str, mail: MailChoices) -> str | None:
    """None unless the name is a plain mailbox. Anything else could add a recipient or a header."""
    if mail.domain and len(user) <= MAX_MAILBOX and re.fullmatch(MAILBOX, user):
        return f"{user}@{mail.domain}"
    return None


def compose(
    waste: Waste, user: str, jobs: list[IdleJob], mail: MailChoices, flags: list[str], *, is_synthetic: bool
) -> EmailMessage:
    """`flags` are what `gputrace job` needs in order to find the cluster."""
    message, label = EmailMessage(POLICY), "SYNTHETIC: " if is_synthetic else ""
    message["Subject"] = f"{label}{count_text(len(jobs), 'job')} on {_one_line(waste.cluster)} left GPUs unused"
    if sender := mail.sender or (mail.domain and f"gputrace@{mail.domain}"):
        message["From"] = sender
    if address := address_of(user, mail):
        message["To"] = address
    message["Date"] = formatdate(usegmt=True)
    message["Message-ID"] = make_msgid(domain=mail.domain or "localhost")
    message["Auto-Submitted"] = "auto-generated"  # so that no holiday notice answers it
    intro = (
        f"{label}These jobs of yours on {_one_line(waste.cluster)} held GPUs that did little or nothing. The hours are "
        f"those from {waste.period} ({waste.period.zone})."
    )
    advice = (
        f"{waste.limits} A GPU is idle in a minute in which its utilisation reads 0%. Each command shows the job's "
        "GPUs over time. Usual causes are an interactive session that was left open, a long step on the CPU, and "
        "asking for more GPUs than the program uses."
    )
    parts = [
        f"Hello {_one_line(user)},",
        fill(intro, 76),
        *(_describe(waste, job, flags) for job in jobs),
        fill(advice, 76),
    ]
    body = "\n\n".join(parts) + "\n"
    message.set_content(body, cte=None if body.isascii() else "quoted-printable")
    return message


def mailed_jobs(ledger: Ledger) -> set[int]:
    try:
        return set(map(int, ledger.mailed_file.read_bytes().split())) if ledger.mailed_file.exists() else set()
    except ValueError:
        raise GputraceError(f"{ledger.mailed_file} is damaged. Restore it from a backup.") from None


@contextmanager
def connected(server: tuple[str, int]) -> Iterator[smtplib.SMTP]:
    try:
        smtp = smtplib.SMTP(*server, timeout=TIMEOUT_S)
    except OSError as error:
        raise GputraceError(
            f"The mail server {server[0]}:{server[1]} does not answer ({error}). Nothing was sent."
        ) from error
    try:
        yield smtp
    finally:
        with suppress(OSError):
            smtp.quit()
        smtp.close()


def send(smtp: smtplib.SMTP, ledger: Ledger, message: EmailMessage, jobs: list[IdleJob]) -> str | None:
    """Return why the server did not take the message, if it did not.

    The jobs are recorded first, so that not even a kill can make them go out twice.
    """
    before = mailed_jobs(ledger)
    _record(ledger, before | {job.job_key for job in jobs})
    try:
        smtp.send_message(message)
    except OSError as error:  # smtplib's errors are of this kind too
        _record(ledger, before)
        return str(error)
    return None


def _record(ledger: Ledger, job_keys: set[int]) -> None:
    write_text(ledger.mailed_file, "".join(f"{key}\n" for key in sorted(job_keys)))


def _describe(waste: Waste, job: IdleJob, flags: list[str]) -> str:
    key = ["--key", str(job.job_key)] if job.shares_its_id else []
    account = f", account {job.account}" if job.account else ""
    lines = [
        f"Job {job.job_id}{account}, started {local_text(job.started_at, waste.period.zone)}",
        f"  GPU-hours: {job.gpu_hours:,.1f} held, {job.measured_gpu_hours:,.1f} measured, "
        f"{job.idle_gpu_hours:,.1f} idle",
        f"  Idle for {job.idle_share} of the measured time. Mean utilisation: {job.utilisation}.",
        f"  {shlex.join(['gputrace', 'job', job.job_id, *flags, *key])}",
    ]
    return "\n".join(map(_one_line, lines))


def _one_line(text: str) -> str:
    return " ".join(printable(text).splitlines())
