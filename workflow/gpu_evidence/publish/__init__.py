"""Changes an evidence folder from one whole to the next, and checks one."""
