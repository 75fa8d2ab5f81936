"""Plays a plan and saves the raw record. Nothing here judges."""
