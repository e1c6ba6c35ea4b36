"""Processes that run users' code, so that a crash or a hang costs only one call."""
