"""Finding a model's weak spots, and building training data for them."""
