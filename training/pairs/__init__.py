"""Labelling pairs of outputs without people, by metrics or by a judge."""
