"""The optional pass in which an image editor makes swapped faces look photographic."""
