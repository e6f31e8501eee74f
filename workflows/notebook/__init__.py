"""How projects, samples and results show in a notebook."""
