"""The `gputrace` command without the seconds of importing: each call is forked from a server that has done that.

    python -m support.warm_command PROGRAM [ARGS...]

runs a program with $GPUTRACE set to such a command, and stops the server when the program ends.
"""

import atexit
import gc
import json
import os
import shlex
import signal
import socket
import subprocess
import sys
import tempfile
import threading
import time
from contextlib import suppress
from pathlib import Path

CLIENT = Path(__file__).with_name("warm_client.py")


def main(program):
    # The server runs whatever reaches its socket, and only the owner can enter this folder.
    with tempfile.TemporaryDirectory(prefix="warm-") as folder, socket.socket(socket.AF_UNIX) as listener:
        listener.bind(address := f"{folder}/socket")
        listener.listen()  # so a call that comes before the server is ready waits for it
        code = f"from support.warm_command import serve; serve({listener.fileno()})"
        # dbt's locks outlive a server that is stopped, and Python would warn as it removes them.
        start = [sys.executable, "-W", "ignore:resource_tracker", "-c", code]
        environment = os.environ | {"PYTHONPATH": os.pathsep.join([str(CLIENT.parents[1]), *sys.path])}
        with subprocess.Popen(start, env=environment, pass_fds=[listener.fileno()]) as server:
            listener.close()  # if the server dies, calls must fail and not wait
            try:
                command = shlex.join([sys.executable, "-I", "-S", str(CLIENT), address])
                return subprocess.call(program, env=os.environ | {"GPUTRACE": command})
            finally:
                server.terminate()


def serve(descriptor):
    status = []
    # Registered first, so it runs last. Taking the libraries apart after it would only cost a second.
    atexit.register(_exit_at_once, status)
    _warm_up()
    from gputrace.cli.main import main as gputrace

    _become_a_call(socket.socket(fileno=descriptor))
    try:
        gputrace()
    except SystemExit as stop:
        if isinstance(stop.code, int):
            status.append(stop.code)
        raise


def _warm_up():
    """A first build also compiles macros and fills the libraries' caches, which takes seconds."""
    import sklearn.ensemble  # noqa: F401

    import support.warm  # noqa: F401
    from support import homes, sacct

    with tempfile.TemporaryDirectory() as folder:
        export = sacct.write_export(Path(folder, "sacct.txt"), sacct.record(1))
        homes.cli("build", "slurm", "--from", export, "--cluster", "ours", "--home", Path(folder, "home"))
    signal.signal(signal.SIGTERM, signal.SIG_DFL)  # dbt has made it a Ctrl-C
    gc.freeze()


def _exit_at_once(status):
    if status:
        with suppress(OSError):
            sys.stdout.flush()
            sys.stderr.flush()
        os._exit(status[0])


def _become_a_call(listener):
    """Returns only in a new process, which has the client's arguments, environment, folder, umask and streams."""
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)  # the watchers need no waiting for
    while True:
        connection, _ = listener.accept()
        if os.fork() == 0:
            break
        connection.close()
    listener.close()
    signal.signal(signal.SIGCHLD, signal.SIG_DFL)
    _, streams, _, _ = socket.recv_fds(connection, 1, 3)
    call = json.loads(connection.makefile().readline())
    if process_id := os.fork():
        _watch(process_id, connection)
    connection.close()
    for number, stream in enumerate(streams):
        os.dup2(stream, number)
        os.close(stream)
    # The server's own objects remember what kind of files its streams were.
    sys.stdin, sys.stdout, sys.stderr = open(0), open(1, "w"), open(2, "w", buffering=1)  # noqa: SIM115
    os.chdir(call["folder"])
    os.umask(call["umask"])
    os.environ.clear()
    os.environ.update(call["environment"])
    time.tzset()
    tempfile.tempdir = None
    signal.signal(signal.SIGINT, signal.default_int_handler)  # a shell's background job starts with it ignored
    sys.argv = ["gputrace", *call["arguments"]]


def _watch(process_id, connection):
    """Tell the client how the process ends, or kill it if the client is gone first."""

    def kill_without_a_client():
        with suppress(OSError):
            connection.recv(1)
        os.kill(process_id, signal.SIGKILL)

    connection.sendall(b"%d\n" % process_id)
    threading.Thread(target=kill_without_a_client, daemon=True).start()
    # It is not reaped here, so its id cannot pass to another process while that thread may use it.
    ended = os.waitid(os.P_PID, process_id, os.WEXITED | os.WNOWAIT)
    with suppress(OSError):
        connection.sendall(b"%d\n" % (ended.si_status if ended.si_code == os.CLD_EXITED else -ended.si_status))
    os._exit(0)


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
