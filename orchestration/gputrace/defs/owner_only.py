"""Restricts the UI to the user who started it. The UI has no login, and any user of the machine can reach loopback."""

import os
import re
import socket
import sys
from pathlib import Path

from starlette.datastructures import Headers
from starlette.responses import PlainTextResponse
from starlette.types import ASGIApp, Receive, Scope, Send

SOCKET_TABLES = (Path("/proc/net/tcp"), Path("/proc/net/tcp6"))
# Any port will do, because `ssh -L` may forward another one.
LOOPBACK_HOST = re.compile(r"(127\.0\.0\.1|localhost\.?|\[::1\])(:\d{1,5})?", re.IGNORECASE)
LOOKUPS = 3  # a read of /proc/net/tcp can miss a socket while others open and close, so it is repeated

Address = tuple[str, int]


class OwnerOnly:
    """ASGI middleware that answers 403 to other users, and to other sites' pages in the owner's browser."""

    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        reason = scope["type"] != "lifespan" and _reason_to_refuse(scope)
        if not reason:
            await self.app(scope, receive, send)
        elif scope["type"] == "websocket":
            await send({"type": "websocket.close"})  # before the handshake, the server turns this into a 403
        else:
            await PlainTextResponse(reason, 403)(scope, receive, send)


def can_tell_users_apart() -> bool:
    return sys.platform == "linux"


def user_of(client: Address, server: Address) -> int | None:
    """Return the id of the user who owns the client's end of a loopback connection, or None if it is not found."""
    ends = [_as_listed(client), _as_listed(server)]
    for table in filter(Path.exists, SOCKET_TABLES * LOOKUPS):
        for fields in (line.split() for line in table.read_text().splitlines() if ends[0] in line):
            # IPv6 puts a prefix before the same address. A closed socket has inode 0, and its user id is unreliable.
            if all(map(str.endswith, fields[1:3], ends)) and fields[9] != "0":
                return int(fields[7])
    return None


def _reason_to_refuse(scope: Scope) -> str | None:
    headers = Headers(scope=scope)
    host, origin = headers.get("host", ""), headers.get("origin")
    if not LOOPBACK_HOST.fullmatch(host):
        return "This server answers only to the names 127.0.0.1 and localhost."
    # Check Sec-Fetch-Site too: a link or an image sends no Origin header, yet its GET request can run a query.
    is_foreign_query = "graphql" in scope["path"] and headers.get("sec-fetch-site") in ("cross-site", "same-site")
    if is_foreign_query or (origin is not None and origin.lower() != f"http://{host.lower()}"):
        return "This server does not answer pages from other sites."
    if can_tell_users_apart() and not (scope["client"] and user_of(scope["client"], scope["server"]) == os.geteuid()):
        return "This server answers only the user who started `gputrace ui`."
    return None


def _as_listed(address: Address) -> str:
    return f"{int.from_bytes(socket.inet_aton(address[0]), sys.byteorder):08X}:{address[1]:04X}"
