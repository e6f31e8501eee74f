"""Building a benchmark: from a new project to a published release."""
