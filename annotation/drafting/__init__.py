"""Stage 3: a model writes an instruction and a checklist for each sample."""
