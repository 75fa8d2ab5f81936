"""Decides which jobs there are, from files alone: no browser, adapter or experiment is started."""
