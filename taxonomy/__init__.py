"""Stage 1: the tree of subsets, categories and tasks."""
