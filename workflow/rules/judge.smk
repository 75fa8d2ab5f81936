rule judge:
    input:
        raw=".gpu-evidence/{scale}/{experiment}/{subject}/{key}",
        reference=judged_reference,
    output:
        directory(".gpu-evidence/{scale}/{experiment}/judged-{subject}/{key}-{judge}"),
    log:
        ".gpu-evidence/{scale}/{experiment}/logs/judge-{subject}-{key}-{judge}.log",
    conda:
        ENVIRONMENT
    params:
        job=command,
    shell:
        "{params.job} judge {log:q} {output:q}"
