"""Where the library and the workflow are, in a checkout and in an installed wheel."""

from pathlib import Path

LIBRARY = Path(__file__).resolve().parent
PROJECT = LIBRARY / "bundle" if (LIBRARY / "bundle").is_dir() else LIBRARY.parents[1]
BUNDLED_EXPERIMENTS = PROJECT / "workflow" / "experiments"
PROFILES = PROJECT / "workflow" / "profiles"

BUILD = Path(".gpu-evidence")
"""Relative to the working directory."""
