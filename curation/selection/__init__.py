"""Picking a varied set of images for each task from its pool."""
