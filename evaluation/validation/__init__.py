"""Testing the benchmark and its judge: audits, references and studies with people."""
