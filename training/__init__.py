"""From scores to better models: preference pairs, a tuned judge, and data for weak spots."""

from .pairs.damage import outside_change

__all__ = ["outside_change"]
