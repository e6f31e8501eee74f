"""Using a benchmark: running and scoring models, testing the judge, and training."""
