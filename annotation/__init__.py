"""Stages 3 and 4: drafting instructions and checklists, and having people review them."""
