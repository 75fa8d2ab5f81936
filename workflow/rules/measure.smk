rule measure:
    """Run the experiment on one backend, and record what it saw."""
    input:
        reference=".gpu-evidence/{scale}/{experiment}/build-{build}/reference",
        recording=recording_to_replay,
    output:
        record=directory(".gpu-evidence/{scale}/{experiment}/build-{build}/{backend}-{run}"),
    log:
        ".gpu-evidence/{scale}/{experiment}/build-{build}/logs/{backend}-{run}.log",
    wildcard_constraints:
        backend=backend_pattern(needs_gpu=True),
    priority: 1
    conda:
        ENVIRONMENT
    resources:
        gpu=1,
    params:
        job=RUN.command,
    message:
        "Measure {wildcards.experiment} on {wildcards.backend}"
    shell:
        "{params.job} measure {log:q} {wildcards.experiment} {output.record:q} {input:q}"


# Written out, because `use rule` does not survive a module's renaming of its rules.
rule measure_cpu:
    """The same for a study, to which a cluster need not give a GPU."""
    input:
        reference=".gpu-evidence/{scale}/{experiment}/build-{build}/reference",
        recording=recording_to_replay,
    output:
        record=directory(".gpu-evidence/{scale}/{experiment}/build-{build}/{backend}-{run}"),
    log:
        ".gpu-evidence/{scale}/{experiment}/build-{build}/logs/{backend}-{run}.log",
    wildcard_constraints:
        backend=backend_pattern(needs_gpu=False),
    priority: 1
    conda:
        ENVIRONMENT
    params:
        job=RUN.command,
    message:
        "Measure {wildcards.experiment} on {wildcards.backend}"
    shell:
        "{params.job} measure {log:q} {wildcards.experiment} {output.record:q} {input:q}"
