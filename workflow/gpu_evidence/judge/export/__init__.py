"""Turns a judge's checks into data, which a page on a static host can apply without Python."""
