"""Runs an experiment's CPU side: the reference arrays, the compiled plan and the page."""
