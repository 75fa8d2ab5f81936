"""What the Snakefile calls: settings, the keys of results, and the jobs."""
