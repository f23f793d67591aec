"""Kills gputrace at random moments, then checks that nothing was lost. It takes too long for the normal suite.

Run as `python tests/soak.py [--kills 200] [--seed 0]`. Half of the kills come after a random time. The others come just
before a random change to the home's files, since those moments are too short for a timer to find.
"""

import argparse
import io
import os
import shutil
import signal
import subprocess
import sys
import tarfile
import tempfile
import time
from collections import Counter
from pathlib import Path
from random import Random

from gputrace.project import project_root
from support import alibaba, processes, sacct, traces
from support.homes import FIRST_RELEASE, build, cli, marts

CHANGES = ("os.rename", "os.remove", "os.rmdir", "os.mkdir", "os.chmod")


def run(arguments, home, killed_before=None):
    """In a child process: run a command, and count its changes to the home's own files."""
    changes = 0

    def watch(event, details):
        nonlocal changes
        path = str(details[0]) if event in CHANGES else ""
        # Deleting a folder names its files by a descriptor, and so without the home.
        if path and (path.startswith(str(home)) or path.endswith(".parquet")) and "/dagster/" not in path:
            changes += 1
            if changes == killed_before:
                os.kill(os.getpid(), signal.SIGKILL)

    sys.addaudithook(watch)
    cli(*arguments, "--home", home)
    home.with_name("changes").write_text(str(changes))


def scenarios(work):
    """For each: the home to start from, and the command."""
    home, old, inputs = work / "start", work / "released", work / "inputs"
    exports = [sacct.write_export(inputs / f"{number}.txt", sacct.record(number)) for number in (1, 2, 3)]
    pods = {alibaba.member("pod_hourly", day, 0): [alibaba.pod(f"p{day}", avg_gpu_sm_util=0.0)] for day in (109, 110)}
    alibaba.unpacked(inputs / "alibaba", pods)
    build(home, "helios", traces.helios_folder(inputs / "helios"))
    build(home, "philly", traces.write_files(inputs / "philly", traces.PHILLY_FILES))
    build(home, "alibaba", inputs / "alibaba", days="109")
    for export in exports[:2]:
        build(home, "slurm", export, cluster="ours")
    with tarfile.open(
        fileobj=io.BytesIO(subprocess.check_output(["git", "-C", project_root(), "archive", FIRST_RELEASE]))
    ) as tar:
        tar.extractall(work / "code", filter="data")
    for source, origin, *flags in (("philly", inputs / "philly"), ("slurm", exports[0], "--cluster", "ours")):
        command = [sys.executable, "-m", "gputrace", "build", source, "--from", origin, "--home", old, *flags]
        environment = os.environ | {"PYTHONPATH": str(work / "code" / "orchestration")}
        subprocess.run(command, env=environment, check=True, capture_output=True)
    for export in exports[:2]:
        export.unlink()  # the lake is now their only copy
    new_log = traces.helios_folder(inputs / "new", traces.HELIOS_LOG.replace("ann", "eve"))
    partition = min((home / "lake" / "slurm").iterdir()).name
    return {
        "replace a trace": (home, ["build", "helios", "--from", new_log]),
        "add an export": (home, ["build", "slurm", "--from", exports[2], "--cluster", "ours"]),
        "add a day": (home, ["build", "alibaba", "--from", inputs / "alibaba", "--days", "110"]),
        "remove a source": (home, ["remove", "philly", "--yes"]),
        "remove a partition": (home, ["remove", "slurm", "--partition", partition, "--yes"]),
        "upgrade": (old, ["build"]),
    }


def attempt(start, arguments, home, seconds=None, change=None):
    """Run the command on a fresh copy. Returns whether it was killed."""
    shutil.rmtree(home, ignore_errors=True)
    shutil.copytree(start, home)
    process = processes.CONTEXT.Process(target=run, args=(arguments, home, change))
    process.start()
    process.join(seconds)
    process.kill()
    assert processes.finish(process) in (0, -signal.SIGKILL)
    return process.exitcode != 0


def soak(work, kills, dice):
    home, cases, known, done = work / "home", scenarios(work), {}, Counter()
    attempt(work / "start", ["status"], home)  # this starts the server, so that its start is not timed below
    for name, (start, arguments) in cases.items():
        began = time.monotonic()
        attempt(start, arguments, home)
        known[name] = marts(start), marts(home), time.monotonic() - began, int((work / "changes").read_text())
    while done.total() < kills:
        name = list(cases)[done.total() // 2 % len(cases)]
        (start, arguments), (before, after, seconds, changes) = cases[name], known[name]
        moment = {"seconds": dice.uniform(0, seconds)} if done.total() % 2 else {"change": dice.randint(1, changes)}
        if not attempt(start, arguments, home, **moment):
            continue
        print(done.total() + 1, name, moment, flush=True)
        survived = marts(home)
        assert survived in (before, after), "the warehouse is neither the old one nor the new one"
        cli("status", "--home", home)
        # A plain build finishes an upgrade and an export that was read, and else keeps what was published.
        # Repeating a load finishes it.
        was_read = name == "add an export" and any(home.glob("lake/slurm/*/*/unpublished"))
        is_repeated = arguments[0] == "build" and dice.random() < 0.3
        said = cli(*(arguments if is_repeated else ["build"]), "--home", home).err
        assert marts(home) == (after if is_repeated or name == "upgrade" or was_read else survived), said
        assert "catalog.json" not in said, said
        cli("verify", "--home", home)
        done[name, "after the swap" if survived == after != before else "before the swap"] += 1
    print(
        f"{kills} kills, and nothing was lost:", *(f"{n} {', '.join(key)}" for key, n in sorted(done.items())), sep="\n"
    )


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--kills", type=int, default=200)
    parser.add_argument("--seed", type=int, default=0)
    options = parser.parse_args()
    work = Path(tempfile.mkdtemp(prefix="soak-"))
    print(f"Working in {work}, which is kept if a check fails.")
    soak(work, options.kills, Random(options.seed))
    shutil.rmtree(work)
