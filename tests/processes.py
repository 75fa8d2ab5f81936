"""Starts a run in the background, and finds its processes."""

import os
import signal
import subprocess
import time
from contextlib import suppress

import psutil

from support import ENVIRONMENT, snakemake_command

TAG = "GPU_EVIDENCE_TEST_TAG"
HERE = {"source": ".", "adapter": "software"}


def start(cwd, tag="", *arguments, **config):
    return subprocess.Popen(
        snakemake_command(*arguments, **HERE | config),
        cwd=cwd,
        env={**os.environ, **ENVIRONMENT, TAG: tag},
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )


def tagged(tag):
    found = []
    for process in psutil.process_iter():
        with suppress(psutil.Error):
            if process.environ().get(TAG) == tag:
                found += [process, *process.children(recursive=True)]
    return found


def until(condition, seconds=120, pause=0.02):
    end = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < end
        time.sleep(pause)
    return result


def named(tag, word):
    for process in tagged(tag):
        with suppress(psutil.Error):
            if word in " ".join(process.cmdline()):
                return process
    return None


def renderer(tag):
    return named(tag, "--type=renderer")


def worker(tag):
    """Like Snakemake here, and unlike its jobs, the process that measures leads a session."""
    for process in tagged(tag):
        with suppress(psutil.Error, ProcessLookupError):
            leads = os.getsid(process.pid) == process.pid and process.ppid() != os.getpid()
            if leads and process.status() != psutil.STATUS_ZOMBIE:
                return process
    return None


KILLS = {
    "kill -9 of Snakemake": lambda run: run.kill(),
    "kill -9 of its group": lambda run: os.killpg(run.pid, signal.SIGKILL),
    "Ctrl-C": lambda run: os.killpg(run.pid, signal.SIGINT),
}
