"""Charts, as on slides."""
