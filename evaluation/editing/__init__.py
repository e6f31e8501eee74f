"""Running an editing model over a benchmark."""
