# `snakemake NAME`: the rule `evidence` for one experiment.
for experiment in sorted(RUN.experiments.keys() - RULES):

    rule:
        """Publish this experiment alone."""
        name:
            experiment
        input:
            summaries=summaries_of(experiment),
        log:
            f".gpu-evidence/logs/{experiment}.log",
        localrule: True
        conda:
            ENVIRONMENT
        params:
            job=RUN.command,
        message:
            f"Publish {experiment}"
        shell:
            "{params.job} publish {log:q} {input.summaries:q}"
