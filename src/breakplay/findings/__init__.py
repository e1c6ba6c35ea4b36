"""Confirming findings, and their files."""
