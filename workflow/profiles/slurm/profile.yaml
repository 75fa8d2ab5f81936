# Measurements go to GPU nodes, references and judges to CPU nodes. See docs/ci.md.
__use_yte__: true
__definitions__:
  - from os import environ

executor: slurm
jobs: 32
# A shared file system may show a node's output late.
latency-wait: 60
# Jobs take seconds. Unlike sacct, squeue answers on a cluster without accounting too.
slurm-status-command: squeue
slurm-init-seconds-before-status-checks: 10
slurm-logdir: .gpu-evidence/slurm

default-resources:
  runtime: 30
  mem_mb: 4000
  ?if environ.get("GPU_EVIDENCE_CPU_PARTITION"):
    slurm_partition: ?repr(environ["GPU_EVIDENCE_CPU_PARTITION"])

set-resources:
  measure:
    slurm_partition: ?repr(environ.get("GPU_EVIDENCE_GPU_PARTITION") or "gpu")
    # A browser is several processes.
    cpus_per_task: 4
