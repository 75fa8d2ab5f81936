rule reference:
    output:
        directory(".gpu-evidence/{scale}/{experiment}/reference/{key}"),
    log:
        ".gpu-evidence/{scale}/{experiment}/logs/reference-{key}.log",
    # Everything else waits for these.
    priority: 2
    conda:
        ENVIRONMENT
    params:
        job=command,
    shell:
        "{params.job} reference {log:q} {output:q}"
