"""A pilot's two ends: drafts as a benchmark, and what their scores show."""
