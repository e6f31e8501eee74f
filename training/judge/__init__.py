"""Tuning a judge on labelled pairs, and measuring it."""
