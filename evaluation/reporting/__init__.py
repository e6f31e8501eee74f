"""Leaderboards, warnings and the report."""
