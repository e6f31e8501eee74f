"""What a task, a sample and a checklist are, and the checks that any of them must pass."""
