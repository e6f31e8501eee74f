"""Bringing in samples that were made elsewhere."""
