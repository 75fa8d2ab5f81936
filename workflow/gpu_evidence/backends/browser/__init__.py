"""Drives the real page in Chrome."""
