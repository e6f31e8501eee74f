"""Stage 4: what reviewers are shown, and what their answers do."""
