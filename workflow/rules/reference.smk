rule reference:
    output:
        directory(HOME + "/reference/{key}"),
    log:
        LOGS + "/reference-{key}.log",
    # Everything else waits for these.
    priority: 2
    conda:
        ENVIRONMENT
    params:
        job=command,
    shell:
        "{params.job} reference {log:q} {output:q}"
