"""A server's secrets. They are read anew for each pull, and never stored or logged."""

import os
from base64 import b64encode

from dotenv import dotenv_values

from gputrace.errors import GputraceError

NAMES = tuple(f"GPUTRACE_PROMETHEUS_{name}" for name in ("USER", "PASSWORD", "TOKEN", "TENANT"))


class Credentials:
    def __init__(self, path: str | None) -> None:
        """From the file if there is one, else from the environment."""
        values = _from_file(path) if path else dict(os.environ)
        user, password, token, tenant = ((values.get(name) or "").strip() for name in NAMES)
        if not all(text.isascii() and text.isprintable() for text in (token, tenant)):
            raise GputraceError(f"{NAMES[2]} and {NAMES[3]} must each be one line of plain ASCII text.")
        basic = b64encode(f"{user}:{password}".encode()).decode() if user else ""
        headers = {"Authorization": f"Bearer {token}" if token else basic and f"Basic {basic}"}
        headers |= {"X-Scope-OrgID": tenant, "THANOS-TENANT": tenant}
        self.headers = {name: value for name, value in headers.items() if value}
        self.secrets = [secret for secret in (basic, password, token) if secret]

    def hidden_in(self, text: str) -> str:
        """A proxy may repeat the request in its error page."""
        for secret in self.secrets:
            text = text.replace(secret, "...")
        return text


def _from_file(path: str) -> dict[str, str | None]:
    try:
        with open(path, encoding="utf-8-sig", errors="replace") as file:
            values = dotenv_values(stream=file, interpolate=False)
    except OSError as error:
        raise GputraceError(f"The credentials in {path} cannot be read: {error.strerror}.") from None
    if not any(map(values.get, NAMES)):
        raise GputraceError(f"{path} sets none of {', '.join(NAMES)}. Write a line such as {NAMES[2]}=... in it.")
    return values
