"""From scores to better models: preference pairs, a tuned judge, and data for weak spots."""
