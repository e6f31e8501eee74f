"""Stage 5: no image leaves the workspace with a recognisable face."""
