"""An experiment's folder on disk: its sources, its README, and running its CPU side."""
