"""Stage 7: run editors, judge their outputs, rank them and report."""
