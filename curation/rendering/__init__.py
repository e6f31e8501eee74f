"""Samples that a program draws, with known answers."""
