"""Deciding which files are usable: measures, limits and duplicates."""
