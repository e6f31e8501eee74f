"""Build image-editing benchmarks from a folder of photos."""
