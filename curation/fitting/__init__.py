"""How well an image suits a task: by queries, by what was said of images like it, and by a VLM's description."""
