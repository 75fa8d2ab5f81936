rule judge:
    input:
        raw=HOME + "/{subject}/{key}",
        reference=judged_reference,
    output:
        directory(HOME + "/judged-{subject}/{key}-{judge}"),
    log:
        LOGS + "/judge-{subject}-{key}-{judge}.log",
    conda:
        ENVIRONMENT
    params:
        job=command,
    shell:
        "{params.job} judge {log:q} {output:q}"
