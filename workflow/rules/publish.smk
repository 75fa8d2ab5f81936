# With no output this rule runs every time: red stays red, and deleted evidence comes back.
rule publish:
    input:
        all_results,
    log:
        ".gpu-evidence/publish.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=command,
    shell:
        "{params.job} publish {log:q}"
