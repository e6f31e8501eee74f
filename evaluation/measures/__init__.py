"""Scoring outputs from their original pixels, with no judge."""
