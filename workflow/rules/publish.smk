# By name, because `use rule` drops a rule's own `localrule`.
localrules:
    publish,
    evidence,


# With no output this rule runs every time: red stays red, and deleted evidence comes back.
rule publish:
    input:
        all_results,
    log:
        ".gpu-evidence/publish.log",
    conda:
        ENVIRONMENT
    params:
        job=command,
    shell:
        "{params.job} publish {log:q}"
