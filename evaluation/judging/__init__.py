"""Putting questions to judges, and reading their answers."""
