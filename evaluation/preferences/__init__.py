"""Preference sets: pairs of outputs with a winner, as a data set."""
