import sys
from pathlib import Path

from snakemake.settings.enums import Quietness

# In a checkout the library stands beside the rules, and need not be installed.
sys.path.insert(0, str(Path(str(workflow.current_basedir)).parent))

from gpu_evidence.errors import SetupError
from gpu_evidence.paths import PROJECT
from gpu_evidence.pipeline import session

try:
    if workflow.is_main_process:
        JOB_LIST = session.open_run(config, workflow.config_settings.config_args)
    else:
        JOB_LIST = session.join_run()
except (SetupError, OSError) as error:
    print(f"ERROR: {error}", file=sys.stderr)
    sys.exit(2)

# Snakemake would pass these to a cluster's shell, which expands a label such as `Ann's $HOME`.
workflow.config_settings.config_args = []

ENVIRONMENT = str(PROJECT / "envs" / "environment.yaml")


wildcard_constraints:
    scale="quick|full",
    experiment="[^/]+",
    subject="[a-z]+",
    key="[0-9a-f]+",
    judge="[0-9a-f]+",


def command(wildcards):
    return session.job_command()


def reference_arrays(wildcards):
    return JOB_LIST.reference_of(wildcards.experiment).raw


def judged_reference(wildcards):
    if wildcards.subject == "reference":
        return []
    return JOB_LIST.reference_of(wildcards.experiment).judged


def all_results(wildcards):
    # Only now does Snakemake know where the jobs will run.
    if workflow.is_main_process and workflow.non_local_exec:
        session.measure_afresh(JOB_LIST)
        # Only Snakemake's account of a job says that a cluster refused or killed it.
        (workflow.output_settings.quiet or set()).discard(Quietness.RULES)
    return [folder for result in JOB_LIST.results for folder in (result.raw, result.judged)]


onsuccess:
    session.stop_timers()


onerror:
    session.stop_timers()
