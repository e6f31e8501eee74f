"""Deciding what a release holds and which version it is, and writing it whole."""
