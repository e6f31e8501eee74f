"""The portable back end: a landmark-based swap on small models that need no GPU."""
