import sys
from pathlib import Path

# In a checkout the library stands beside the rules, and need not be installed.
sys.path.insert(0, str(Path(str(workflow.current_basedir)).parent))

from gpu_evidence.errors import SetupError
from gpu_evidence.paths import PROJECT
from gpu_evidence.planning.session import job_command, open_run, show_messages

try:
    JOBS = open_run(config, workflow.config_settings.config_args, workflow.is_main_process)
except (SetupError, OSError) as error:
    print(f"ERROR: {error}", file=sys.stderr)
    sys.exit(2)

ENVIRONMENT = str(PROJECT / "envs" / "environment.yaml")
HOME = JOBS.root + "/{experiment}"
LOGS = JOBS.root + "/{experiment}/logs"


wildcard_constraints:
    experiment="[^/]+",
    subject="[a-z]+",
    key="[0-9a-f]+",
    judge="[0-9a-f]+",


def command(wildcards):
    return job_command()


def reference_arrays(wildcards):
    return JOBS.references[wildcards.experiment].raw


def judged_reference(wildcards):
    return [] if wildcards.subject == "reference" else JOBS.references[wildcards.experiment].judged


def all_results(wildcards):
    return [folder for result in JOBS.results for folder in (result.raw, result.judged)]


onsuccess:
    show_messages()


onerror:
    show_messages()
