"""A real Slurm with one node, whose GPUs are device files. It has a network of its own, with only loopback in it."""

import os
import shutil
import socket
import stat
import subprocess
import tempfile
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from gputrace.project import project_root
from support.processes import wait_for

CLIENTS = ("sacct", "sreport", "scontrol", "sshare", "sacctmgr")
PROGRAMS = ("ip", "munged", "mariadbd", "slurmdbd", "slurmctld", "slurmd", *CLIENTS)


class Slurm:
    def __init__(self, folder, stack):
        self.folder, self.stack, self.daemons = folder, stack, {}
        self.inside = ["ip", "netns", "exec", folder.name]
        self.environment = {**os.environ, "SLURM_CONF": str(folder / "slurm.conf"), "TZ": "UTC"}

    def run(self, *words, check=True):
        command = [*self.inside, *map(str, words)]
        done = subprocess.run(command, env=self.environment, cwd=self.folder, capture_output=True, text=True)
        assert not (check and done.returncode), done.stderr
        return None if done.returncode else done.stdout.strip() or "done"

    def start(self, *words):
        with (self.folder / f"{words[0]}.log").open("a") as log:
            process = subprocess.Popen([*self.inside, *words], env=self.environment, stdout=log, stderr=log)
        self.daemons[words[0]] = process
        self.stack.callback(self.stop, words[0])

    def stop(self, name):
        self.daemons[name].terminate()
        self.daemons[name].wait(60)

    def start_accounting(self):
        self.start("slurmdbd", "-D")
        wait_for(lambda: self.run("sacctmgr", "list", "cluster", check=False), 60)

    def submit(self, script, *flags):
        return self.run("sbatch", "--parsable", "--output=/dev/null", *flags, "--wrap", script)

    def sql(self, statement):
        self.run("mariadb", "--no-defaults", f"--socket={self.folder}/sql", "slurm_acct_db", "--execute", statement)

    def wait_until(self, job, state):
        wait_for(lambda: self.run("sacct", "-nXPj", job, "--format=State").startswith(state), 120)


@contextmanager
def real_slurm(**settings):
    """`folder / "bin"` then has one of each of the CLIENTS, which reaches it. `settings` go into slurm.conf."""
    if os.geteuid() or not all(map(shutil.which, PROGRAMS)):
        pytest.skip(f"it needs root, and Debian's {', '.join(PROGRAMS)}")
    with ExitStack() as stack:
        folder = Path(
            stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-"))
        )  # a socket's path must be short
        if subprocess.run(["ip", "netns", "add", folder.name], capture_output=True).returncode:
            pytest.skip("it needs the right to make a network namespace")
        stack.callback(subprocess.run, ["ip", "netns", "delete", folder.name])
        slurm = Slurm(folder, stack)
        slurm.run("ip", "link", "set", "lo", "up")
        slurm.run("ip", "address", "add", "127.0.0.2/8", "dev", "lo")  # with one address, name lookups find nothing
        _configure(slurm, settings)
        slurm.run("mungekey", "--create", f"--keyfile={folder}/key")
        files = {"key-file": "key", "socket": "munge", "pid-file": "munged.pid", "seed-file": "seed"}
        slurm.start("munged", "--foreground", "--force", *(f"--{flag}={folder}/{name}" for flag, name in files.items()))
        database = ["--no-defaults", "--user=root", f"--datadir={folder}/database"]
        slurm.run("mariadb-install-db", *database)
        slurm.start("mariadbd", *database, f"--socket={folder}/sql", "--bind-address=127.0.0.1", "--skip-grant-tables")
        wait_for(
            lambda: slurm.run("mariadb-admin", "--no-defaults", f"--socket={folder}/sql", "status", check=False), 60
        )
        slurm.start_accounting()
        slurm.run("sacctmgr", "--immediate", "add", "cluster", "tiny")
        slurm.start("slurmctld", "-D")
        slurm.start("slurmd", "-D", "-N", "gpu01")
        wait_for(lambda: slurm.run("sinfo", "-h", "-o", "%T", check=False) == "idle", 60)
        stack.callback(slurm.run, "scancel", "--user=root", check=False)
        yield slurm


def _configure(slurm, more):
    folder, host = slurm.folder, socket.gethostname().partition(".")[0]
    both = {"SlurmUser": "root", "AuthInfo": f"socket={folder}/munge"}
    settings = {
        "slurmdbd.conf": both
        | {"DbdHost": host, "DbdAddr": "127.0.0.1", "PidFile": folder / "dbd.pid"}
        | {"StorageType": "accounting_storage/mysql", "StorageHost": "127.0.0.1", "StorageUser": "root"},
        "slurm.conf": both
        | {"ClusterName": "tiny", "SlurmctldHost": f"{host}(127.0.0.1)", "MailProg": "/bin/true"}
        | {"StateSaveLocation": folder / "state", "SlurmdSpoolDir": folder / "spool"}
        | {"SlurmctldPidFile": folder / "ctld.pid", "SlurmdPidFile": folder / "d.pid"}
        | {"ProctrackType": "proctrack/linuxproc", "SlurmdParameters": "config_overrides"}
        | {"SelectType": "select/cons_tres", "SelectTypeParameters": "CR_Core", "GresTypes": "gpu"}
        | {"AccountingStorageType": "accounting_storage/slurmdbd", "AccountingStorageHost": "127.0.0.1"}
        | {"AccountingStoragePass": folder / "munge", "AccountingStorageTRES": "gres/gpu,gres/gpu:a100"}
        | {"Prolog": folder / "hpc-job.sh", "Epilog": folder / "hpc-job.sh", "PrologFlags": "Alloc"}
        | {"NodeName": f"gpu01 NodeHostname={host} NodeAddr=127.0.0.1 CPUs=8 Gres=gpu:a100:4"}
        | {"PartitionName": "gpu Nodes=gpu01 Default=YES"}
        | more,
        "gres.conf": {"Name": f"gpu Type=a100 File={folder}/card[0-3]"},
        "cgroup.conf": {"CgroupPlugin": "cgroup/v1"},
    }
    for name, values in settings.items():
        (folder / name).write_text("".join(f"{key}={value}\n" for key, value in values.items()))
        (folder / name).chmod(0o600)
    script = (project_root() / "docs" / "hpc-job.sh").read_text()
    (folder / "hpc-job.sh").write_text(script.replace("/run/dcgm-jobs", str(folder / "labels")))
    (folder / "hpc-job.sh").chmod(0o700)
    for card in range(4):
        os.mknod(folder / f"card{card}", stat.S_IFCHR | 0o600, os.stat(os.devnull).st_rdev)
    (folder / "bin").mkdir()
    for name in CLIENTS:
        (folder / "bin" / name).write_text(f'#!/bin/sh\nexec {" ".join(slurm.inside)} {shutil.which(name)} "$@"\n')
        (folder / "bin" / name).chmod(0o700)
