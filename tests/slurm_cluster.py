"""A one-node Slurm on loopback, from Debian's packages. Its one GPU is a stand-in."""

import os
import secrets
import shutil
import socket
import subprocess
import tempfile
import time
from contextlib import ExitStack, contextmanager
from ipaddress import ip_address
from pathlib import Path

import psutil

import support

PACKAGES = ("munge", "slurm-client", "slurmctld", "slurmd")
CONFIGURATION = """
ClusterName=test
SlurmctldHost={host}(127.0.0.1)
SlurmctldPort={controller_port}
SlurmdPort={node_port}
CommunicationParameters=NoCtldInAddrAny,NoInAddrAny
AuthInfo=socket={home}/munge.socket
SlurmUser=root
StateSaveLocation={home}/state
SlurmdSpoolDir={home}/spool
SlurmctldPidFile={home}/slurmctld.pid
SlurmdPidFile={home}/slurmd.pid
MailProg=/bin/true
ProctrackType=proctrack/linuxproc
SelectType=select/cons_tres
SelectTypeParameters=CR_CPU
SchedulerParameters=batch_sched_delay=0
SlurmdParameters=config_overrides
MinJobAge=3600
GresTypes=gpu
NodeName={host} NodeAddr=127.0.0.1 CPUs=8 RealMemory=32000 Gres=gpu:1
PartitionName=batch Nodes=ALL Default=YES
PartitionName=gpu Nodes=ALL
PartitionName=short Nodes=ALL
PartitionName=a100 Nodes=ALL
"""


@contextmanager
def slurm_cluster():
    """Yields the variables that send Slurm's commands to this cluster, and to no other."""
    host = socket.gethostname()
    assert os.geteuid() == 0, "slurmd needs root: run this test in a container"
    assert shutil.which("slurmd"), f"apt-get install {' '.join(PACKAGES)}"
    # Slurm listens on the address of the host's name.
    assert ip_address(socket.gethostbyname(host)).is_loopback, f"{host} must name 127.0.0.1"
    with ExitStack() as stack:
        home = Path(stack.enter_context(tempfile.TemporaryDirectory(prefix="slurm-")))
        env = _configure(home, host.partition(".")[0])
        files = [f"--{name}-file={home}/munge.{name}" for name in ("key", "pid", "seed")]
        munge = ["munged", "--foreground", f"--socket={home}/munge.socket", *files]
        daemons = [stack.enter_context(_daemon(munge, home, env))]
        _wait_for((home / "munge.socket").exists, home)
        daemons += [
            stack.enter_context(_daemon([name, "-D"], home, env))
            for name in ("slurmctld", "slurmd")
        ]
        _wait_for(lambda: _ask(env, "sinfo", "--noheader", "--format=%T").strip() == "idle", home)
        listening = {link.laddr.ip for daemon in daemons for link in daemon.net_connections()}
        assert listening == {"127.0.0.1"}
        stack.callback(_ask, env, "scancel", "--user=root")
        yield env


def submitted(env, folder):
    """The rule, partition and GPUs of each job that ran in the folder, in order."""
    columns = "--Format=WorkDir:500,Comment:200,Partition,tres-per-job"
    table = _ask(env, "squeue", "--noheader", "--states=all", "--sort=i", columns)
    return [
        (comment.removeprefix("rule_").partition("_wildcards")[0], partition, gpus)
        for place, comment, partition, gpus in map(str.split, table.splitlines())
        if place == str(folder)
    ]


def _configure(home, host):
    with socket.create_server(("127.0.0.1", 0)) as a, socket.create_server(("127.0.0.1", 0)) as b:
        ports = {"controller_port": a.getsockname()[1], "node_port": b.getsockname()[1]}
    home.chmod(0o755)
    (home / "slurm.conf").write_text(CONFIGURATION.format(home=home, host=host, **ports))
    (home / "gres.conf").write_text("Name=gpu File=/dev/null\n")
    (home / "munge.key").touch(0o600)
    (home / "munge.key").write_bytes(secrets.token_bytes(128))
    # The plugin drops SLURM_CONF before it calls srun, which would then look for another cluster.
    srun = home / "bin/srun"
    srun.parent.mkdir()
    srun.write_text(f'#!/bin/sh\nSLURM_CONF={home}/slurm.conf exec {shutil.which("srun")} "$@"\n')
    srun.chmod(0o755)
    return {"SLURM_CONF": f"{home}/slurm.conf", "PATH": f"{srun.parent}:{os.environ['PATH']}"}


@contextmanager
def _daemon(command, home, env):
    with (home / f"{command[0]}.log").open("w") as log:
        daemon = psutil.Popen(command, env=os.environ | env, stdout=log, stderr=subprocess.STDOUT)
    try:
        yield daemon
    finally:
        daemon.terminate()
        daemon.wait(30)


def _ask(env, *command):
    return support.call(*command, cwd=None, env=env).stdout


def _wait_for(condition, home):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline, "".join(log.read_text() for log in home.glob("*.log"))
        time.sleep(0.2)
