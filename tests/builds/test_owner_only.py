"""The UI's guard, in front of a real server on loopback that says yes to everything."""

import os
import socket
import subprocess
import sys
import threading

import pytest
import uvicorn
from starlette.responses import PlainTextResponse

from gputrace.defs.owner_only import OwnerOnly
from support.processes import wait_for

WEBSOCKET = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}
AS_NOBODY = """
import os, socket, sys, encodings.idna
os.setuid(65534)
connection = socket.create_connection(("127.0.0.1", int(sys.argv[1])))
connection.sendall(sys.stdin.buffer.read())
print(connection.recv(12).decode()[-3:])
"""


async def welcome(scope, receive, send):
    if scope["type"] == "websocket":
        await send({"type": "websocket.accept"})
    else:
        await PlainTextResponse("welcome")(scope, receive, send)


@pytest.fixture(scope="module")
def port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        server = uvicorn.Server(
            uvicorn.Config(OwnerOnly(welcome), lifespan="off", log_config=None, proxy_headers=False)
        )
        thread = threading.Thread(target=server.run, args=([listener],))
        thread.start()
        wait_for(lambda: server.started)
        yield listener.getsockname()[1]
        server.should_exit = True
        thread.join()


def request(headers):
    lines = [f"{name}: {value}" for name, value in ({"Host": "127.0.0.1:3000"} | headers).items()]
    return "\r\n".join(["GET /graphql HTTP/1.1", *lines, "", ""]).encode()


@pytest.mark.parametrize("kind", [{}, WEBSOCKET], ids=["http", "websocket"])
@pytest.mark.parametrize(
    ("headers", "is_served"),
    [
        ({}, True),
        ({"Origin": "http://127.0.0.1:3000", "Sec-Fetch-Site": "same-origin"}, True),
        ({"Host": "localhost:8080", "Origin": "http://localhost:8080"}, True),  # through `ssh -L 8080:...`
        ({"Host": "other.example"}, False),
        ({"Host": "localhost.other.example:3000"}, False),
        ({"Origin": "http://other.example"}, False),
        ({"Origin": "http://127.0.0.1:9999"}, False),
        ({"Origin": "null"}, False),
        ({"Sec-Fetch-Site": "cross-site"}, False),
    ],
)
def test_only_the_uis_own_pages_and_scripts_are_served(port, kind, headers, is_served):
    with socket.create_connection(("127.0.0.1", port)) as connection:
        connection.sendall(request(kind | headers))
        assert int(connection.recv(12)[-3:]) == ((101 if kind else 200) if is_served else 403)


@pytest.mark.skipif(os.geteuid() != 0, reason="only root can connect as another user")
@pytest.mark.parametrize("kind", [{}, WEBSOCKET], ids=["http", "websocket"])
def test_another_user_is_refused(port, kind):
    assert subprocess.check_output([sys.executable, "-c", AS_NOBODY, str(port)], input=request(kind)) == b"403\n"
