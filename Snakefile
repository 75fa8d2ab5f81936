# experiment -> reference -> measure, on each backend -> judge -> evidence
#
#   snakemake --cores 4        every experiment
#   snakemake --cores 4 NAME   one of them
#
# Jobs write under .gpu-evidence/<scale>/<experiment>/. Only publishing touches evidence/.
# The settings are in docs/running.md and workflow/schemas/config.schema.json.

IS_MODULE = workflow.snakefile != workflow.main_snakefile


include: "workflow/rules/common.smk"


# With no output this rule runs every time: red stays red, and deleted evidence comes back.
rule evidence:
    """Publish every experiment, or those of the setting `experiments`."""
    input:
        summaries=summaries_of(*RUN.settings.experiments),
    log:
        ".gpu-evidence/logs/evidence.log",
    localrule: True
    conda:
        ENVIRONMENT
    params:
        job=RUN.command,
    message:
        "Publish the evidence"
    shell:
        "{params.job} publish {log:q} {input.summaries:q}"


include: "workflow/rules/reference.smk"
include: "workflow/rules/measure.smk"
include: "workflow/rules/judge.smk"
include: "workflow/rules/publish.smk"
