import sys
from pathlib import Path

# In a checkout the library stands beside the rules, and need not be installed.
sys.path.insert(0, str(Path(str(workflow.current_basedir)).parent))

from gpu_evidence.paths import PROJECT
from gpu_evidence.pipeline.builds import recorded_run
from gpu_evidence.pipeline.console import Console
from gpu_evidence.pipeline.glue import Run, backend_pattern

RUN = Run(workflow, config, is_module=IS_MODULE)
CONSOLE = Console(workflow, is_module=IS_MODULE)
CONSOLE.install()

ENVIRONMENT = str(PROJECT / "envs" / "environment.yaml")
REPORTED = [r"{file,summary\.json}", r"{file,[^/]+\.(?:png|svg)}"]
# An experiment with the name of a rule is chosen by the setting `experiments`.
RULES = ("evidence", "reference", "measure", "measure_cpu", "judge_reference", "judge")


wildcard_constraints:
    scale="quick|full",
    experiment="[^/]+",
    build=r"[0-9a-f]+\.\d+",
    run=r"[0-9a-f_]+\.\d+",
    judge=r"[0-9a-f]+\.\d+",


def summaries_of(*experiments):
    return lambda wildcards: RUN.summaries(experiments, rules.reference.output[0])


def recording_to_replay(wildcards):
    if run := recorded_run(wildcards.run):
        return (
            f".gpu-evidence/{wildcards.scale}/{wildcards.experiment}/build-{wildcards.build}/{run}"
        )
    return []


onstart:
    RUN.start()


onsuccess:
    RUN.end()


onerror:
    RUN.end()
    CONSOLE.sum_up()
