"""Hands one call to the server of warm_command.py, and ends as that call does. It imports little, to start quickly."""

import json
import os
import signal
import socket
import sys

PASSED_ON = (signal.SIGINT, signal.SIGTERM, signal.SIGHUP)


def main(address, *arguments):
    call = {"arguments": arguments, "environment": dict(os.environ), "folder": os.getcwd(), "umask": os.umask(0)}
    with socket.socket(socket.AF_UNIX) as connection:
        connection.connect(address)
        socket.send_fds(connection, [b"."], [0, 1, 2])
        connection.sendall(json.dumps(call).encode() + b"\n")
        answers = connection.makefile()
        process_id = int(answers.readline())
        for number in PASSED_ON:
            signal.signal(number, lambda received, _: os.kill(process_id, received))
        status = int(answers.readline())
    if status < 0:
        if -status != signal.SIGKILL:
            signal.signal(-status, signal.SIG_DFL)
        os.kill(os.getpid(), -status)
    sys.exit(status)


if __name__ == "__main__":
    main(*sys.argv[1:])
