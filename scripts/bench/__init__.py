"""Measuring speed and memory, ours beside other suites'."""
