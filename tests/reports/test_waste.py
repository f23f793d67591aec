import email
import shlex
import socket
from contextlib import contextmanager
from email.policy import default

import pytest
from aiosmtpd.controller import Controller

from gputrace.home.site_file import MailChoices
from gputrace.reports.mail import address_of
from gputrace.safe_text import file_name
from support.campus import ODD_USER
from support.homes import cli


class Inbox:
    def __init__(self):
        self.received, self.unknown = [], set()

    async def handle_RCPT(self, server, session, envelope, address, options):
        if address in self.unknown:
            return "550 no such user"
        envelope.rcpt_tos.append(address)
        return "250 OK"

    async def handle_DATA(self, server, session, envelope):
        self.received.append((envelope.rcpt_tos, email.message_from_bytes(envelope.content, policy=default)))
        return "250 OK"


def spare_port():
    with socket.create_server(("127.0.0.1", 0)) as spare:
        return spare.getsockname()[1]


@contextmanager
def mail_server(port):
    controller = Controller(Inbox(), hostname="127.0.0.1", port=port, server_hostname="localhost")
    controller.start()
    try:
        yield controller.handler
    finally:
        controller.stop()


def waste(home, *flags, since="2026-01-01", expect=0):
    return cli("waste", "--cluster", "ours", "--since", since, *flags, "--home", home, expect=expect)


def listed(home, *flags, **options):
    return [
        line.split()[0]
        for line in waste(home, *flags, **options).out.splitlines()
        if line.rstrip().endswith(("%", "n/a"))
    ]


@pytest.mark.parametrize(
    ("flags", "jobs"),
    [
        ((), ["40", "41", "42"]),
        (("--min-idle-hours", 0.5), ["40", "41", "42", "2"]),
        (("--min-idle-hours", 2), ["40"]),
        (("--min-idle-pct", 72), ["41", "42"]),
        (("--min-idle-pct", 72, "--below-util-pct", 5), ["41", "42", "2", "43"]),
        (("--until", "2026-01-05T10:30"), ["40"]),
    ],
)
def test_the_limits_choose_the_jobs(campus_home, flags, jobs):
    assert listed(campus_home, *flags) == jobs


def test_no_readings_is_not_the_same_as_no_waste(campus_home):
    assert "unknown which were idle" in waste(campus_home, since="2026-02-02").out


def test_each_user_gets_a_file_with_their_own_jobs_and_a_command_that_works(campus_home, tmp_path):
    waste(campus_home, "--out", tmp_path / "mail", "--mail-domain", "example.org")
    mail = {path.name: email.message_from_bytes(path.read_bytes(), policy=default) for path in tmp_path.rglob("*.eml")}
    odd = mail.pop("%2E.%2Fx%20Bcc%3A%20eve@example.org.eml")
    assert odd["To"] is None and "eve" not in str(odd.items())
    assert {name: message["To"] for name, message in mail.items()} == {
        "bo.eml": "bo@example.org",
        "cy.eml": "cy@example.org",
    }
    [command] = [line for line in mail["cy.eml"].get_content().splitlines() if "gputrace job" in line]
    assert "User cy" in " ".join(cli(*shlex.split(command)[1:]).out.split())
    assert "Job 40" in mail["bo.eml"].get_content() and "Job 41" not in mail["bo.eml"].get_content()


def test_no_job_is_sent_twice_and_one_that_failed_is_sent_later(campus):
    port = spare_port()
    assert "needs a mail server" in waste(campus, "--send", "--mail-domain", "example.org", expect=2).err
    (campus / "site.yml").write_text(
        f"mail: {{server: '127.0.0.1:{port}', domain: example.org, from: hpc@example.org}}"
    )
    assert "Nothing was sent" in waste(campus, "--send", expect=1).err
    with mail_server(port) as inbox:
        waste(campus)
        assert inbox.received == []
        inbox.unknown = {"bo@example.org"}
        failed = waste(campus, "--send", expect=1).err
        assert "no such user" in failed and f"{ODD_USER!r}: the name is no plain mailbox" in failed
        inbox.unknown = set()
        waste(campus, "--send", "--min-idle-hours", 2)
        assert "Sent 0 messages" in waste(campus, "--send", "--min-idle-hours", 2).err
    assert [(to, message["From"]) for to, message in inbox.received] == [
        (["cy@example.org"], "hpc@example.org"),
        (["bo@example.org"], "hpc@example.org"),
    ]
    assert "gputrace job 40 --cluster ours" in inbox.received[1][1].get_content()


@pytest.mark.parametrize("user", ["a\nBcc: x", "a\n", "a,b", "a@evil.org", "a b", "<a>", "é", "a..b", "a%b", "a" * 65])
def test_only_a_plain_name_gives_an_address(user):
    assert address_of(user, MailChoices(domain="example.org")) is None


def test_names_give_different_plain_file_names():
    names = ["..", "../a", "/a", ".a", "%2Ea", "-rf", "a\0", "a\\b", "é" * 300, "é" * 301]
    files = set(map(file_name, names))
    assert len(files) == len(names)
    assert all(len(name) < 200 and name[0] not in ".-" and not set(name) & set("/\\\0") for name in files)
