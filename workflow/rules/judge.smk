rule judge_reference:
    """Check the reference itself, and its published figures."""
    input:
        reference=".gpu-evidence/{scale}/{experiment}/build-{build}/reference",
    output:
        summary=report(
            directory(".gpu-evidence/{scale}/{experiment}/build-{build}/judge-{judge}/reference"),
            patterns=REPORTED,
            category="{experiment}",
            labels={"backend": "reference", "file": "{file}"},
        ),
    log:
        ".gpu-evidence/{scale}/{experiment}/build-{build}/logs/judge-{judge}-reference.log",
    conda:
        ENVIRONMENT
    params:
        job=RUN.command,
    message:
        "Judge the reference of {wildcards.experiment}"
    shell:
        "{params.job} judge {log:q} {wildcards.experiment} {output.summary:q} {input.reference:q}"


rule judge:
    """Hold a record against the reference. A failed check is data, and no failed job."""
    input:
        reference=".gpu-evidence/{scale}/{experiment}/build-{build}/reference",
        reference_summary=".gpu-evidence/{scale}/{experiment}/build-{build}/judge-{judge}/reference",
        record=".gpu-evidence/{scale}/{experiment}/build-{build}/{backend}-{run}",
    output:
        summary=report(
            directory(
                ".gpu-evidence/{scale}/{experiment}/build-{build}/judge-{judge}/{backend}-{run}"
            ),
            patterns=REPORTED,
            category="{experiment}",
            labels={"backend": "{backend}", "file": "{file}"},
        ),
    log:
        ".gpu-evidence/{scale}/{experiment}/build-{build}/logs/judge-{judge}-{backend}-{run}.log",
    wildcard_constraints:
        backend="[^/]+",
    conda:
        ENVIRONMENT
    params:
        job=RUN.command,
    message:
        "Judge {wildcards.experiment} on {wildcards.backend}"
    shell:
        "{params.job} judge {log:q} {wildcards.experiment} {output.summary:q} "
        "{input.reference:q} {input.reference_summary:q} {input.record:q}"
