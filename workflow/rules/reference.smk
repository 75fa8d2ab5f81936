rule reference:
    """Compute the truth on the CPU, and compile the plan into a page."""
    output:
        reference=directory(".gpu-evidence/{scale}/{experiment}/build-{build}/reference"),
    log:
        ".gpu-evidence/{scale}/{experiment}/build-{build}/logs/reference.log",
    # Everything else waits for these.
    priority: 2
    conda:
        ENVIRONMENT
    params:
        job=RUN.command,
    message:
        "Compute the reference of {wildcards.experiment}"
    shell:
        "{params.job} reference {log:q} {wildcards.experiment} {output.reference:q}"
