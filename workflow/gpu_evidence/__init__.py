"""Turns claims about GPU programs into evidence. Experiments import `gpu_evidence.api`."""

__version__ = "0.1.0"
