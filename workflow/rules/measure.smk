rule measure:
    input:
        reference_arrays,
    output:
        directory(".gpu-evidence/{scale}/{experiment}/{subject}/{key}"),
    log:
        ".gpu-evidence/{scale}/{experiment}/logs/{subject}-{key}.log",
    wildcard_constraints:
        subject="chrome|wgpu|peers",
    conda:
        ENVIRONMENT
    resources:
        gpu=1,
    params:
        job=command,
    shell:
        "{params.job} measure {log:q} {output:q}"


# A rule of its own, so that a cluster need not give it a GPU.
use rule measure as measure_cpu with:
    wildcard_constraints:
        subject="cpu",
    resources:
        gpu=0,
