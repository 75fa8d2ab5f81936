"""Shows an evidence folder to people and to CI. It reads that folder and nothing else."""
