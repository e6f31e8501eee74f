"""Means, ratings and intervals."""
