"""What is to be scored: a benchmark's samples and rules, and the models' outputs."""
